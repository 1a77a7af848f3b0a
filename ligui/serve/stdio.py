"""Standard input and output for the server, with fewer hops between threads than the SDK's own."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator

_FITS_A_PIPE = 4_000


class Stdio:
    """Takes both for the protocol alone, so that no library or child program can read or write there."""

    def __init__(self) -> None:
        sys.stdout.flush()
        self._input = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
        self._output = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self._lines: asyncio.Queue[str] = asyncio.Queue()

    async def __aiter__(self) -> AsyncIterator[str]:
        threading.Thread(target=self._read, args=[asyncio.get_running_loop()], daemon=True).start()
        while line := await self._lines.get():
            yield line

    async def write(self, text: str) -> None:
        if len(text) < _FITS_A_PIPE:
            self._send(text)
        else:
            await asyncio.to_thread(self._send, text)

    async def flush(self) -> None:
        """`write` has done it."""

    def _send(self, text: str) -> None:
        self._output.write(text)
        self._output.flush()

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        try:
            for line in self._input:
                loop.call_soon_threadsafe(self._lines.put_nowait, line)
        finally:
            loop.call_soon_threadsafe(self._lines.put_nowait, "")
