"""`ligui.Desktop`: the computer tool's actions as methods, for the user's own code."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, TypedDict, Unpack, cast

from pydantic import ValidationError

from ligui.api.discretion import discreet
from ligui.core.caller import TARGET_WAIT, Caller
from ligui.core.closing import Closing
from ligui.core.elements import Element, Locator
from ligui.core.errors import UsageError, explain
from ligui.core.geometry import Point
from ligui.core.runtime import block
from ligui.core.screenshot import Screenshot
from ligui.dispatch.dispatcher import Dispatcher
from ligui.store.settings import read_setting
from ligui.surface.protocol import Snapshot
from ligui.tools.desktop.backend import App, Button, Monitor, Window
from ligui.tools.desktop.connect import Kind, automatic
from ligui.tools.desktop.settings import DesktopSettings, InputPath
from ligui.tools.desktop.toolset import TOOL, DesktopToolset

Aim = float | str | Element | Locator | tuple[int, int] | None
"""A ref, an element, a `Locator`, a point, or x with y to follow."""
Where = str | Window | None
"""A window, or part of its title."""
PathLike = str | os.PathLike[str]


class InWindow(TypedDict, total=False):
    title: str
    hwnd: int
    app: str
    target: Locator
    settle: bool


class OnTarget(InWindow, total=False):
    ref: str
    role: str
    name: str
    near: str


def desktop_toolset(choice: str = "auto", **settings: Any) -> DesktopToolset:
    """Starts nothing. `settings` go over those in `ligui.yml`."""
    if choice not in ("auto", "screen", "virtual"):
        raise UsageError(f'The desktop cannot be {choice!r}. Choose "auto", "screen" or "virtual", or pass a Desktop.')
    saved = read_setting("desktop", DesktopSettings())
    try:
        merged = DesktopSettings(**(saved.model_dump() | _given(settings)))
    except ValidationError as error:
        raise UsageError(f"Wrong desktop settings: {explain(error)}.") from None
    return DesktopToolset(automatic() if choice == "auto" else cast(Kind, choice), merged)


class Desktop(Closing):
    """This screen. Calls need no approval, use screen pixels, `wait` for a named target, and raise on failure."""

    def __init__(
        self,
        *,
        input: InputPath | None = None,
        observer: Literal["windows-mcp"] | None = None,
        wait: float = TARGET_WAIT,
        **settings: Any,
    ) -> None:
        self._open(desktop_toolset("screen", input=input, observer=observer, **settings), wait)

    @classmethod
    def virtual(cls, size: tuple[int, int] | None = None, *, wait: float = TARGET_WAIT, **settings: Any) -> Self:
        """A private desktop, which ends with all its apps when this is closed."""
        desktop = cls.__new__(cls)
        desktop._open(desktop_toolset("virtual", virtual_size=size, **settings), wait)
        return desktop

    def __repr__(self) -> str:
        return f"<Desktop: {self.toolset.kind}{'' if self.toolset.scene else ', closed'}>"

    def close(self) -> None:
        block(self.toolset.close())

    @property
    def environment(self) -> dict[str, str]:
        """The variables with which a program of your own would appear on this desktop."""
        return dict(getattr(block(self.toolset.desk()).backend, "environment", {}))

    def status(self) -> dict[str, Any]:
        return cast(dict[str, Any], self._do("status"))

    def display(self) -> list[Monitor]:
        return cast(list[Monitor], self._do("display"))

    def cursor(self) -> Point:
        return cast(Point, self._do("cursor"))

    def windows(self) -> list[Window]:
        """Front to back."""
        return cast(list[Window], self._do("windows"))

    def active(self) -> Window | None:
        return cast(Window | None, self._do("active"))

    def apps(self) -> list[App]:
        return cast(list[App], self._do("apps"))

    def screenshot(
        self,
        window: Where = None,
        *,
        region: Sequence[int] | None = None,
        edge: int | None = None,
        **fields: Unpack[InWindow],
    ) -> Screenshot:
        """The screen, a window even if covered, or [left, top, right, bottom]. `edge` caps the longer side."""
        return cast(Screenshot, self._do("screenshot", _window(window), fields, region=region, edge=edge))

    def snapshot(self, window: Where = None, **fields: Unpack[InWindow]) -> Snapshot:
        return cast(Snapshot, self._do("snapshot", _window(window), fields))

    def wait(self, duration: float = 1.0) -> None:
        self._do("wait", duration=duration)

    def wait_for(
        self, text: str | None = None, *, gone: bool = False, timeout: float | None = None, **fields: Unpack[OnTarget]
    ) -> Element | Window | None:
        """Until a text, an element or a window shows, or is `gone`."""
        return cast(Element | Window | None, self._do("wait_for", fields, text=text, gone=gone, timeout=timeout))

    def focus(self, window: Where = None, **fields: Unpack[InWindow]) -> Window:
        return cast(Window, self._do("focus", _window(window), fields))

    def launch(
        self,
        target: PathLike,
        args: Sequence[PathLike] | str = (),
        *,
        env: Mapping[str, str] | None = None,
        cwd: PathLike | None = None,
        timeout: float | None = None,
    ) -> Window | None:
        """Start a program, document or address, and return its window. None if it shows none within `timeout`."""
        words = args if isinstance(args, str) else [str(word) for word in args]
        given = {"target": str(target), "args": words, "env": env and dict(env), "cwd": cwd and str(cwd)}
        return cast(Window | None, self._do("launch", given, timeout=timeout))

    def window(
        self,
        change: Literal["move", "resize", "minimize", "maximize", "restore", "close"],
        window: Where = None,
        *,
        x: int | None = None,
        y: int | None = None,
        width: int | None = None,
        height: int | None = None,
        **fields: Unpack[InWindow],
    ) -> Window | None:
        box = {"x": x, "y": y, "width": width, "height": height}
        return cast(Window | None, self._do("window", _window(window), fields, box, change=change))

    def click(
        self,
        x: Aim = None,
        y: float | None = None,
        button: Button | None = None,
        count: int | None = None,
        *,
        key: str | None = None,
        duration: float | None = None,
        **fields: Unpack[OnTarget],
    ) -> Point:
        """`key` is held meanwhile. Like every pointer action, it returns where the pointer really is."""
        return self._point("click", _aim(x, y), fields, button=button, count=count, key=key, duration=duration)

    def move(
        self, x: Aim = None, y: float | None = None, *, duration: float | None = None, **fields: Unpack[OnTarget]
    ) -> Point:
        return self._point("move", _aim(x, y), fields, duration=duration)

    def rawmove(self, dx: int = 0, dy: int = 0, *, duration: float | None = None, settle: bool = True) -> Point:
        return self._point("rawmove", dx=dx, dy=dy, duration=duration, settle=settle)

    def down(
        self,
        button: Button = "left",
        x: Aim = None,
        y: float | None = None,
        *,
        duration: float | None = None,
        **fields: Unpack[OnTarget],
    ) -> Point:
        return self._point("down", _aim(x, y), fields, button=button, duration=duration)

    def up(self, button: Button = "left", x: Aim = None, y: float | None = None, **fields: Unpack[OnTarget]) -> Point:
        return self._point("up", _aim(x, y), fields, button=button)

    def scroll(
        self,
        amount: int | None = None,
        x: Aim = None,
        y: float | None = None,
        *,
        direction: Literal["up", "down", "left", "right"] | None = None,
        key: str | None = None,
        **fields: Unpack[OnTarget],
    ) -> Point:
        """`amount` is in notches, and positive is up."""
        return self._point("scroll", _aim(x, y), fields, amount=amount, direction=direction, key=key)

    def drag(
        self,
        x: Aim = None,
        y: float | None = None,
        to_x: float | None = None,
        to_y: float | None = None,
        *,
        to: Aim = None,
        to_ref: str | None = None,
        button: Button | None = None,
        key: str | None = None,
        duration: float | None = None,
        **fields: Unpack[OnTarget],
    ) -> Point:
        """`drag(x, y, to_x, to_y)`, or from any target `to=` any other."""
        end = _aim(to_ref or to or to_x, to_y)
        end = {"to" if name == "target" else f"to_{name}": value for name, value in end.items()}
        return self._point("drag", _aim(x, y), end, fields, button=button, key=key, duration=duration)

    def key(
        self, key: str, count: int | None = None, *, duration: float | None = None, **fields: Unpack[InWindow]
    ) -> None:
        self._do("key", fields, key=key, count=count, duration=duration)

    def keydown(self, key: str, *, duration: float | None = None, **fields: Unpack[InWindow]) -> None:
        self._do("keydown", fields, key=key, duration=duration)

    def keyup(self, key: str, *, settle: bool = True) -> None:
        self._do("keyup", key=key, settle=settle)

    def releaseall(self) -> None:
        self._do("releaseall")

    def type(
        self,
        text: str,
        x: Aim = None,
        y: float | None = None,
        *,
        mode: Literal["auto", "keys", "unicode", "scan"] | None = None,
        **fields: Unpack[OnTarget],
    ) -> str:
        """Says where the text went and whether it was read back. Raises if the field then holds something else."""
        return cast(str, self._do("type", _aim(x, y), fields, text=text, mode=mode))

    def set_value(
        self, element: Aim = None, value: str | float | bool | None = None, **fields: Unpack[OnTarget]
    ) -> None:
        """`set_value(element, "Ada")`, or `set_value("Ada", role="textbox", name="Customer")`."""
        if value is None:
            element, value = None, cast(str | None, element)
        self._do("set_value", _aim(element), fields, value=None if value is None else str(value))

    def invoke(self, element: Aim = None, verb: str | None = None, **fields: Unpack[OnTarget]) -> None:
        self._do("invoke", _aim(element), fields, verb=verb)

    def clipboard(self, text: str | None = None) -> str | None:
        """Reads it, or with `text` writes it."""
        return cast(str | None, self._do("clipboard", text=text))

    def sequence(self, steps: Sequence[Mapping[str, Any]], **fields: Unpack[InWindow]) -> None:
        """Timed inputs, such as `[{"action": "keydown", "key": "w"}, {"action": "wait", "duration": 1}]`."""
        self._do("sequence", fields, steps=[dict(step) for step in steps])

    def _open(self, toolset: DesktopToolset, wait: float) -> None:
        self.toolset = toolset
        self._dispatcher = Dispatcher([toolset], Caller(wait=wait))
        block(toolset.open())

    def _point(self, action: str, *parts: Mapping[str, object], **fields: object) -> Point:
        return cast(Point, self._do(action, *parts, **fields))

    def _do(self, action: str, *parts: Mapping[str, object], **fields: object) -> object:
        arguments = {name: value for part in (*parts, fields) for name, value in _given(part).items()}
        with discreet(self.toolset, action):
            return block(self._call({"action": action, **arguments}))

    async def _call(self, arguments: dict[str, object]) -> object:
        caller = self._dispatcher.caller
        if caller.control.stopped or caller.control.paused:
            caller.start_run()  # A stop or a takeover ends one call. There is no run to resume.
        return (await self._dispatcher.call(TOOL, arguments)).value


def _given(fields: Mapping[str, object]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _aim(aim: Aim, y: float | None = None) -> dict[str, object]:
    match aim:
        case Element():
            return {"ref": aim.ref}
        case str():
            return {"ref": aim}
        case Locator():
            return {"target": aim}
        case (left, top):
            return {"x": left, "y": top}
    return {"x": aim, "y": y}


def _window(window: Where) -> dict[str, object]:
    return {"hwnd": window.id} if isinstance(window, Window) else {"title": window}
