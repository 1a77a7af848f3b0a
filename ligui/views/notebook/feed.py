"""Live pictures of a surface. One is in flight at a time, so that a slow page never falls behind."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from ligui.surface.scene import Scene
from ligui.views.notebook.link import Link

_LOOK_EVERY = 0.2
_FIRST_PATIENCE, _LAST_PATIENCE = 2.0, 120.0


class Feed:
    """Follows `source`, whose scene may start late, be replaced or end."""

    def __init__(
        self, link: Link, source: Callable[[], Scene | None], *, name: str = "", edge: int = 1280, rate: float = 30
    ) -> None:
        self._link, self._source = link, source
        self._name, self._edge, self._rate = name, edge, rate
        self._seen = asyncio.Event()
        self._patience = _FIRST_PATIENCE
        self._following: asyncio.Task[None] | None = None

    def start(self) -> None:
        """Begin, or begin again, with the present picture."""
        self.stop()
        self._following = asyncio.create_task(self._follow())

    def stop(self) -> None:
        if self._following:
            self._following.cancel()

    def seen(self) -> None:
        self._seen.set()

    async def _follow(self) -> None:
        while True:
            scene = self._source()
            streaming = asyncio.create_task(self._stream(scene))
            try:
                await asyncio.sleep(_LOOK_EVERY)
                while self._source() is scene and not streaming.done():  # noqa: ASYNC110
                    await asyncio.sleep(_LOOK_EVERY)
            finally:
                streaming.cancel()

    async def _stream(self, scene: Scene | None) -> None:
        if scene is None:
            return
        with suppress(Exception):  # A surface that breaks is reported by the call that next uses it.
            async for frame in scene.frames(self._edge):
                self._seen.clear()
                self._link.send_picture("frame", frame, feed=self._name)
                await asyncio.sleep(1 / self._rate)
                await self._wait_until_seen()

    async def _wait_until_seen(self) -> None:
        """An answer can get lost. But a server hoards what is sent to a closed page, so that gets ever less."""
        try:
            await asyncio.wait_for(self._seen.wait(), self._patience)
            self._patience = _FIRST_PATIENCE
        except TimeoutError:
            self._patience = min(2 * self._patience, _LAST_PATIENCE)
