"""The desktop protocol on X11. It joins the parts of this package and holds no logic of its own."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Self

import xcffib
from PIL.Image import Image

from ligui.core.elements import Element, Place
from ligui.core.errors import SetupError, StaleTarget
from ligui.core.geometry import Box, Point
from ligui.core.screenshot import Screenshot
from ligui.core.secrets import child_environment
from ligui.core.theme import COLORS
from ligui.surface.protocol import Snapshot
from ligui.tools.desktop.backend import App, Button, Monitor, PersonSignal, TypingMode, Window, WindowChange
from ligui.tools.desktop.x11 import programs
from ligui.tools.desktop.x11.atspi.actions import Actions
from ligui.tools.desktop.x11.atspi.proofing import Sight
from ligui.tools.desktop.x11.atspi.reader import Accessibility, Frame
from ligui.tools.desktop.x11.camera import Camera
from ligui.tools.desktop.x11.clipboard import Clipboard
from ligui.tools.desktop.x11.damage import Damage, Mark
from ligui.tools.desktop.x11.eye import Eye
from ligui.tools.desktop.x11.farewell import Farewell
from ligui.tools.desktop.x11.keyboard import Keyboard
from ligui.tools.desktop.x11.pasting import Paster
from ligui.tools.desktop.x11.person import Person
from ligui.tools.desktop.x11.pointer import Pointer
from ligui.tools.desktop.x11.server import DisplayLost, Server
from ligui.tools.desktop.x11.strip import Strip
from ligui.tools.desktop.x11.virtual import VirtualSession, environment_apart
from ligui.tools.desktop.x11.waiting import Pings, until
from ligui.tools.desktop.x11.watchdog import Watchdog
from ligui.tools.desktop.x11.windows import Windows, still_open

_SESSION_VARIABLES = ("DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS")
_WINDOW_MANAGER_TIMEOUT = 30.0
_BUSY_TIMEOUT = 2.0


class X11Backend:
    environment: dict[str, str]
    """The variables that lead a program to this desktop."""

    def __init__(self, environment: dict[str, str], session: VirtualSession | None = None) -> None:
        self.environment = environment
        self._session = session
        self._server = server = Server(environment)
        self._watchdog = Watchdog(None if session else child_environment(environment))
        self._windows = Windows(server)
        self._pings = Pings(server, self._windows.pid)
        self._damage = Damage(server)
        self._camera = Camera(server, self._damage)
        self._pointer = Pointer(server, self._watchdog)
        self._keyboard = Keyboard(server, self._windows, self._pings, self._watchdog)
        self._clipboard = Clipboard(server)
        self._person = Person(server, environment)
        self._strip = Strip(server)
        self._windows.overlays.add(self._strip.window)
        self._eye = Eye(self._camera, self._damage, self._windows, self._pings)
        self._accessibility = Accessibility(environment, server)
        self._actions = Actions(self._accessibility.bus)
        self._paster = Paster(self._clipboard, self._keyboard, self._actions)

    @classmethod
    async def connect(cls, display: str | None = None, *, environment: Mapping[str, str] | None = None) -> Self:
        """The user's own screen, or the one that `display` or another desktop's `environment` names."""
        if environment is None:
            environment = {name: os.environ[name] for name in _SESSION_VARIABLES if name in os.environ}
        environment = {**environment, **({"DISPLAY": display} if display else {})}
        if not environment.get("DISPLAY"):
            raise SetupError('There is no screen here: DISPLAY is not set. Use desktop="virtual".')
        return cls(environment)

    @classmethod
    async def virtual(cls, size: tuple[int, int] = (1920, 1080)) -> Self:
        session, backend = VirtualSession(size), None
        try:
            backend = cls(await session.environment(), session)
            if not await until(backend._windows.manager_is_ready, _WINDOW_MANAGER_TIMEOUT):
                raise SetupError("The virtual desktop's window manager, openbox, did not start.")
            backend._server.set_background(COLORS["border"].dark)
        except BaseException:
            await (backend or session).close()
            raise
        return backend

    @property
    def alive(self) -> bool:
        return self._server.responds()

    async def status(self) -> dict[str, Any]:
        self._server.sync()
        return {
            "backend": "x11",
            "display": self._server.name,
            "virtual": bool(self._session),
            "input": "XTEST, which every program takes as it would a real keyboard and mouse",
            "capture": self._camera.method,
            "accessibility": await self._accessibility.status(),
        }

    async def bounds(self) -> Box:
        return self._camera.bounds()

    async def monitors(self) -> list[Monitor]:
        return self._camera.monitors()

    async def capture(self, region: Box, size: tuple[int, int]) -> Screenshot:
        return await self._camera.capture(region, size)

    async def capture_window(self, window: Window, size: tuple[int, int]) -> Screenshot:
        window = self._windows.present(window)
        with still_open(window):
            if self._windows.is_uncovered(window) and window.box.overlap(self._camera.bounds()) == window.box:
                return await self._camera.capture(window.box, size)
            frame = self._windows.frame(window.id)
        repainted = partial(self._pings.caught_up, window.id, _BUSY_TIMEOUT)
        return await self._camera.capture_covered(frame, window.box, size, repainted)

    def frames(self, edge: int) -> AsyncIterator[Screenshot]:
        return self._camera.frames(edge)

    def disregard(self, boxes: Sequence[Box]) -> None:
        self._damage.ignored["approvals"] = boxes

    async def checkpoint(self) -> Mark:
        return self._damage.mark()

    async def settle(self, since: Mark, *, painted: bool) -> bool:
        await self._caught_up(_BUSY_TIMEOUT)
        if painted:
            return await self._damage.settle(since, self._caught_up)
        self._eye.expect_drawing()
        self._damage.collect()
        return self._damage.changed(since)

    async def windows(self) -> list[Window]:
        return self._windows.all()

    async def place(self, at: Point | None = None) -> Place:
        return _place(self._windows.find(self._windows.at(at) if at else self._windows.focused()))

    async def activate(self, window: Window) -> None:
        await self._windows.activate(window)

    async def refocus(self, place: Place) -> None:
        if (window := self._window(place)) and not window.active:
            await self._windows.activate(window)

    async def move_window(self, window: Window, box: Box) -> None:
        await self._windows.move(window, box)

    async def change_window(self, window: Window, change: WindowChange) -> None:
        await self._windows.change(window, change)

    async def apps(self) -> list[App]:
        return await asyncio.to_thread(programs.installed)

    async def launch(self, target: str, args: Sequence[str], env: Mapping[str, str], cwd: str | None) -> int | None:
        self._server.sync()
        inherited = environment_apart() if self._session else child_environment()
        return programs.launch(target, args, {**inherited, **programs.ACCESSIBLE, **self.environment, **env}, cwd)

    async def cursor(self) -> Point:
        return self._pointer.position()

    async def move(self, point: Point) -> None:
        self._pointer.move(*point)

    async def move_by(self, dx: int, dy: int) -> None:
        self._pointer.move(dx, dy, relative=True)

    async def button(self, button: Button, *, down: bool) -> None:
        await self._pointer.button(button, down=down)

    async def scroll(self, right: int, up: int) -> None:
        self._pointer.scroll(right, up)

    async def key(self, key: str, *, down: bool) -> None:
        await (self._keyboard.press(key) if down else self._keyboard.release(key))

    async def type(self, text: str, place: Place, mode: TypingMode) -> None:
        """Every mode sends real key events here."""
        await self._keyboard.type(text, int(place.id) if place.id else None)

    async def outwait_stray_modifiers(self) -> None:
        await self._keyboard.outwait_stray_modifiers()

    async def release_strays(self) -> None:
        self._pointer.release_strays()
        self._keyboard.release_strays()

    async def clipboard(self) -> str:
        return await self._clipboard.text()

    async def set_clipboard(self, text: str) -> None:
        self._clipboard.set_text(text)

    async def read(self, within: Place | None = None, *, everything: bool = False) -> Snapshot:
        window = self._window(within) if within else self._windows.find(self._windows.focused())
        if not window:
            return Snapshot(_place(None), [], ["No window has the focus."])
        return Snapshot(_place(window), *await self._accessibility.read(self._frame(window), everything))

    async def focused(self, place: Place) -> Element | None:
        window = self._window(place)
        return await self._accessibility.focused(self._frame(window)) if window else None

    async def set_value(self, element: Element, value: str) -> bool:
        return await self._actions.set_value(element, value)

    async def insert(self, element: Element, text: str) -> bool:
        """Where the app cannot insert, as in Chromium, the text is pasted and the clipboard then put back."""
        return await self._actions.insert(element, text) or await self._paster.paste(element, text)

    async def invoke(self, element: Element, action: str | None) -> bool:
        return await self._actions.invoke(element, action)

    def look_for(self, name: str) -> None:
        self._accessibility.wanted = name

    async def reveal(self, element: Element) -> None:
        await self._actions.reveal(element)

    async def watch_person(self, hear: Callable[[PersonSignal], None] | None) -> None:
        self._person.watch(hear)

    async def show_strip(self, image: Image | None) -> None:
        self._strip.show(image, next(monitor.box for monitor in self._camera.monitors() if monitor.primary))
        self._damage.ignored["strip"] = [self._strip.box] if self._strip.box else []

    async def close(self) -> None:
        try:
            with suppress(DisplayLost):
                self._watchdog.changes.undo(self._server)
                if self._session:
                    await Farewell(self._windows, self._elements, self._actions).let_apps_quit()
                else:
                    await self._clipboard.hand_over(child_environment(self.environment))
        finally:
            self._watchdog.close()
            self._accessibility.close()
            self._person.close()
            self._camera.close()
            self._server.close()
            if self._session:
                await self._session.close()

    async def _elements(self, window: Window) -> list[Element]:
        return (await self._accessibility.read(self._frame(window), False))[0]

    async def _caught_up(self, timeout: float) -> None:
        if window := self._windows.focused():
            await self._pings.caught_up(window, timeout)

    def _window(self, place: Place) -> Window | None:
        """None for the bare desktop."""
        if not place.id:
            return None
        if not (window := self._windows.find(int(place.id))):
            raise StaleTarget(f"The window of {place} has closed.")
        return window

    def _frame(self, window: Window) -> Frame:
        inner = window.box
        with suppress(xcffib.Error):
            inner = self._windows.inner_box(window.id)
        sight = Sight(partial(self._eye.see, window), self._eye.last_drawn)
        return Frame(window, inner, self._windows.popups(window), self._camera.bounds(), sight)


def _place(window: Window | None) -> Place:
    return Place(str(window.id), window.title, window.app) if window else Place()
