"""JSON lines on standard input and output, with `bundle/bridge.js` at the other end.

From dsh:  {id, method, params}   {cancel: id}   {answer: ask, outcome}
To dsh:    {id, result}   {id, error}   {id, ask, reason}   {id, withdraw}
"""

import asyncio
import json
import traceback
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from ligui.core.errors import LiguiError
from ligui.core.secrets import Secrets
from ligui.dsh.host import Host
from ligui.dsh.messages import Brief, Model, Position, ToolCall
from ligui.export.manifest import read_manifest
from ligui.serve.stdio import Stdio


async def serve(folder: Path) -> None:
    """Until dsh closes our standard input."""
    stdio = Stdio()  # Before the user's modules are imported, since one may print.
    host = Host(read_manifest(folder))
    try:
        await _Bridge(host, stdio).run()
    finally:
        await host.close()


class _Bridge:
    def __init__(self, host: Host, stdio: Stdio) -> None:
        self._host = host
        self._stdio = stdio
        self._writing = asyncio.Lock()
        self._working: dict[int, asyncio.Task[None]] = {}
        self._cards: dict[str, asyncio.Future[str]] = {}

    async def run(self) -> None:
        await self._stdio.write("ready\n")
        try:
            async for line in self._stdio:
                self._receive(json.loads(line))
                await asyncio.sleep(0)  # A task must have started before its cancellation is read.
        finally:
            for task in self._working.values():
                task.cancel()
            await asyncio.gather(*self._working.values(), return_exceptions=True)

    def _receive(self, message: dict[str, Any]) -> None:
        match message:
            case {"id": number, "method": method}:
                self._working[number] = asyncio.create_task(self._answer(number, method, message.get("params")))
            case {"cancel": number} if number in self._working:
                self._working[number].cancel()
            case {"answer": card, "outcome": outcome} if card in self._cards and not self._cards[card].done():
                self._cards[card].set_result(outcome)

    async def _answer(self, number: int, method: str, params: Any) -> None:
        try:
            reply = {"result": await self._perform(number, method, params)}
        except asyncio.CancelledError:
            reply = {"error": "Interrupted."}
        except Exception as error:
            if not isinstance(error, LiguiError):
                traceback.print_exc()
            reply = {"error": Secrets().redact(str(error))}
        del self._working[number]
        await self._send({"id": number, **reply})

    async def _perform(self, number: int, method: str, params: Any) -> object:
        match method:
            case "call":
                return await self._host.call(ToolCall(**params), partial(self._ask, number))
            case "persona":
                return self._host.persona(Model(**params))
            case "brief":
                return await self._host.brief(Brief(**params))
            case "end":
                await self._host.end(Position(**params))
                return None
            case "redact":
                return self._host.redact(params)
            case "describe":
                return await self._host.describe()
        raise LiguiError(f'This ligui cannot "{method}". Export the bundle again with this version.')

    async def _ask(self, number: int, reason: str) -> str:
        card = uuid4().hex
        self._cards[card] = asyncio.get_running_loop().create_future()
        try:
            await self._send({"id": number, "ask": card, "reason": reason})
            return await self._cards[card]
        except asyncio.CancelledError:  # Answered by a hotkey, timed out, or stopped.
            await self._send({"id": number, "withdraw": card})
            raise
        finally:
            del self._cards[card]

    async def _send(self, message: dict[str, Any]) -> None:
        # Shielded, so that a cancellation never lets two lines mix.
        await asyncio.shield(self._write(f"{json.dumps(message)}\n"))

    async def _write(self, line: str) -> None:
        async with self._writing:
            await self._stdio.write(line)
