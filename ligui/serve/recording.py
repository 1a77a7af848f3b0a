"""A client's calls as runs in the journal. A client never says where a job ends, so a rest does."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from ligui.api.session import Session
from ligui.core.caller import Caller
from ligui.core.errors import SetupError
from ligui.core.events import RunFinished, Status
from ligui.views.base import View

REST = 1800.0
LONGEST = 2000
"""Calls in one run. Retention cannot remove a run that is still being written."""


class Recording:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._run: asyncio.Task[object] | None = None
        self._ending: asyncio.Future[str]
        self._rest: asyncio.TimerHandle | None = None
        self._calls = 0

    @asynccontextmanager
    async def call(self, client: str) -> AsyncIterator[None]:
        """Around each call, one at a time."""
        if self._rest:
            self._rest.cancel()
        if self._run and (self._ending.done() or self._calls >= LONGEST):
            await self.close(f"It reached {LONGEST} calls, so the next run goes on from here.")
        if not self._run and not self._caller.control.stopped:
            await self._begin(client)
        self._calls += 1
        try:
            yield
        finally:
            self._rest = asyncio.get_running_loop().call_later(REST, self._end, "The client made no more calls.")

    async def close(self, why: str = "The client closed the session.") -> None:
        self._end(why)
        if run := self._run:
            with suppress(SetupError):  # The journal could not be begun, and each call has said so.
                await asyncio.shield(run)
            self._run = None

    async def _begin(self, client: str) -> None:
        begun, self._ending = asyncio.Future[None](), asyncio.Future[str]()

        async def last() -> RunFinished:
            begun.set_result(None)
            return RunFinished(Status.DONE, await self._caller.control.guard(asyncio.shield(self._ending)))

        session = Session(f"MCP calls from {client}", self._caller, [], View(), goes_on=True)
        self._run, self._calls = asyncio.create_task(session.conduct(last)), 0
        either: list[asyncio.Future[Any]] = [begun, self._run]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)

    def _end(self, why: str) -> None:
        if self._run and not self._ending.done():
            self._ending.set_result(why)
