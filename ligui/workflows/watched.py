"""A toolset with a say between a call's preparation and its sending."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ligui.core.caller import Caller
from ligui.core.tool import Action, Fill, Result, Tool, Toolset

Hook = Callable[[Action], Awaitable[None]]


class Watched(Toolset):
    """`prepared` may refuse an action before anyone is asked. `sending` runs after the approval."""

    def __init__(self, inner: Toolset, prepared: Hook, sending: Hook | None = None) -> None:
        super().__init__([replace(tool, prepare=partial(self._prepare, tool)) for tool in inner.tools])
        self._inner, self._prepared, self._sending = inner, prepared, sending

    async def begin(self, caller: Caller) -> None:
        await self._inner.begin(caller)

    async def release(self) -> None:
        await self._inner.release()

    async def end(self, caller: Caller) -> None:
        await self._inner.end(caller)

    async def _prepare(self, tool: Tool, arguments: Any, caller: Caller) -> Action:
        action = await tool.prepare(arguments, caller)
        await self._prepared(action)
        send = action.send

        async def announce_and_send(fill: Fill) -> Result:
            if self._sending:
                await self._sending(action)
            return await send(fill)

        action.send = announce_and_send
        return action
