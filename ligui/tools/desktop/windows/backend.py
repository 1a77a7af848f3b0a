"""The desktop protocol on Windows. It joins the parts of this package."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from typing import Any, Literal, Self, TypeVar

from PIL.Image import Image

from ligui.core.elements import Element, Place, quote
from ligui.core.errors import Delivery, SetupError, ToolError
from ligui.core.geometry import Box, Point
from ligui.core.screenshot import Screenshot
from ligui.surface.protocol import Snapshot
from ligui.tools.desktop.backend import App, Button, Monitor, PersonSignal, TypingMode, Window, WindowChange
from ligui.tools.desktop.settings import InputPath
from ligui.tools.desktop.windows import clipboard, programs, windows
from ligui.tools.desktop.windows.camera import Camera, Frame
from ligui.tools.desktop.windows.native import check, handle, helper, user32
from ligui.tools.desktop.windows.person import Person
from ligui.tools.desktop.windows.sending import Sender
from ligui.tools.desktop.windows.tree import Tree
from ligui.tools.desktop.windows.worker import Worker, within
from ligui.tools.desktop.windows_mcp.observer import Observer
from ligui.tools.desktop.windows_mcp.server import PersonInControl

T = TypeVar("T")

_CLIPBOARD_DEADLINE = 10.0
_GATE = "Windows-MCP's takeover gate swallows driver-level input"


class WindowsBackend:
    def __init__(self, sender: Sender, observer: Observer | None) -> None:
        self.alive = True
        self._sender = sender
        self._observer = observer
        self._camera = Camera()
        self._tree = Tree()
        self._person = Person()
        self._waiter = Worker("focus")
        self._disregarded: Sequence[Box] = ()

    @classmethod
    async def connect(cls, input: InputPath = "auto", observer: Literal["windows-mcp"] | None = None) -> Self:
        if observer and input == "interception":
            raise SetupError(f'{_GATE}. Leave out either input="interception" or observer="windows-mcp".')
        (await asyncio.to_thread(helper)).ligui_use_physical_pixels()
        watching = Observer() if observer else None
        backend = cls(Sender("sendinput" if observer else input), watching)
        try:
            await backend._sender.guard()
        except BaseException:
            await backend.close()
            raise
        return backend

    async def status(self) -> dict[str, Any]:
        if self._observer:
            return self._sender.route() | {"why": _GATE, "accessibility": "Windows-MCP"}
        return self._sender.route() | {"accessibility": await self._tree.status()}

    async def bounds(self) -> Box:
        return windows.bounds()

    async def monitors(self) -> list[Monitor]:
        return windows.monitors()

    async def capture(self, region: Box, size: tuple[int, int]) -> Screenshot:
        return await self._camera.capture(region, size)

    async def capture_window(self, window: Window, size: tuple[int, int]) -> Screenshot:
        return await self._camera.capture_window(window, size)

    def frames(self, edge: int) -> AsyncIterator[Screenshot]:
        return self._camera.frames(edge)

    def disregard(self, boxes: Sequence[Box]) -> None:
        self._disregarded = boxes

    async def checkpoint(self) -> Frame | None:
        return await self._camera.checkpoint()

    async def settle(self, since: Frame | None, *, painted: bool) -> bool:
        await self._waiter.run(helper().ligui_drain, user32().GetForegroundWindow())
        return painted and await self._camera.settle(since, [*self._disregarded, *self._person.strip_boxes()])

    async def windows(self) -> list[Window]:
        return windows.listed()

    async def place(self, at: Point | None = None) -> Place:
        return windows.place_of(await self._waiter.run(windows.at, at) if at else windows.front())

    async def activate(self, window: Window) -> None:
        result = await self._waiter.run(helper().ligui_focus, handle(windows.present(window).id))
        if result == helper().LIGUI_NO_FOCUS:
            front = str(windows.place_of(windows.front())) or "another window"
            raise ToolError(f"{quote(window.title)} did not get the focus: Windows keeps {front} in front.")
        check(result, f"{quote(window.title)} did not get the focus")

    async def refocus(self, place: Place) -> None:
        if not (window := windows.present(place)).active:
            await self.activate(window)

    async def move_window(self, window: Window, box: Box) -> None:
        await windows.move(window, box)

    async def change_window(self, window: Window, change: WindowChange) -> None:
        await windows.change(window, change)

    async def apps(self) -> list[App]:
        return await asyncio.to_thread(programs.installed)

    async def launch(self, target: str, args: Sequence[str], env: Mapping[str, str], cwd: str | None) -> int | None:
        return await programs.launch(target, args, env, cwd)

    async def cursor(self) -> Point:
        return windows.cursor()

    async def move(self, point: Point) -> None:
        await self._sender.move(point)

    async def move_by(self, dx: int, dy: int) -> None:
        await self._sender.move_by(dx, dy)

    async def button(self, button: Button, *, down: bool) -> None:
        await self._sender.button(button, down=down)

    async def scroll(self, right: int, up: int) -> None:
        await self._sender.scroll(right, up)

    async def key(self, key: str, *, down: bool) -> None:
        await self._sender.key(key, down=down)

    async def type(self, text: str, place: Place, mode: TypingMode) -> None:
        await self._sender.type(text, place, mode)

    async def outwait_stray_modifiers(self) -> None:
        await self._sender.outwait_stray_modifiers()

    async def release_strays(self) -> None:
        await self._sender.release_strays()

    async def clipboard(self) -> str:
        return await _with_clipboard(clipboard.read)

    async def set_clipboard(self, text: str) -> None:
        await _with_clipboard(clipboard.write, text)

    async def read(self, within: Place | None = None, *, everything: bool = False) -> Snapshot:
        window = windows.present(within) if within and within.id else windows.front()
        if window is None:
            check(helper().ligui_obstacle(handle(0)), "Nothing can be read")
            return Snapshot(Place(), [], ["No window has the focus."])
        own = Snapshot(windows.place_of(window), *await self._tree.read(window, everything=everything))
        try:
            return await self._observer.read(window, own) if self._observer else own
        except PersonInControl:
            self._person.tell("moved")
            raise

    async def focused(self, place: Place) -> Element | None:
        return await self._tree.focused(windows.present(place)) if place.id else None

    async def set_value(self, element: Element, value: str) -> bool:
        return await self._tree.set_value(element, value)

    async def insert(self, element: Element, text: str) -> bool:
        return await self._tree.insert(element, text)

    async def invoke(self, element: Element, action: str | None) -> bool:
        return await self._tree.invoke(element, action)

    def look_for(self, name: str) -> None:
        """Nothing that shows is left out here."""

    async def reveal(self, element: Element) -> None:
        await self._tree.reveal(element)

    async def watch_person(self, hear: Callable[[PersonSignal], None] | None) -> None:
        self._person.watch(hear)

    async def show_strip(self, image: Image | None) -> None:
        self._person.show_strip(image)

    async def close(self) -> None:
        if self.alive:
            self.alive = False
            self._person.close()
            await self._sender.close()
            await self._camera.close()
            self._waiter.close()
            self._tree.forget()
            if self._observer:
                await self._observer.close()


async def _with_clipboard(function: Callable[..., T], *arguments: str) -> T:
    try:
        return await within(_CLIPBOARD_DEADLINE, function, *arguments)
    except TimeoutError:
        raise ToolError("The program that owns the clipboard does not answer.", delivery=Delivery.UNKNOWN) from None
