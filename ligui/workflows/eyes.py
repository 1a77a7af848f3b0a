"""How a replay looks at its surfaces, and waits for what it expects."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from ligui.core.caller import Caller
from ligui.core.elements import Place
from ligui.core.errors import TargetError
from ligui.core.screenshot import Screenshot
from ligui.core.tool import Action, Arguments, Effect, Fill, Result, Tool, Toolset
from ligui.surface.protocol import Snapshot
from ligui.surface.toolset import SurfaceToolset

T = TypeVar("T")

_FIRST_POLL, _SLOWEST_POLL = 0.005, 0.1


class _Summary(Arguments):
    summary: str


class Eyes(Toolset):
    """Its tools put a replay's own steps on the record beside the actions."""

    def __init__(self, surfaces: Mapping[str, SurfaceToolset], caller: Caller) -> None:
        super().__init__([Tool(name, "", _Summary, self._prepare, True) for name in ("check", "read", "ask", "halt")])
        self.next_look: Callable[[], Awaitable[Result]] | None = None
        self._surfaces, self._caller = surfaces, caller
        # For a caller that cannot see, a window with no tree is read by OCR.
        self._reader = Caller(kind="workflow", sees=False).join(caller)

    async def snapshot(self, surface: str, window: Place | None = None, *, everything: bool = False) -> Snapshot:
        """Of `window` for as long as that is open, and else of what is in front."""
        scene = await self._surfaces[surface].open()
        within = window if window and await scene.frame_of(window) else None
        return await scene.snapshot(self._reader, within, everything=everything)

    async def picture(self, surface: str) -> Screenshot | None:
        scene = self._surfaces[surface].scene
        return await scene.picture(self._caller) if scene else None

    async def until(self, surface: str, judge: Callable[[Snapshot], T], **how: Any) -> T:
        """`judge` raises `TargetError` for "not yet". The last such error comes through when time is up."""
        deadline, pause = time.monotonic() + self._caller.wait, _FIRST_POLL
        while True:
            is_late = time.monotonic() >= deadline
            try:
                return judge(await self._caller.control.guard(self.snapshot(surface, **how)))
            except TargetError:
                if is_late:
                    raise
            await self._caller.control.guard(asyncio.sleep(pause))
            pause = min(pause * 1.5, _SLOWEST_POLL)

    async def _prepare(self, arguments: Any, caller: Caller) -> Action:
        look = self.next_look
        assert look

        async def send(_: Fill) -> Result:
            return await look()

        return Action(summary=arguments.summary, effect=Effect.LOOK, send=send)
