"""The mouse, through XTEST."""

import time

from xcffib import xproto

from ligui.core.geometry import Point
from ligui.tools.desktop.backend import Button
from ligui.tools.desktop.x11.server import Server
from ligui.tools.desktop.x11.waiting import until
from ligui.tools.desktop.x11.watchdog import BUTTON_DOWN, BUTTON_UP, MOTION, Watchdog

_BUTTONS: dict[Button, int] = {"left": 1, "middle": 2, "right": 3, "back": 8, "forward": 9}
_WHEEL_UP, _WHEEL_DOWN, _WHEEL_LEFT, _WHEEL_RIGHT = 4, 5, 6, 7
_FARTHEST = 32767
_BETWEEN_PRESSES = 0.002  # GTK takes two presses within the server's same millisecond for one.
_DELIVERY_PATIENCE, _DELIVERY_POLL = 2.0, 0.001


class Pointer:
    def __init__(self, server: Server, watchdog: Watchdog) -> None:
        self._server = server
        self._watchdog = watchdog
        self._next_press = 0.0

    def position(self) -> Point:
        at = self._server.core.QueryPointer(self._server.root).reply()
        return Point(at.root_x, at.root_y)

    def move(self, x: int, y: int, *, relative: bool = False) -> None:
        x, y = (max(-_FARTHEST, min(_FARTHEST, value)) for value in (x, y))
        self._server.xtest.FakeInput(MOTION, relative, 0, 0 if relative else self._server.root, x, y, 0)
        self._server.sync()

    async def button(self, button: Button, *, down: bool) -> None:
        code, held = _BUTTONS[button], self._watchdog.changes.buttons
        if down == (code in held):
            return
        if down:
            held.append(code)
            self._watchdog.note()
            time.sleep(max(0, self._next_press - time.monotonic()))
        self._send(BUTTON_DOWN if down else BUTTON_UP, code)
        self._server.sync()
        self._next_press = time.monotonic() + _BETWEEN_PRESSES
        if not down:
            held.remove(code)
            self._watchdog.note()
            # A window manager freezes the pointer until it has seen a press. Keys are not held up, and would overtake.
            await until(lambda: not self._is_down(code), _DELIVERY_PATIENCE, _DELIVERY_POLL)

    def scroll(self, right: int, up: int) -> None:
        sideways = [_WHEEL_RIGHT if right > 0 else _WHEEL_LEFT] * abs(right)
        for notch in sideways + [_WHEEL_UP if up > 0 else _WHEEL_DOWN] * abs(up):
            self._send(BUTTON_DOWN, notch)
            self._send(BUTTON_UP, notch)
        self._server.sync()

    def release_strays(self) -> None:
        for code in filter(self._is_down, _BUTTONS.values()):
            self._send(BUTTON_UP, code)
        self._server.sync()

    def _is_down(self, code: int) -> bool:
        """As programs have been told so far. X does not say it of the side buttons."""
        mask = self._server.core.QueryPointer(self._server.root).reply().mask
        return code < _WHEEL_UP and bool(mask & xproto.KeyButMask.Button1 << code - 1)

    def _send(self, event: int, button: int) -> None:
        self._server.xtest.FakeInput(event, button, 0, 0, 0, 0, 0)
