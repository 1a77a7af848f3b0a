"""Waiting for what other programs do."""

import asyncio
import itertools
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from xcffib import xproto

from ligui.tools.desktop.x11.server import Server

_POLL = 0.004
_LOOK_AGAIN = 0.05
_SLEEP_SAMPLES, _SLEEP_SAMPLE_GAP = 3, 0.008
_REST_SAMPLES, _REST_SAMPLE_GAP = 1, 0.002
GRACE = 0.1


async def until(condition: Callable[[], object], timeout: float, poll: float = _POLL) -> bool:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(poll)
    return True


class Pings:
    """Tells when a window's program has read all the input that was sent to it."""

    def __init__(self, server: Server, pid_of: Callable[[int], int | None]) -> None:
        self._server = server
        self._pid_of = pid_of
        self._numbers = itertools.count(1)
        self._awaited: dict[int, asyncio.Event] = {}
        server.listen(xproto.ClientMessageEvent, self._hear)

    def send(self, window: int) -> int | None:
        """The ping's number, or None for a program that does not answer pings."""
        ping = self._server.atom("_NET_WM_PING")
        if ping not in self._server.numbers(window, "WM_PROTOCOLS"):
            return None
        number = next(self._numbers)
        self._awaited[number] = asyncio.Event()
        self._server.tell(window, "WM_PROTOCOLS", ping, number, window, directly=True)
        self._server.flush()
        return number

    async def answer(self, window: int, number: int | None, timeout: float, grace: float = GRACE) -> bool:
        """False if time ran out. A program that takes no pings and never rests, such as a game, is given `grace`."""
        try:
            async with asyncio.timeout(timeout):
                await (self._asleep(window, grace) if number is None else self._pong(window, number))
        except TimeoutError:
            return False
        finally:
            self._awaited.pop(number or 0, None)
        return True

    async def caught_up(self, window: int, timeout: float) -> bool:
        return await self.answer(window, self.send(window), timeout)

    async def rested(self, window: int) -> None:
        """A program may answer a ping and only then do what a key asked for, as LibreOffice moves to the next cell."""
        await self._asleep(window, GRACE, _REST_SAMPLES, _REST_SAMPLE_GAP)

    def _hear(self, event: Any) -> None:
        protocol, number = event.data.data32[:2]
        if protocol == self._server.atom("_NET_WM_PING") and number in self._awaited:
            self._awaited[number].set()

    async def _pong(self, window: int, number: int) -> None:
        answered = self._awaited[number]
        while not answered.is_set() and self._server.numbers(window, "WM_STATE"):
            with suppress(TimeoutError):
                await asyncio.wait_for(answered.wait(), _LOOK_AGAIN)

    async def _asleep(
        self, window: int, grace: float, samples: int = _SLEEP_SAMPLES, gap: float = _SLEEP_SAMPLE_GAP
    ) -> None:
        """A program with unread events would be running, so one that stays asleep has none."""
        pid, still, before = self._pid_of(window), 0, None
        while still < samples and grace > 0:
            self._server.sync()
            await asyncio.sleep(gap)
            state, naps = _state(pid)
            still = still + 1 if state in "SZ" and naps == before else 0
            grace -= 0 if state in "Tt" else gap
            before = naps


def _state(pid: int | None) -> tuple[str, str]:
    """The process's state letter, and how often it has gone to sleep. One that we cannot see counts as asleep."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text("utf-8", "replace").splitlines()
    except OSError:
        return "S", ""
    status = dict(line.partition(":\t")[::2] for line in lines)
    return status["State"][0], status.get("voluntary_ctxt_switches", "")
