"""Rows for a desktop table. GTK and Qt list only its cells, and GTK splits each into icons, padding and text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from ligui.core.elements import Element
from ligui.surface.outline import subtree

_TABLES = {"table", "treegrid", "tree"}
_OF_THE_ROW = ("focused", "selected")

_Cell = list[Element]
"""A cell, and then what is inside it."""


def with_rows(elements: Sequence[Element]) -> list[Element]:
    result: list[Element] = []
    at = 0
    while at < len(elements):
        head, *inside = subtree(elements, at) if elements[at].role in _TABLES else [elements[at]]
        result += [head, *(_regrouped(head, inside) if inside else ())]
        at += 1 + len(inside)
    return result


def _regrouped(table: Element, inside: Sequence[Element]) -> Sequence[Element]:
    if any(element.role in ("row", "treeitem") for element in inside):
        return inside  # A web page has its own.
    children: list[_Cell] = []
    for element in inside:
        if element.depth == table.depth + 1:
            children.append([])
        children[-1].append(element)
    if table.role == "tree":
        _key_by_name(table, children)
    headers = [child for child in children if child[0].role == "columnheader"]
    cells = [_merged(child) for child in children if child[0].role not in ("columnheader", "rowheader")]
    if edge := max((header[0].box.bottom for header in headers if header[0].box), default=None):
        if all(cell[0].box for cell in cells):
            headers = [header for header in headers if header[0].box]  # A hidden column's cells were not read.
        for cell, *_ in cells:
            cell.visible &= bool(cell.box and cell.box.center.y >= edge)  # Qt counts those under the headings.
    rows = list(_rows(cells, len(headers)))
    if labels := _row_labels(children):
        rows = [[*labels.get(row[0][0].key, ()), *row] for row in rows]
        corner = Element("columnheader", depth=table.depth + 1, visible=table.visible, key=f"corner of {table.key}")
        headers = [[corner], *headers] if headers else []
    return [element for row in (headers, *rows) if row for element in _as_row(row)]


def _key_by_name(tree: Element, children: Sequence[_Cell]) -> None:
    """Qt makes a new object each time that a tree's cell is asked for."""
    seen = Counter[tuple[str, str]]()
    for cell, *_ in children:
        seen[cell.role, cell.name] += 1
        cell.key = f"{cell.role} {seen[cell.role, cell.name]} {cell.name} of {tree.key}"


def _merged(cell: _Cell) -> _Cell:
    whole, *parts = cell
    pieces = [part for part in parts if part.role == "cell" and part.name]
    drawn = [piece for piece in pieces if piece.box] or pieces[:1]
    if drawn and not whole.name:
        # Its middle may be blank, and its first text is not.
        whole = replace(whole, name=" ".join(piece.name for piece in drawn), box=drawn[0].box or whole.box)
    return [whole, *(part for part in parts if part.role != "cell")]


def _row_labels(children: Sequence[_Cell]) -> dict[str, list[_Cell]]:
    """By the key of the row's first cell. Qt lists them for every row, and places them as if it never scrolled."""
    labels = {}
    for (label, *_), (cell, *_) in pairwise(children):
        if label.role == "rowheader" and cell.role != "rowheader":
            box = label.box and cell.box and label.box._replace(top=cell.box.top, bottom=cell.box.bottom)
            labels[cell.key] = [[replace(label, box=box, visible=cell.visible)]]
    return labels


def _rows(cells: Sequence[_Cell], columns: int) -> Iterator[Sequence[_Cell]]:
    """Cells that are scrolled away have no place, so they are counted off: by the headings, or by a row that has."""
    if columns and not len(cells) % columns:
        rows = [cells[start : start + columns] for start in range(0, len(cells), columns)]
        if all(len(set(map(_top, row)) - {None}) <= 1 for row in rows):
            yield from rows
            return
    runs = [(top, list(run)) for top, run in groupby(cells, _top)]
    width = max((len(run) for top, run in runs if top is not None), default=1)
    for _, run in runs:
        yield from (run[start : start + width] for start in range(0, len(run), width))


def _top(cell: _Cell) -> int | None:
    return cell[0].box.top if cell[0].box else None


def _as_row(cells: Sequence[_Cell]) -> list[Element]:
    if len(cells) == 1:
        return cells[0]
    heads = [cell[0] for cell in cells]
    boxes = [head.box for head in heads if head.box]
    first = next((head for head in heads if head.name and head.role != "rowheader"), heads[0])
    row = Element(
        "row",
        box=boxes[0]._replace(right=max(box.right for box in boxes)) if boxes else None,
        states=tuple(state for state in _OF_THE_ROW if any(state in head.states for head in heads)),
        depth=first.depth,
        visible=any(head.visible for head in heads),
        # A list reuses its cells for other content, and a ref must not follow them to another file or order.
        key=f"row {first.name} of {first.key}",
    )
    inside = [element for cell in cells for element in cell]
    for element in inside:
        element.depth += 1
    for head in heads:
        head.states = tuple(state for state in head.states if state not in _OF_THE_ROW)
    return [row, *inside]
