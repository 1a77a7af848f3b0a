"""Input, through the native helper."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ligui.core.elements import Place, quote
from ligui.core.errors import Delivery, SetupError, ToolError
from ligui.core.geometry import Point
from ligui.tools.desktop.backend import Button, TypingMode
from ligui.tools.desktop.keys import NAMED
from ligui.tools.desktop.settings import InputPath
from ligui.tools.desktop.windows.native import EXE, check, ffi, handle, helper, reason_for, text_of, user32
from ligui.tools.desktop.windows.worker import Worker

_Key = tuple[int, int]
"""A scan code and a virtual key."""


def _constant(name: str) -> int:
    return int(getattr(helper(), f"LIGUI_{name.upper()}"))


@contextmanager
def _halting() -> Iterator[Any]:
    """A flag that ends the helper's call when its caller is cancelled."""
    halt = ffi.new("int *")
    try:
        yield halt
    finally:
        halt[0] = 1


def route_of(native_input: Any) -> dict[str, Any]:
    status = helper().ligui_status_of(native_input)
    route = {
        "backend": "interception" if status.driver_loaded else "sendinput",
        "driverLoaded": bool(status.driver_loaded),
        "why": ffi.string(status.why).decode(),
        "dll": text_of(status.dll) or None,
    }
    return route | ({"keyboard": status.keyboard, "mouse": status.mouse} if status.driver_loaded else {})


class Sender:
    """One thread sends everything, so a release always follows the press that it undoes."""

    def __init__(self, path: InputPath) -> None:
        self._helper = helper()
        self._input = self._helper.ligui_open(_constant(path))
        if not self._input:
            raise SetupError("Windows gave ligui no shared memory for its record of held keys.")
        if path == "interception" and not (route := self.route())["driverLoaded"]:
            self._helper.ligui_close(self._input)
            raise SetupError(f'input="interception" cannot be had: {route["why"]}. Mend that, or use input="auto".')
        self._worker = Worker("input")
        self._keys: dict[str, list[_Key]] = {}
        self._buttons: set[Button] = set()

    def route(self) -> dict[str, Any]:
        return route_of(self._input)

    async def guard(self) -> None:
        if not await self._worker.run(self._helper.ligui_guard, self._input, str(EXE)):
            raise SetupError(f"{EXE} did not start, so nothing would release held keys after a crash. Is it blocked?")

    async def move(self, point: Point) -> None:
        check(await self._worker.run(self._helper.ligui_move, self._input, *point), f"No move to {tuple(point)}")

    async def move_by(self, dx: int, dy: int) -> None:
        check(await self._worker.run(self._helper.ligui_move_by, self._input, dx, dy))

    async def scroll(self, right: int, up: int) -> None:
        check(await self._worker.run(self._helper.ligui_scroll, self._input, right, up))

    async def button(self, button: Button, *, down: bool) -> None:
        await self._worker.run(self._button, button, down)

    async def key(self, key: str, *, down: bool) -> None:
        await self._worker.run(self._press if down else self._release, key)

    async def type(self, text: str, place: Place, mode: TypingMode) -> None:
        with _halting() as halt:
            await self._worker.run(self._type, text, place, mode, halt)

    async def outwait_stray_modifiers(self) -> None:
        with _halting() as halt:
            check(await self._worker.run(self._helper.ligui_outwait_stray_modifiers, self._input, halt))

    async def release_strays(self) -> None:
        check(await self._worker.run(self._helper.ligui_release_strays, self._input), "Something is still down")

    async def close(self) -> None:
        await self._worker.run(self._close)
        self._worker.close()

    def _close(self) -> None:
        self._helper.ligui_release(self._input)
        self._helper.ligui_close(self._input)
        self._input = None  # cffi refuses None, where a freed pointer would crash.

    def _button(self, button: Button, down: bool) -> None:
        # A stray release of the right button would open a menu.
        if down or button in self._buttons:
            check(self._helper.ligui_click(self._input, _constant(button), down))
            (self._buttons.add if down else self._buttons.discard)(button)

    def _press(self, name: str) -> None:
        keys = self._keys.get(name) or self._keys_for(name)
        if not keys:
            if self._keys:
                raise ToolError(f"Not sent: the window's keyboard layout has no key for {quote(name)}.")
            self._type(name, Place(), "unicode", ffi.new("int *"))
        for key in keys:
            if key == keys[-1] or not self._helper.ligui_holds(self._input, key):
                check(self._helper.ligui_press(self._input, key, True))
            self._keys[name] = keys

    def _release(self, name: str) -> None:
        needed = {key for other, keys in self._keys.items() if other != name for key in keys}
        for key in reversed(self._keys.get(name, [])):
            if key not in needed and self._helper.ligui_holds(self._input, key):
                check(self._helper.ligui_press(self._input, key, False), f"{name} is still down")
        self._keys.pop(name, None)

    def _keys_for(self, name: str) -> list[_Key]:
        if name in NAMED:
            return [(NAMED[name].scan, NAMED[name].virtual)]
        keys = ffi.new("ligui_key[4]")
        count = self._helper.ligui_keys_for(name, keys) if ord(name) <= 0xFFFF else 0
        return [(key.scan, key.virtual_key) for key in keys[0:count]]

    def _type(self, text: str, place: Place, mode: TypingMode, halt: Any) -> None:
        window = handle(place.id) if place.id else user32().GetForegroundWindow()
        units, sent = ffi.new("wchar_t[]", text), ffi.new("int *")
        how = _constant(f"type_{mode}")
        if result := self._helper.ligui_type(self._input, units, len(units) - 1, window, how, halt, sent):
            count = len(ffi.unpack(units, sent[0]))
            raise ToolError(
                f"{count} of {len(text)} characters went to {str(place) or 'the window'}: {reason_for(result)}.",
                delivery=Delivery.SENT if count else Delivery.NOT_SENT,
            )
