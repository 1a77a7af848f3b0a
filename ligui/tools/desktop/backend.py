"""What a desktop's operating system must do. Key names, targets, held keys and coordinates are above this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from PIL.Image import Image

from ligui.core.elements import Element, Place
from ligui.core.geometry import Box, Point
from ligui.core.screenshot import Screenshot
from ligui.surface.protocol import Display

Button = Literal["left", "middle", "right", "back", "forward"]
TypingMode = Literal["auto", "unicode", "scan"]
WindowChange = Literal["minimize", "maximize", "restore", "close"]
PersonSignal = Literal["moved", "typed", "stop", "approve", "reject"]
"""Real mouse or keyboard input, or one of the global hotkeys. `approve` also resumes a paused run."""

HOTKEYS: dict[PersonSignal, str] = {
    "stop": "ctrl+alt+shift+backspace",
    "approve": "ctrl+alt+shift+y",
    "reject": "ctrl+alt+shift+n",
}
"""Stop is reported as it is pressed, the others once all their keys are up, or they would modify our input."""


@dataclass(frozen=True)
class Window:
    id: int
    title: str
    app: str
    box: Box
    pid: int | None = None
    active: bool = False
    minimized: bool = False
    splash: bool = False
    """Shown only while its program starts."""
    dialog: bool = False


@dataclass(frozen=True)
class Monitor:
    name: str
    box: Box
    primary: bool = False
    scale: float = 1.0


@dataclass(frozen=True)
class App:
    name: str
    target: str
    """What `launch` takes to start it."""


class DesktopBackend(Display, Protocol):
    """A `Place.id` here is `str(Window.id)`. Failures are `ToolError`s that say what was sent."""

    @property
    def alive(self) -> bool:
        """False once the display is lost for good. A new backend then takes this one's place."""

    def disregard(self, boxes: Sequence[Box]) -> None:
        """What is drawn here, as on the strip, is no effect of an input: `settle` neither waits for it nor tells."""

    async def status(self) -> dict[str, Any]:
        """Which input path is in use, and why."""

    async def monitors(self) -> list[Monitor]: ...

    async def windows(self) -> list[Window]:
        """Front to back."""

    async def apps(self) -> list[App]: ...

    async def capture_window(self, window: Window, size: tuple[int, int]) -> Screenshot:
        """The window, even where others cover it."""

    async def activate(self, window: Window) -> None:
        """Returns once it has the focus."""

    async def move_window(self, window: Window, box: Box) -> None: ...

    async def change_window(self, window: Window, change: WindowChange) -> None: ...

    async def launch(self, target: str, args: Sequence[str], env: Mapping[str, str], cwd: str | None) -> int | None:
        """A program, a document or an address. `env` adds to `child_environment()`. Returns a process id."""

    async def cursor(self) -> Point: ...

    async def move(self, point: Point) -> None: ...

    async def move_by(self, dx: int, dy: int) -> None: ...

    async def button(self, button: Button, *, down: bool) -> None:
        """What is down is released even if this process is killed. Releasing what is not down does nothing."""

    async def scroll(self, right: int, up: int) -> None: ...

    async def key(self, key: str, *, down: bool) -> None:
        """`key` is one of `keys.NAMED` or one character. What is down is released even after a kill."""

    async def type(self, text: str, place: Place, mode: TypingMode) -> None:
        """Exactly, with "\\n" as Enter and "\\t" as Tab. If focus leaves `place`, stops and says how far it got.

        It waits out a stray modifier, and stops as well if that stays down.
        """

    async def outwait_stray_modifiers(self) -> None:
        """Ctrl, Alt, Shift or Super that we do not hold would change our input. Raises if one stays down."""

    async def release_strays(self) -> None:
        """Modifiers and buttons that another program has left down."""

    async def clipboard(self) -> str: ...

    async def set_clipboard(self, text: str) -> None: ...

    async def focused(self, place: Place) -> Element | None:
        """The element that would receive keys, with its whole value. Quicker than `read`."""

    async def set_value(self, element: Element, value: str) -> bool:
        """Through the accessibility layer. False, with nothing changed, where the element does not offer it."""

    async def insert(self, element: Element, text: str) -> bool:
        """At the caret, in place of the selection, leaving the clipboard as it was. False where it cannot."""

    async def invoke(self, element: Element, action: str | None) -> bool:
        """Its default or named action. False, with nothing done, where the element has none."""

    def look_for(self, name: str) -> None:
        """Readings are now for an element of this name, which a backend may otherwise leave out."""

    async def reveal(self, element: Element) -> None:
        """Scroll it into view, where the app can."""

    async def watch_person(self, hear: Callable[[PersonSignal], None] | None) -> None:
        """Report real input and hotkeys on the loop thread, never our own input. None ends the watch."""

    async def show_strip(self, image: Image | None) -> None:
        """Show it at the top of the screen, above all, without focus or input. None hides it."""

    async def close(self) -> None: ...
