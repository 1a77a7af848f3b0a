"""Where a tree is known to go out of date, the screen has the last word."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from PIL.Image import Image

from ligui.core.geometry import Box
from ligui.tools.desktop.x11.atspi.bus import Bus, attribute
from ligui.tools.desktop.x11.atspi.elements import Projection
from ligui.tools.desktop.x11.atspi.ink import Ink, ink_in
from ligui.tools.desktop.x11.atspi.lists import WatchedList
from ligui.tools.desktop.x11.atspi.nodes import Node
from ligui.tools.desktop.x11.atspi.repairs import with_descendants
from ligui.tools.desktop.x11.atspi.vocabulary import CHECK_BOX, State
from ligui.tools.desktop.x11.atspi.wire import Address

OUT_OF_DATE = (
    "A list here has changed without its app saying so. Its cells are named by their pictures, and are blank or left "
    "out where that is not certain. For those, aim by x and y from a screenshot, or open the list anew."
)
_KEPT_LISTS = 16
_FOCUS_LINE, _CURSOR_LINE = 2, 3
_HANDLE = 3
_SCROLL_BAR = 16
"""It is drawn over the cells, and comes and goes with the pointer."""


class Sight(NamedTuple):
    """The screen, for one window."""

    see: Callable[[Box], Awaitable[Image | None]]
    last_drawn: Callable[[Box], float]


class Redrawn(Exception):
    """The picture is newer than the tree, so the two cannot be compared."""


class Proofing:
    def __init__(self) -> None:
        self._lists: dict[Address, WatchedList] = {}

    async def proofed(
        self, bus: Bus, nodes: list[Node], project: Projection, sight: Sight, read_at: float | None
    ) -> tuple[list[Node], list[str]]:
        """With notes. Raises `Redrawn`, unless `read_at` is None: then a list is judged as it was last seen."""
        notes = []
        for cell in nodes:
            # The cursor's line hides an underscore.
            if cell.value and cell.has(State.FOCUSED) and cell.is_in_sheet and cell.value.strip("_ "):
                await _empty_if_blank(cell, project, sight)
        for table in [node for node in nodes if node.has(State.MANAGES_DESCENDANTS)]:
            addresses = with_descendants({table.address}, nodes)
            inside = [node for node in nodes if node.address in addresses and node is not table]
            cells = [node for node in inside if node.role == "cell" and node.name and not node.is_in_sheet]
            if not cells or await bus.toolkit(table.address) != "gtk":
                continue
            inks = {} if read_at is None else await _inks(table, inside, cells, project, sight, read_at)
            watched = await self._watched(bus, table, addresses)
            watched.check(cells, inks)
            if watched.suspects:
                count = await bus.one(attribute(table.address, "Accessible.ChildCount"))
                all_read = count == sum(node.parent == table.address for node in inside)
                for cell in cells:
                    cell.name = watched.name_of(inks.get(cell.address), all_read=all_read)
                unsure = {node.address for node in inside if not node.box or node.number == CHECK_BOX}
                nodes, notes = [node for node in nodes if node.address not in unsure], [OUT_OF_DATE]
        return nodes, notes

    async def _watched(self, bus: Bus, table: Node, present: set[Address]) -> WatchedList:
        watched = self._lists.pop(table.address, None) or WatchedList()
        if watched.suspects and watched.suspects.isdisjoint(present):
            names = await bus.many(attribute(cell, "Accessible.Name") for cell in watched.suspects)
            watched = watched if any(names) else WatchedList()
        self._lists[table.address] = watched
        sound = [address for address, other in self._lists.items() if not other.suspects]
        for address in sound[:-_KEPT_LISTS]:
            del self._lists[address]
        return watched


async def _empty_if_blank(cell: Node, project: Projection, sight: Sight) -> None:
    """LibreOffice keeps the text of the cell under its cursor when that is emptied."""
    if not (box := project(cell.box)) or min(box.width, box.height) <= 4 * _CURSOR_LINE:
        return
    if picture := await sight.see(box):
        line = round(_CURSOR_LINE * project.scale)
        inner = picture.crop((line, line, box.width - line, box.height - line))
        handle = round(_HANDLE * project.scale)
        inner.paste(inner.getpixel((0, 0)) or 0, (inner.width - handle, inner.height - handle, *inner.size))
        cell.value = cell.value if ink_in(inner) else ""


async def _inks(
    table: Node, inside: Sequence[Node], cells: Sequence[Node], project: Projection, sight: Sight, read_at: float
) -> dict[Address, Ink]:
    """Of the cells that are in view from top to bottom."""
    if not (body := project(table.box)) or not (body := body.overlap(project.screen)):
        return {}
    headings = [box.bottom for node in inside if node.role == "columnheader" and (box := project(node.box))]
    bar = round(_SCROLL_BAR * project.scale)
    body = Box(body.left, max([body.top, *headings]), body.right - bar, body.bottom - bar)
    if min(body.width, body.height) <= 0 or not (picture := await sight.see(body)):
        return {}
    if sight.last_drawn(body) > read_at:
        raise Redrawn
    inks, line = {}, round(_FOCUS_LINE * project.scale)
    for cell in cells:
        box = project(cell.box)
        if box and (part := box.overlap(body)) and part.bottom < body.bottom:
            left, top = part.left - body.left, part.top - body.top
            crop = left + line, top + line, left + part.width - line, top + part.height - line
            whole = (part.left, part.height) == (box.left, box.height) and min(part.width, part.height) > 2 * line
            if whole and (ink := ink_in(picture.crop(crop))):
                inks[cell.address] = ink
    return inks
