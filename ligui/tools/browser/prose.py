"""A page's elements as running text, and a table's as rows."""

from collections.abc import Sequence

from ligui.core.elements import Element
from ligui.surface.outline import subtree
from ligui.tools.browser.roles import CELLS

TABLES = ("table", "grid", "treegrid")

_WIDEST_SPAN = 100


def text(elements: Sequence[Element]) -> str:
    """What stands on one line of the page stays on one line. A table's row is `| a | b |`."""
    parts: list[str] = []
    index, previous = 0, None
    while index < len(elements):
        element, inside = elements[index], 1
        if element.role == "row" and _is_plain(row := subtree(elements, index)):
            cells = (" ".join(cell.split()).replace("|", "\\|") for cell, _ in _cells(row))
            words, inside, previous = f"| {' | '.join(cells)} |", len(row), None
        elif element.role == "combobox":
            words, inside = _words(element), len(subtree(elements, index))
        else:
            words = _words(element)
        if words:
            joint = "" if words[0] in ".,;:!?)" else " "
            parts += [joint if previous and _on_one_line(previous, element) else "\n", words]
            previous = None if element.role == "row" else element
        index += inside
    return "".join(parts[1:])


def table(elements: Sequence[Element]) -> list[list[str]]:
    """A cell that spans several rows or columns is repeated in each, so that columns line up."""
    rows: list[list[str]] = []
    hanging: dict[tuple[int, int], str] = {}
    index = 0
    while index < len(elements):
        if elements[index].role != "row":
            index += 1
            continue
        row, line = subtree(elements, index), len(rows)
        column = 0
        for words, cell in _cells(row):
            while (line, column) in hanging:
                column += 1
            for down in range(_span(cell, "rowspan")):
                hanging.update({(line + down, column + across): words for across in range(_span(cell, "colspan"))})
        filled: list[str] = []
        while (line, len(filled)) in hanging:
            filled.append(hanging.pop((line, len(filled))))
        rows.append(filled)
        index += len(row)
    return rows


def _cells(row: Sequence[Element]) -> list[tuple[str, Element]]:
    cells, index = [], 1
    while index < len(row):
        if row[index].role in CELLS:
            cell = subtree(row, index)
            cells.append((text(cell), row[index]))
            index += len(cell)
        else:
            index += 1
    return cells


def _is_plain(row: Sequence[Element]) -> bool:
    """Not a row that lays out other tables."""
    roles = {element.role for element in row[1:]}
    return "row" not in roles and not roles.isdisjoint(CELLS)


def _span(cell: Element, kind: str) -> int:
    spans = (int(state.partition("=")[2]) for state in cell.states if state.startswith(f"{kind}="))
    return min(next(spans, 1), _WIDEST_SPAN)


def _words(element: Element) -> str:
    if element.role == "generic":  # Its name is a hint from the markup, not something the page says.
        return ""
    return ": ".join(filter(None, [element.name, element.value]))


def _on_one_line(before: Element, after: Element) -> bool:
    return bool(
        before.box and after.box and before.box.top < after.box.bottom and after.box.top < before.box.bottom - 2
    )
