"""A backend as a `Surface`, which keeps agents away from the windows where a person approves."""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from typing import Any

from ligui.core.approval import APPROVAL_MARK, HIDDEN_MARK
from ligui.core.elements import Place
from ligui.core.geometry import Box, Point
from ligui.core.screenshot import Screenshot
from ligui.surface.protocol import Snapshot
from ligui.tools.desktop.backend import DesktopBackend, Window

_TERMINALS = {
    *("alacritty", "cmd", "conemu", "conemu64", "conhost", "console", "foot", "ghostty", "guake", "hyper", "kgx"),
    *("kitty", "konsole", "mintty", "openconsole", "powershell", "powershell_ise", "ptyxis", "putty", "pwsh"),
    *("rxvt", "sakura", "st", "st-256color", "tabby", "tilda", "tilix", "urxvt", "warp", "wsl", "yakuake"),
}


class Screen:
    def __init__(self, backend: DesktopBackend, *, private: bool) -> None:
        self.backend = backend
        self.private = private
        self.approved_in: set[tuple[str, str]] = set()
        """The id and app of each window in which a person has answered. Not all let us mark their title."""

    def holds_approval(self, window: Window | Place) -> bool:
        marked = APPROVAL_MARK in window.title or HIDDEN_MARK in window.title
        return marked or (str(window.id), window.app) in self.approved_in

    def place_of(self, window: Window) -> Place:
        return self._completed(Place(str(window.id), window.title, window.app))

    async def working_window(self) -> Place:
        """The window in front, or the one behind it while a person's approval has the focus."""
        front = await self.place()
        if not self.holds_approval(front):
            return front
        behind = (w for w in await self.backend.windows() if not (w.minimized or self.holds_approval(w)))
        return next(map(self.place_of, behind), front)

    async def bounds(self) -> Box:
        return await self.backend.bounds()

    async def place(self, at: Point | None = None) -> Place:
        return self._completed(await self.backend.place(at))

    async def capture(self, region: Box, size: tuple[int, int]) -> Screenshot:
        return await self.backend.capture(region, size)

    def frames(self, edge: int) -> AsyncIterator[Screenshot]:
        return self.backend.frames(edge)

    async def read(self, within: Place | None = None, *, everything: bool = False) -> Snapshot:
        place = within or await self.working_window()
        if not self.holds_approval(place):
            snapshot = await self.backend.read(place if place.id else None, everything=everything)
            place = snapshot.place = self._completed(snapshot.place)
            if not self.holds_approval(place):
                return snapshot
        return Snapshot(place, [], ["This window holds ligui's approvals, so it is not read."])

    async def forbidden(self) -> Sequence[Box]:
        boxes = await self.showing_parts(self.holds_approval)
        self.backend.disregard(boxes)
        return boxes

    async def showing_parts(self, chosen: Callable[[Place], bool]) -> list[Box]:
        """Of the chosen windows, where no other covers them."""
        return [box for _, box in await self.showing(chosen)]

    async def showing(self, chosen: Callable[[Place], bool]) -> list[tuple[Place, Box]]:
        parts: list[tuple[Place, Box]] = []
        for window in reversed(await self.backend.windows()):
            if not window.minimized:
                parts = [(place, part) for place, box in parts for part in _uncovered(box, window.box)]
                if chosen(place := self.place_of(window)):
                    parts.append((place, window.box))
        return parts

    async def refocus(self, place: Place) -> None:
        if place.id:
            await self.backend.refocus(place)

    async def checkpoint(self) -> Any:
        return await self.backend.checkpoint()

    async def settle(self, since: Any, *, painted: bool) -> bool:
        return await self.backend.settle(since, painted=painted)

    def _completed(self, place: Place) -> Place:
        app = place.app.casefold().removesuffix(".exe")
        return replace(place, private=self.private, terminal=place.terminal or app in _TERMINALS or "term" in app)


def _uncovered(box: Box, cover: Box) -> list[Box]:
    hole = box.overlap(cover)
    if hole is None:
        return [box]
    around = (
        box._replace(bottom=hole.top),
        box._replace(top=hole.bottom),
        hole._replace(left=box.left, right=hole.left),
        hole._replace(left=hole.right, right=box.right),
    )
    return [part for part in around if part.width and part.height]
