"""One open desktop: its scene, and the hands that work it."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any
from weakref import WeakKeyDictionary

from ligui.core.caller import Caller
from ligui.core.elements import Element, Place
from ligui.core.geometry import Box
from ligui.surface.outline import index_of
from ligui.surface.protocol import Snapshot
from ligui.surface.scene import Scene
from ligui.tools.desktop import ocr
from ligui.tools.desktop.backend import DesktopBackend, Window
from ligui.tools.desktop.hands import Hands
from ligui.tools.desktop.screen import Screen
from ligui.tools.desktop.settings import DesktopSettings

_NO_OCR = ' Its text could be read with ligui\'s "ocr" extra.'
_CHROME_ROLES = {"window", "dialog", "application", "generic", "group", "scrollbar"}
_FOCUS_PATIENCE = 0.5
_POLL = 0.02
_LARGE_SHARE = 0.25


class Desk(Scene):
    def __init__(self, backend: DesktopBackend, settings: DesktopSettings, *, private: bool) -> None:
        self.screen = Screen(backend, private=private)
        super().__init__(self.screen, private=private, text_cap=settings.text_cap, image_edge=settings.image_edge)
        self.backend = backend
        self.settings = settings
        self.hands = Hands(backend)
        self.read_by_eye: set[str] = set()
        """Windows whose text somebody has asked for. OCR is too slow to run on the others."""
        self.expected_in_front: WeakKeyDictionary[Caller, Place] = WeakKeyDictionary()
        self._reader = ocr.Reader()

    def shows_pictures(self, caller: Caller) -> bool:
        return caller.sees and (caller.kind != "model" or self.settings.image_mode == "auto")

    async def window_of(self, place: Place) -> Window | None:
        return next((window for window in await self.backend.windows() if str(window.id) == place.id), None)

    async def frame_of(self, place: Place) -> Box | None:
        window = await self.window_of(place)
        return window.box if window else None

    async def let_dialog_close(self, place: Place) -> None:
        """GTK shows a button as pressed for a quarter of a second before a key works it, and all is still meanwhile."""
        if (window := await self.window_of(place)) and window.dialog:
            await self._focus_leaves(place.id, "")

    async def _focus_leaves(self, *windows: str) -> None:
        deadline = time.monotonic() + _FOCUS_PATIENCE
        while time.monotonic() < deadline and (await self.screen.place()).id in windows:  # noqa: ASYNC110
            await asyncio.sleep(_POLL)

    async def _aftermath(self, caller: Caller, since: Any) -> Snapshot:
        """The focus may be between two windows, or a slow app's dialog may open while its parent is read."""
        snapshot = await self.snapshot(caller)
        if not snapshot.place.id and any(not window.minimized for window in await self.backend.windows()):
            await self._focus_leaves("")
        if (await self.screen.working_window()).id == snapshot.place.id:
            return snapshot
        await self.screen.settle(since, painted=True)
        return await self.snapshot(caller)

    async def _read(self, caller: Caller, within: Place | None, everything: bool) -> Snapshot:
        snapshot = await super()._read(caller, within, everything)
        place = snapshot.place
        if _is_denied(caller, place):
            return Snapshot(place, [], ["The policy denies this app, so it is not read."])
        if not place.id or self.screen.holds_approval(place):
            return snapshot
        window, elements = await self.window_of(place), snapshot.elements
        pane = _drawn_pane(elements, window.box) if window and _has_content(elements) else None
        if _has_content(elements) and not pane:
            return snapshot
        lack = f"{pane} shows no elements" if pane else "This window has no element tree"
        wanted = place.id in self.read_by_eye or not self.shows_pictures(caller)
        if wanted and self.settings.ocr and ocr.installed() and window and not window.minimized:
            note = f"{lack}, so its text was read from the picture and may hold mistakes."
            return Snapshot(place, await self._with_text(window, elements, pane), [*snapshot.notes, note])
        note = f"{lack}. Aim by x and y from a screenshot." + (_NO_OCR if wanted and not ocr.installed() else "")
        return Snapshot(place, elements, snapshot.notes or [note])

    async def _with_text(self, window: Window, elements: list[Element], pane: Element | None) -> list[Element]:
        shot = await self.backend.capture_window(window, (window.box.width, window.box.height))
        lines = await self._reader.read(shot)
        if not (pane and (area := pane.box)):
            return elements + lines
        inside = [replace(line, depth=pane.depth + 1) for line in lines if line.box and area.holds(line.box.center)]
        after = index_of(elements, pane) + 1
        return [*elements[:after], *inside, *elements[after:]]

    async def _hidden_from(self, caller: Caller) -> Sequence[Box]:
        return [*await self.screen.forbidden(), *await self.screen.showing_parts(partial(_is_denied, caller))]

    async def _showing(self) -> Sequence[Place]:
        """A window behind is read once, and after that only while it shows a secret."""
        behind = await self.screen.showing(lambda place: self._secret_boxes.get(place.id) != [])
        return [await self.screen.working_window(), *(place for place, _ in behind)]


def _is_denied(caller: Caller, place: Place) -> bool:
    """By a rule that names it. A policy that refuses everywhere by default still leaves looking free."""
    return caller.refuses(place) and not caller.refuses(Place())


def _has_content(elements: Sequence[Element]) -> bool:
    return any(element.role not in _CHROME_ROLES for element in elements)


def _drawn_pane(elements: Sequence[Element], frame: Box) -> Element | None:
    """A large part that the app draws itself and says nothing of, as a file manager's icons are."""
    least = _LARGE_SHARE * frame.width * frame.height
    for element, following in zip_longest(elements, elements[1:]):
        is_empty = element.role == "group" and (following is None or following.depth <= element.depth)
        if is_empty and element.visible and element.box and element.box.width * element.box.height >= least:
            return element
    return None
