"""The cells in view of a table that makes each when asked. A spreadsheet claims billions."""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import islice, product

from PIL.Image import Image

from ligui.core.geometry import Box
from ligui.tools.desktop.x11.atspi.bus import ROOT, Bus, attribute, exists, method
from ligui.tools.desktop.x11.atspi.ink import written_part
from ligui.tools.desktop.x11.atspi.wire import Address

CELL_NAME = re.compile("([A-Z]{1,3})([0-9]+)")
_FEWEST_CELLS = 2**24
_MOST_IN_VIEW = 4000
_ON_SCREEN = 0
_INSET = 2
_ROWS_ON_A_SCREEN = 80
_PROBE_STEP = 40


async def may_hold_one(bus: Bus, top: Address) -> bool:
    """A search of such an app's tree would make every cell, and hang it."""
    return bool(await bus.one(attribute(Address(top.owner, ROOT), "Accessible.Name")) == "soffice")


def is_sheet(child_count: int) -> bool:
    return not 0 <= child_count < _FEWEST_CELLS


async def cells(bus: Bus, sheet: Address, part: Box, wanted: str, *, empty_too: bool) -> list[Address]:
    """Those in a part of its view, row by row, and the one that is `wanted` if it is anywhere in view."""
    named = await _if_in_view(bus, sheet, wanted)
    spots = sorted({*islice(product(*await _covered(bus, sheet, part)), _MOST_IN_VIEW), *named})
    found = await bus.many(method(sheet, "Table.GetAccessibleAt", "ii", *spot) for spot in spots)
    shown = {spot: Address(*cell) for spot, cell in zip(spots, found, strict=True) if exists(cell)}
    if empty_too:
        return list(shown.values())
    lengths = await bus.many(attribute(cell, "Text.CharacterCount") for cell in shown.values())
    return [shown[spot] for spot, length in zip(shown, lengths, strict=True) if length or spot in named]


def used_part(view: Box, picture: Image) -> Box:
    """An empty cell costs as much as a filled one. It starts at the corner: a merged cell's text may be far in."""
    written, scale = written_part(picture) or Box(0, 0, 0, 0), view.width / picture.width
    width, height = (round(edge * scale) + 2 * _INSET for edge in (written.right, written.bottom))
    return Box.of_size(view.left, view.top, min(width, view.width), min(height, view.height))


async def around_view(bus: Bus, table: Address, count: int, fewest: int) -> list[int]:
    """The indexes of a long table's headings, and of the whole rows around the middle of its view."""
    rows = await bus.one(attribute(table, "Table.NRows")) or count
    width, box = max(1, count // (rows + 1)), await _box(bus, table)
    found = await _at(bus, table, [(x, box.center.y) for x in range(box.left + _INSET, box.right, _PROBE_STEP)][:8])
    middle = found and await bus.one(method(found[0], "Accessible.GetIndexInParent"))
    length = min(max(fewest, _ROWS_ON_A_SCREEN * width), _MOST_IN_VIEW) // width
    first = max(1, (middle or 0) // width - length // 2)
    return [*range(width), *range(first * width, min(count, (first + length) * width))]


async def _box(bus: Bus, table: Address) -> Box:
    return Box.of_size(*await bus.one(method(table, "Component.GetExtents", "u", _ON_SCREEN)) or (0, 0, 0, 0))


async def _at(bus: Bus, table: Address, points: Sequence[tuple[int, int]]) -> list[Address]:
    found = await bus.many(method(table, "Component.GetAccessibleAtPoint", "iiu", *at, _ON_SCREEN) for at in points)
    return [Address(*cell) for cell in found if exists(cell)]


async def _if_in_view(bus: Bus, sheet: Address, name: str) -> list[tuple[int, int]]:
    if not (parts := CELL_NAME.fullmatch(name)):
        return []
    (row, column), (rows, columns) = _spot(*parts.groups()), await _covered(bus, sheet, await _box(bus, sheet))
    return [(row, column)] if row in rows and column in columns else []


async def _covered(bus: Bus, sheet: Address, box: Box) -> tuple[range, range]:
    """Rows and columns, by the names of the corner cells, since their indexes overflow."""
    corners = list(product((box.left + _INSET, box.right - _INSET), (box.top + _INSET, box.bottom - _INSET)))
    names = await bus.many(attribute(cell, "Accessible.Name") for cell in await _at(bus, sheet, corners))
    spots = [_spot(*parts.groups()) for name in names if (parts := CELL_NAME.fullmatch(name or ""))]
    if len(spots) < 2:
        return range(0), range(0)
    rows, columns = (range(min(ends), max(ends) + 1) for ends in zip(*spots, strict=True))
    return rows, columns


def _spot(letters: str, digits: str) -> tuple[int, int]:
    return int(digits) - 1, reduce(lambda number, letter: number * 26 + ord(letter) - ord("A") + 1, letters, 0) - 1
