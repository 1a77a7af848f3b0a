"""One open desktop: its scene, and the hands that work it."""

from collections.abc import Sequence
from functools import partial
from weakref import WeakKeyDictionary

from ligui.core.caller import Caller
from ligui.core.elements import Element, Place
from ligui.core.geometry import Box
from ligui.surface.protocol import Snapshot
from ligui.surface.scene import Scene
from ligui.tools.desktop import ocr
from ligui.tools.desktop.backend import DesktopBackend, Window
from ligui.tools.desktop.hands import Hands
from ligui.tools.desktop.screen import Screen
from ligui.tools.desktop.settings import DesktopSettings

_NO_TREE = "This window has no element tree. Aim by x and y from a screenshot."
_NO_OCR = ' Its text could be read with ligui\'s "ocr" extra.'
_BY_OCR = "This window has no element tree, so its text was read from the picture and may hold mistakes."
_CHROME_ROLES = {"window", "dialog", "application", "generic", "group", "scrollbar"}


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

    async def _read(self, caller: Caller, within: Place | None, everything: bool) -> Snapshot:
        snapshot = await super()._read(caller, within, everything)
        place = snapshot.place
        if _is_denied(caller, place):
            return Snapshot(place, [], ["The policy denies this app, so it is not read."])
        if _has_content(snapshot.elements) or not place.id or self.screen.holds_approval(place):
            return snapshot
        can_read = self.settings.ocr and ocr.installed()
        wanted = place.id in self.read_by_eye or not self.shows_pictures(caller)
        if can_read and wanted and (window := await self.window_of(place)) and not window.minimized:
            shot = await self.backend.capture_window(window, (window.box.width, window.box.height))
            return Snapshot(place, snapshot.elements + await self._reader.read(shot), [*snapshot.notes, _BY_OCR])
        note = _NO_TREE + (_NO_OCR if wanted and not ocr.installed() else "")
        return Snapshot(place, snapshot.elements, snapshot.notes or [note])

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
