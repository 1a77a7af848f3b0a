"""What the browser is busy with, so that an action can wait for what it caused and for nothing else."""

import asyncio
import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass


@dataclass
class _Work:
    began: float
    deadline: float
    label: str
    cosmetic: bool


class Activity:
    """Times are the wall clock's, which pages share."""

    def __init__(self) -> None:
        self._open: dict[Hashable, _Work] = {}
        self._endless: set[str] = set()
        self._arrived: set[str] = set()
        self._stirred = asyncio.Event()

    def new_action(self) -> None:
        self._arrived.clear()

    def expect(self, event: str, patience: float) -> None:
        """Word of a popup or a download comes by several ways, and may come after the thing itself."""
        if event not in self._arrived:
            self.begin(event, patience)

    def arrive(self, *events: str) -> None:
        self._arrived.update(events)
        for event in events:
            self.end(event)

    def has_arrived(self, event: str) -> bool:
        return event in self._arrived

    def begin(self, key: Hashable, patience: float, label: str = "", *, cosmetic: bool = False) -> None:
        """`cosmetic` work matters only to someone who looks at the picture."""
        if label not in self._endless:
            self._open[key] = _Work(time.time(), time.time() + patience, label, cosmetic)
            self.stir()

    def hurry(self, key: Hashable, patience: float) -> None:
        if work := self._open.get(key):
            work.deadline = min(work.deadline, time.time() + patience)
            self.stir()

    def end(self, key: Hashable) -> None:
        if self._open.pop(key, None):
            self.stir()

    def stir(self) -> None:
        self._stirred.set()
        self._stirred = asyncio.Event()

    def awaited(self, since: float, *, painted: bool) -> float:
        """Seconds until the first of the work that began after `since` is given up; 0 if there is none."""
        now = time.time()
        caused = (work for work in self._open.values() if work.began >= since and (painted or not work.cosmetic))
        return min((work.deadline - now for work in caused if work.deadline > now), default=0)

    def give_up(self, since: float) -> list[str]:
        """Labels of overdue work. A long poll outlasts any patience, so it is waited for only once."""
        overdue = [self._open.pop(key) for key, work in list(self._open.items()) if work.deadline <= time.time()]
        labels = [work.label for work in overdue if work.label and work.began >= since]
        self._endless.update(label for label in labels if label.startswith("GET "))
        return labels

    async def next_event(self, timeout: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stirred.wait(), timeout)

    async def rest(self, since: float) -> None:
        while remaining := self.awaited(since, painted=False):
            await self.next_event(remaining)
