"""Workers that start together stay in step: all want the processor at once, and then all wait for the server."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_WIDEST_GAP = 0.5


class Pace:
    """Spreads the starts of rows over the time of the quickest row, which no batch can outrun anyway."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._quickest: float | None = None
        self._last_start = 0.0

    @asynccontextmanager
    async def row(self) -> AsyncIterator[None]:
        gap = min((self._quickest or 0) / self._workers, _WIDEST_GAP)
        self._last_start = start = max(time.monotonic(), self._last_start + gap)
        await asyncio.sleep(start - time.monotonic())
        yield
        spent = time.monotonic() - start
        self._quickest = min(spent, self._quickest or spent)
