"""Rows for a desktop table. GTK and Qt list only its cells, and GTK splits each into icons, padding and text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ligui.core.elements import Element
from ligui.core.geometry import Box

_TABLES = {"table", "treegrid"}
_OF_THE_ROW = ("focused", "selected")

_Cell = list[Element]
"""A cell, and then what is inside it."""


def with_rows(elements: Sequence[Element]) -> list[Element]:
    result: list[Element] = []
    at = 0
    while at < len(elements):
        result.append(table := elements[at])
        start = at = at + 1
        if table.role in _TABLES:
            while at < len(elements) and elements[at].depth > table.depth:
                at += 1
            result += _regrouped(table, elements[start:at])
    return result


def _regrouped(table: Element, inside: Sequence[Element]) -> Sequence[Element]:
    children: list[_Cell] = []
    for element in inside:
        if element.depth == table.depth + 1:
            children.append([])
        children[-1].append(element)
    # A web page has its own rows, and a spreadsheet's cells go by their names.
    if any(element.role == "row" or element.value is not None for element in inside):
        return inside
    headers = [child for child in children if child[0].role.endswith("header")]
    cells = [_merged(child) for child in children if not child[0].role.endswith("header")]
    rows = (element for row in _rows(cells) for element in _as_row(row))
    return [*(element for header in headers for element in header), *rows]


def _merged(cell: _Cell) -> _Cell:
    whole, *parts = cell
    pieces = [part for part in parts if part.role == "cell" and part.name]
    drawn = [piece for piece in pieces if piece.box] or pieces[:1]
    if drawn and not whole.name:
        # Its middle may be blank, and its first text is not.
        whole = replace(whole, name=" ".join(piece.name for piece in drawn), box=drawn[0].box or whole.box)
    return [whole, *(part for part in parts if part.role != "cell")]


def _rows(cells: Sequence[_Cell]) -> Iterator[list[_Cell]]:
    """Cells that are scrolled away have no place, so they are counted off by the width of a row that has."""
    runs = [(top, list(run)) for top, run in groupby(cells, lambda cell: cell[0].box and cell[0].box.top)]
    width = max((len(run) for top, run in runs if top is not None), default=1)
    for _, run in runs:
        yield from (run[start : start + width] for start in range(0, len(run), width))


def _as_row(cells: Sequence[_Cell]) -> list[Element]:
    if len(cells) == 1:
        return cells[0]
    first, boxes = cells[0][0], [cell[0].box for cell in cells if cell[0].box]
    box = Box(*boxes[0][:2], max(box.right for box in boxes), boxes[0].bottom) if boxes else None
    states = tuple(state for state in _OF_THE_ROW if any(state in cell[0].states for cell in cells))
    row = Element("row", box=box, states=states, depth=first.depth, visible=first.visible, key=f"row of {first.key}")
    inside = [element for cell in cells for element in cell]
    for element in inside:
        element.depth += 1
        element.states = tuple(state for state in element.states if state not in _OF_THE_ROW)
    return [row, *inside]
