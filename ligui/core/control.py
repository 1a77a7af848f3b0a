"""The person's hand on a run: stop, pause, take over, steer, answer."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

from ligui.core.approval import Decision
from ligui.core.errors import Halted
from ligui.core.events import Events, Paused, Resumed

T = TypeVar("T")


class Control:
    """Used on the loop thread only; other threads go through `runtime.soon`."""

    def __init__(self, events: Events) -> None:
        self._events = events
        self._running = asyncio.Event()
        self._running.set()
        self._guarded: dict[asyncio.Future[Any], bool] = {}
        self._halt_reason = ""
        self._steering: list[str] = []
        self._pending: dict[str, asyncio.Future[Decision]] = {}
        self.stopped = False

    @property
    def paused(self) -> bool:
        return not self._running.is_set()

    def stop(self, reason: str = "Stopped by the person.") -> None:
        if not self.stopped:
            self.stopped = True
            self._running.set()
            self._halt(reason, only_input=False)

    def pause(self, reason: str = "Paused by the person.") -> None:
        """Hold the run before its next step."""
        if not self.paused and not self.stopped:
            self._running.clear()
            self._events.emit(Paused(reason))

    def take_over(self, reason: str) -> None:
        """Cut off the input that is being sent, and pause."""
        if not self.stopped:
            self.pause(reason)
            self._halt(reason, only_input=True)

    def resume(self) -> None:
        if self.paused:
            self._running.set()
            self._events.emit(Resumed())

    def steer(self, text: str) -> None:
        self._steering.append(text)

    def take_steering(self) -> list[str]:
        messages, self._steering = self._steering, []
        return messages

    def answer(self, proposal_id: str, decision: Decision) -> None:
        """Decide a waiting proposal from outside its approver, as a hotkey does."""
        waiting = self._pending.get(proposal_id)
        if waiting and not waiting.done():
            waiting.set_result(decision)

    async def answered(self, proposal_id: str) -> Decision:
        self._pending[proposal_id] = asyncio.get_running_loop().create_future()
        try:
            return await self._pending[proposal_id]
        finally:
            del self._pending[proposal_id]

    async def proceed(self) -> bool:
        """Wait out a pause, and say whether there was one. Raises `Halted` after a stop."""
        was_paused = self.paused
        await self._running.wait()
        if self.stopped:
            raise Halted(self._halt_reason)
        return was_paused

    async def guard(self, work: Awaitable[T], *, is_input: bool = False) -> T:
        """Await `work`. A stop cancels it and raises `Halted`; so does a takeover, if it is input."""
        task = asyncio.ensure_future(work)
        self._guarded[task] = is_input
        if self.stopped:
            task.cancel()
        try:
            return await task
        except asyncio.CancelledError:
            waiter = asyncio.current_task()
            if waiter and waiter.cancelling():
                raise
            raise Halted(self._halt_reason) from None
        finally:
            del self._guarded[task]

    def _halt(self, reason: str, *, only_input: bool) -> None:
        self._halt_reason = reason
        for task, is_input in self._guarded.items():
            if is_input or not only_input:
                task.cancel()
