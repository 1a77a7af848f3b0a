"""The cells of a spreadsheet. It claims billions and makes each when asked, so only those in view are asked for."""

import re
from functools import reduce
from itertools import islice, product

from ligui.core.geometry import Box
from ligui.tools.desktop.x11.atspi.bus import Bus, attribute, method
from ligui.tools.desktop.x11.atspi.wire import Address

CELL_NAME = re.compile("([A-Z]{1,3})([0-9]+)")
_ROOT = "/org/a11y/atspi/accessible/root"
_FEWEST_CELLS = 2**24
_MOST_IN_VIEW = 4000
_ON_SCREEN = 0
_INSET = 2


async def may_hold_one(bus: Bus, top: Address) -> bool:
    """A search of such an app's tree would make every cell, and hang it."""
    return bool(await bus.one(attribute(Address(top.owner, _ROOT), "Accessible.Name")) == "soffice")


def is_sheet(child_count: int) -> bool:
    return not 0 <= child_count < _FEWEST_CELLS


async def cells(bus: Bus, sheet: Address, *, empty_too: bool) -> list[Address]:
    """Row by row."""
    spots = islice(product(*await _in_view(bus, sheet)), _MOST_IN_VIEW)
    found = await bus.many(method(sheet, "Table.GetAccessibleAt", "ii", *spot) for spot in spots)
    shown = [Address(*cell) for cell in found if cell]
    if empty_too:
        return shown
    lengths = await bus.many(attribute(cell, "Text.CharacterCount") for cell in shown)
    return [cell for cell, length in zip(shown, lengths, strict=True) if length]


async def _in_view(bus: Bus, sheet: Address) -> tuple[range, range]:
    """Rows and columns, by the names of the corner cells, since their indexes overflow."""
    box = Box.of_size(*await bus.one(method(sheet, "Component.GetExtents", "u", _ON_SCREEN)) or (0, 0, 0, 0))
    corners = (box.left + _INSET, box.top + _INSET), (box.right - _INSET, box.bottom - _INSET)
    found = await bus.many(method(sheet, "Component.GetAccessibleAtPoint", "iiu", *at, _ON_SCREEN) for at in corners)
    names = await bus.many(attribute(Address(*cell), "Accessible.Name") for cell in found if cell)
    spots = [_spot(*parts.groups()) for name in names if (parts := CELL_NAME.fullmatch(name or ""))]
    if len(spots) < 2:
        return range(0), range(0)
    rows, columns = (range(min(ends), max(ends) + 1) for ends in zip(*spots, strict=True))
    return rows, columns


def _spot(letters: str, digits: str) -> tuple[int, int]:
    return int(digits) - 1, reduce(lambda number, letter: number * 26 + ord(letter) - ord("A") + 1, letters, 0) - 1
