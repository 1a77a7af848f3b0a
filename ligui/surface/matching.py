"""From an element to a `Locator`, and back. Anything but exactly one match is an error."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches

from ligui.core.elements import FIELD_ROLES, Element, Locator, Place, quote
from ligui.core.errors import AmbiguousTarget, TargetNotFound
from ligui.core.geometry import Point
from ligui.surface.layout import GROUPS, LAYERS, ROWS, TICKS, Layout, plain
from ligui.surface.outline import index_of, subtree
from ligui.surface.protocol import Snapshot

_CONTAINERS = GROUPS | {"window", "document", "main", "application", "generic", "list", "iframe"}
_POSITIONAL = {"canvas", "terminal", "slider", "scrollbar"}
_CONTROLS = TICKS | {"button", "link", "menuitem", "tab", "option"}
_LISTED = 8
_COMPARED = 300


def find(locator: Locator, snapshot: Snapshot) -> Element:
    if not is_at(locator, snapshot.place):
        expected = locator.site or locator.app or locator.window
        raise TargetNotFound(f"{locator} belongs to {expected}, but {snapshot.place} is in front.")
    layout = Layout(snapshot.elements)
    found = _matches(locator, layout)
    if not found:
        raise TargetNotFound(f"No {locator} in {snapshot.place}.{_alternatives(locator, layout)}")
    if locator.nth:
        position, count = locator.nth
        if len(found) != count or not 1 <= position <= count:
            # Too few may mean that the rest is still being drawn, which is worth waiting for.
            error = TargetNotFound if len(found) < count else AmbiguousTarget
            raise error(f"Cannot tell which is {locator}: there are {len(found)}.")
        return snapshot.elements[found[position - 1]]
    if len(found) > 1:
        listed = "; ".join(f"ref={layout.elements[i].ref} is {_introduced(i, layout)}" for i in found[:_LISTED])
        raise AmbiguousTarget(f"{len(found)} elements match {locator}: {listed}. Give a ref or `near`.")
    return snapshot.elements[found[0]]


def matches(locator: Locator, elements: Sequence[Element]) -> list[Element]:
    """All that fit, whatever `nth` and the place say."""
    return [elements[index] for index in _matches(locator, Layout(elements))]


def is_at(locator: Locator, place: Place) -> bool:
    if locator.site:
        return place.on_site(locator.site)
    if locator.app:
        return place.in_app(locator.app)
    return not locator.window or locator.window.casefold() in place.title.casefold()


def placed(locator: Locator, place: Place) -> Locator:
    if place.site:
        return replace(locator, site=place.site)
    return replace(locator, app=place.app or None, window=place.title or None)


def describe(element: Element, snapshot: Snapshot, prefer: Collection[str] = ()) -> Locator:
    """The plainest locator that finds this element and no other. `prefer` names texts to know its row by."""
    layout = Layout(snapshot.elements)
    index = index_of(snapshot.elements, element)
    # What stands over an editor's only text area is a tab or a notice, and differs tomorrow.
    is_editor = "multiline" in element.states and sum(other.role == element.role for other in snapshot.elements) == 1
    if is_editor and not element.name:
        return placed(Locator(element.role, ""), snapshot.place)
    name = _name(index, layout)
    locator = placed(Locator(element.role, name), snapshot.place)
    twins = _matches(locator, layout)
    in_row = layout.enclosing(index, ROWS) is not None
    # A row's only Delete button is that row's: tomorrow the table may hold another row.
    if twins == [index] and name and not (in_row and element.role in _CONTROLS):
        return locator
    beside, section = layout.beside(index), layout.section(index)
    if in_row:
        hints = beside or (section if len(twins) > 1 else [])
    else:
        hints = [*section, *beside] if name else [*beside, *section]
    for text in sorted(hints, key=lambda text: text not in prefer):
        near = _near(text, twins, layout)
        if near == [index]:
            return replace(locator, near=text)
        if in_row and index in near and _share_a_row(near, layout):
            return replace(locator, near=text, nth=(near.index(index) + 1, len(near)))
    return locator if len(twins) == 1 else replace(locator, nth=(twins.index(index) + 1, len(twins)))


def element_at(point: Point, elements: Sequence[Element]) -> Element | None:
    """What a click at a point means, or None where only the exact point says that, as on a canvas."""

    def under(element: Element) -> bool:
        return bool(element.box and element.visible and element.box.holds(point))

    layers = [index for index, element in enumerate(elements) if element.role in LAYERS and under(element)]
    in_front = subtree(elements, layers[-1]) if layers else elements
    sized = [
        (element.role not in _CONTROLS, element.box.width * element.box.height, element.role == "text", index)
        for index, element in enumerate(in_front)
        if element.box and under(element) and element.role not in _CONTAINERS
    ]
    found = in_front[min(sized)[3]] if sized else None
    return None if found is None or found.role in _POSITIONAL else found


def _matches(locator: Locator, layout: Layout) -> list[int]:
    elements = layout.elements
    found = [index for index, element in enumerate(elements) if locator.role in (None, element.role)]
    if locator.name is not None:
        found = _reading(locator.name, found, lambda index: (elements[index].name, _name(index, layout)))
    if locator.text is not None:
        found = _reading(locator.text, found, lambda index: (elements[index].name, elements[index].value or ""))
    if locator.near:
        found = _near(locator.near, found, layout)
    if locator.role is None and len(found) > 1:
        # People mean the field rather than its label, and the link rather than the cell around it.
        found = [index for index in found if elements[index].role != "text"] or found
        wrappers = {above for index in found for above in layout.above(index)}
        found = [index for index in found if index not in wrappers]
    return found


def _name(index: int, layout: Layout) -> str:
    """A field that its app left unnamed goes by its label."""
    element = layout.elements[index]
    if element.name or element.role not in FIELD_ROLES or layout.enclosing(index, ROWS) is not None:
        return element.name
    return layout.label(index) or ""


def _reading(wanted: str, among: list[int], texts_of: Callable[[int], Iterable[str]]) -> list[int]:
    """Those that have exactly this text, or else those that differ from it only in case and decoration."""
    loosely = plain(wanted)
    return [index for index in among if wanted in texts_of(index)] or [
        index for index in among if loosely in map(plain, texts_of(index))
    ]


def _near(text: str, among: list[int], layout: Layout) -> list[int]:
    found = _reading(text, among, layout.beside) or _reading(text, among, layout.section)
    if len(found) > 1 and _share_a_row(found, layout):
        return _reading(text, found, lambda index: [layout.label(index) or ""]) or found
    return found


def _share_a_row(indexes: list[int], layout: Layout) -> bool:
    rows = {layout.enclosing(index, ROWS) for index in indexes}
    return len(rows) == 1 and None not in rows


def _introduced(index: int, layout: Layout) -> str:
    hints = [*layout.beside(index)[:1], *layout.section(index)[:1]]
    return f"{layout.elements[index]}" + (f" near {' and '.join(map(quote, hints))}" if hints else "")


def _alternatives(locator: Locator, layout: Layout) -> str:
    elements = layout.elements
    twins = _matches(replace(locator, near=None), layout) if locator.near else []
    if hints := list(dict.fromkeys(text for index in twins[:_COMPARED] for text in layout.beside(index)[:1])):
        close = get_close_matches(locator.near or "", hints, n=3, cutoff=0.4) or hints[:3]
        return f" Others are near {', '.join(map(quote, close))}."
    named = sorted((element for element in elements if element.name), key=lambda e: e.role != locator.role)
    by_name = {element.name: element for element in reversed(named[:_COMPARED])}
    close = get_close_matches(locator.name or locator.text or "", by_name, n=3, cutoff=0.5)
    if close:
        return f" Nearest: {', '.join(str(by_name[name]) for name in close)}."
    of_role = [quote(element.name) for element in named[:_LISTED] if element.role == locator.role]
    return f" Of that role there are: {', '.join(of_role)}." if of_role else ""
