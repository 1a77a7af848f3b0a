"""Pressing and moving, with an account of all that is down."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from ligui.core.geometry import Point
from ligui.tools.desktop.backend import Button, DesktopBackend

_DOUBLE_CLICK_TIME = 0.5
_TICK = 0.008


class Hands:
    def __init__(self, backend: DesktopBackend) -> None:
        self._backend = backend
        self.keys: list[str] = []
        self.buttons: list[Button] = []
        self._lifted = False
        self._last_press: tuple[float, Point | None] = (0.0, None)

    @property
    def held(self) -> list[str]:
        return [*self.keys, *(f"{button} button" for button in self.buttons)]

    async def key_down(self, key: str) -> None:
        # Noted first, so that a press cut off halfway is still released.
        if key not in self.keys:
            self.keys.append(key)
            await self._backend.key(key, down=True)

    async def key_up(self, key: str) -> None:
        await self._backend.key(key, down=False)
        self.keys = [held for held in self.keys if held != key]

    async def button_down(self, button: Button) -> None:
        if button not in self.buttons:
            self.buttons.append(button)
            await self._backend.button(button, down=True)
            self._last_press = time.monotonic(), await self._backend.cursor()

    async def is_at_last_press(self) -> bool:
        return self._last_press[1] == await self._backend.cursor()

    async def outwait_double_click(self) -> None:
        """Or the app would count the last press together with the next."""
        await asyncio.sleep(self._last_press[0] + _DOUBLE_CLICK_TIME - time.monotonic())

    async def button_up(self, button: Button) -> None:
        await self._backend.button(button, down=False)
        self.buttons = [held for held in self.buttons if held != button]

    @asynccontextmanager
    async def holding(self, keys: Sequence[str] = (), button: Button | None = None) -> AsyncIterator[None]:
        """Keys that were down before stay down."""
        fresh = [key for key in keys if key not in self.keys]
        async with AsyncExitStack() as releases:
            for key in fresh:
                releases.push_async_callback(self.key_up, key)
                await self.key_down(key)
            if button:
                releases.push_async_callback(self.button_up, button)
                await self.button_down(button)
            yield

    async def glide(self, end: Point, duration: float) -> None:
        start = await self._backend.cursor() if duration else end
        async for done in _progress(duration):
            await self._backend.move(Point(*(round(a + (b - a) * done) for a, b in zip(start, end, strict=True))))

    async def nudge(self, dx: int, dy: int, duration: float) -> None:
        """The parts always add up to the whole distance."""
        sent = Point(0, 0)
        async for done in _progress(duration):
            due = Point(round(dx * done), round(dy * done))
            if due != sent:
                await self._backend.move_by(due.x - sent.x, due.y - sent.y)
                sent = due

    async def lift(self) -> None:
        """Let the held keys up for a while, as they would spoil typed text or repeat into a person's window."""
        self._lifted = True
        for key in self.keys[::-1]:
            await self._backend.key(key, down=False)

    async def lower(self) -> None:
        if self._lifted:
            self._lifted = False
            for key in self.keys:
                await self._backend.key(key, down=True)

    async def release(self) -> None:
        for button in self.buttons:
            await self.button_up(button)
        for key in self.keys[::-1]:
            await self.key_up(key)

    async def release_all(self) -> None:
        """Also what another program may have left down."""
        await self.release()
        await self._backend.release_strays()


async def _progress(duration: float) -> AsyncIterator[float]:
    """Rises with the clock, and ends at exactly 1."""
    started = time.monotonic()
    while duration:
        await asyncio.sleep(min(_TICK, duration))
        if (done := (time.monotonic() - started) / duration) >= 1:
            break
        yield done
    yield 1.0
