"""What has been drawn lately, and waiting for the screen to come to rest."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from xcffib import damage

from ligui.core.geometry import Box
from ligui.tools.desktop.x11.server import DisplayLost, Server

QUIET = 0.05
"""Gaps within one repaint reach 44 ms."""
_FIRST_PAINT = 0.3
_CAP = 1.5
_SAMPLE_GAP = 0.008
_SLOT, _SLOTS = 0.07, 6
_CELL, _COLUMNS = 32, 512
_CARET_WIDTH, _CARET_HEIGHT = 3, 64
_HISTORY = 2000


class Mark(NamedTuple):
    time: float
    restless: int
    """The cells in which something was moving by itself."""
    busy: bool
    """Something was moving, if not always in the same cells."""


class Damage:
    """Areas are kept as sets of grid cells, one bit for each."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._damage, self._region = server.generate_id(), server.generate_id()
        self._history: deque[tuple[float, int]] = deque(maxlen=_HISTORY)
        self._drawn = asyncio.Event()
        self._collected = 0.0
        self.version = 0
        """Rises whenever anything was drawn."""
        self.ignored: dict[str, Sequence[Box]] = {}
        """Where ligui itself is on show. Drawing there is no effect of an input."""
        server.xfixes.CreateRegion(self._region, 0, [])
        server.damage.Create(self._damage, server.root, damage.ReportLevel.NonEmpty)
        server.listen(damage.NotifyEvent, self._notified)

    def collect(self) -> int:
        """Takes in all that the server has drawn up to now, and returns the version."""
        self._server.damage.Subtract(self._damage, 0, self._region)
        rectangles = self._server.xfixes.FetchRegion(self._region).reply().rectangles
        self._collected = time.monotonic()
        if len(rectangles):
            self.version += 1
            boxes = [Box.of_size(each.x, each.y, each.width, each.height) for each in rectangles]
            ignored = [own for group in self.ignored.values() for own in group]
            if telling := [box for box in boxes if not any(box.overlap(own) == box for own in ignored)]:
                self._drawn.set()
                self._drawn = asyncio.Event()
                if not _is_caret(telling):
                    self._history.append((self._collected, _cells(telling)))
        return self.version

    def next_drawing(self) -> asyncio.Event:
        return self._drawn

    def mark(self) -> Mark:
        self.collect()
        slots = self._slots(self._collected)
        return Mark(self._collected, _common(slots), all(slots))

    async def settle(self, since: Mark, caught_up: Callable[[float], Awaitable[object]]) -> bool:
        """Waits for a first repaint and then for quiet, with the program idle at the end. Says if any came."""
        began = time.monotonic()
        cap = began + (_FIRST_PAINT if since.busy and not since.restless else _CAP)
        confirmed = False
        while True:
            self.collect()
            now, last = self._collected, self._last_effect(since)
            rest = (last + QUIET if last else began + _FIRST_PAINT) - now
            if now >= cap or (rest <= 0 and confirmed):
                return self.changed(since)
            confirmed = rest <= 0
            # A program that is still working on the input draws nothing, which must not pass for rest.
            await (self._finish_work(caught_up, cap - now) if confirmed else asyncio.sleep(min(rest, QUIET / 4)))

    def last_drawn(self, box: Box) -> float:
        """When anything but a caret was last drawn in or just beside the box."""
        self.collect()
        wanted = _cells([box])
        return next((when for when, cells in reversed(self._history) if cells & wanted), 0.0)

    def changed(self, since: Mark) -> bool:
        return bool(self._history) and self._history[-1][0] > since.time

    async def _finish_work(self, caught_up: Callable[[float], Awaitable[object]], timeout: float) -> None:
        asked = time.monotonic()
        await caught_up(timeout)
        if time.monotonic() - asked > QUIET:
            await asyncio.sleep(QUIET)

    def _last_effect(self, since: Mark) -> float | None:
        moving = since.restless | _common(self._slots(self._collected))
        for when, cells in reversed(self._history):
            if when <= since.time:
                break
            if cells & ~moving:
                return when
        return None

    def _slots(self, now: float) -> list[int]:
        """The cells drawn in each of the last few slices of time."""
        slots = [0] * _SLOTS
        for when, cells in reversed(self._history):
            if (slot := int((now - when) / _SLOT)) >= _SLOTS:
                break
            slots[slot] |= cells
        return slots

    def _notified(self, _: object) -> None:
        # The server says nothing more until the next collection, so a video costs a bounded number of them.
        delay = max(0.0, self._collected + _SAMPLE_GAP - time.monotonic())
        asyncio.get_running_loop().call_later(delay, self._collect_if_alive)

    def _collect_if_alive(self) -> None:
        with suppress(DisplayLost):
            self.collect()


def _is_caret(boxes: Sequence[Box]) -> bool:
    return len(boxes) == 1 and boxes[0].width <= _CARET_WIDTH and boxes[0].height <= _CARET_HEIGHT


def _cells(boxes: Sequence[Box]) -> int:
    rows: dict[int, int] = {}
    for box in boxes:
        columns = (2 << (box.right - 1) // _CELL) - (1 << max(0, box.left) // _CELL)
        for row in range(max(0, box.top) // _CELL, (box.bottom - 1) // _CELL + 1):
            rows[row] = rows.get(row, 0) | columns
    return sum(columns << row * _COLUMNS for row, columns in rows.items())


def _common(slots: Sequence[int]) -> int:
    common = slots[0]
    for cells in slots[1:]:
        common &= cells
    return common
