"""Walking a flat list of elements as the tree that their depths describe."""

from collections.abc import Iterator, Sequence

from ligui.core.elements import Element


def ancestors(elements: Sequence[Element], index: int) -> Iterator[int]:
    """Nearest first."""
    depth = elements[index].depth
    for above in range(index - 1, -1, -1):
        if depth == 0:
            return
        if elements[above].depth < depth:
            depth = elements[above].depth
            yield above


def subtree(elements: Sequence[Element], index: int) -> Sequence[Element]:
    """The element and all that it contains."""
    end = index + 1
    while end < len(elements) and elements[end].depth > elements[index].depth:
        end += 1
    return elements[index:end]


def index_of(elements: Sequence[Element], element: Element) -> int:
    return next(index for index, other in enumerate(elements) if other is element)


def parents(elements: Sequence[Element]) -> list[int | None]:
    """Each element's parent, in one pass, for work on many elements at once."""
    found: list[int | None] = []
    open_ones: list[int] = []
    for index, element in enumerate(elements):
        while open_ones and elements[open_ones[-1]].depth >= element.depth:
            open_ones.pop()
        found.append(open_ones[-1] if open_ones else None)
        open_ones.append(index)
    return found
