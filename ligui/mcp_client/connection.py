"""One MCP server: started at the first use, and again after it has died."""

import asyncio
import base64
import os
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TextIO, cast

from ligui.core.errors import Delivery, ToolError
from ligui.core.runtime import close_at_exit, closed
from ligui.mcp_client.settings import ServerSettings, expanded

if TYPE_CHECKING:
    from mcp import Client, types

_LAST_WORDS = 2_000


@dataclass(frozen=True)
class Reply:
    texts: list[str]
    images: list[bytes]
    structured: Any = None

    @property
    def text(self) -> str:
        return "\n".join(self.texts)


class Connection:
    """Every failure is a `ToolError` that says whether the call went out. No call is ever sent twice."""

    def __init__(self, name: str, settings: ServerSettings) -> None:
        self.name = name
        self.instructions = ""
        self._settings = settings
        self._starting = asyncio.Lock()
        self._client: Client | None = None
        self._holder: asyncio.Task[None] | None = None
        self._has_exited: Callable[[], bool] = lambda: False

    async def list_tools(self) -> "list[types.Tool]":
        client = await self._connected()
        tools: list[types.Tool] = []
        cursor = None
        async with self._request("the list of tools"):
            while True:
                page = await client.list_tools(cursor=cursor)
                tools += page.tools
                if not (cursor := page.next_cursor):
                    return tools

    async def call(self, tool: str, arguments: dict[str, Any]) -> Reply:
        client = await self._connected()
        async with self._request(tool):
            result = await client.call_tool(tool, arguments)
        reply = _reply_of(result)
        if result.is_error:
            raise ToolError(reply.text or f"{tool} failed and gave no reason.", delivery=Delivery.UNKNOWN)
        return reply

    async def close(self) -> None:
        closed(self.close)
        holder, self._holder, self._client = self._holder, None, None
        if holder:
            holder.cancel()
            await asyncio.wait([holder])

    @asynccontextmanager
    async def _request(self, what: str) -> AsyncIterator[None]:
        from mcp import MCPError, types

        try:
            async with asyncio.timeout(self._settings.timeout):
                yield
        except Exception as error:
            if not isinstance(error, MCPError | TimeoutError) or getattr(error, "code", 0) == types.CONNECTION_CLOSED:
                await self.close()
            message = f'The MCP server "{self.name}" failed on {what}: {self._reason(error)}.'
            raise ToolError(message, delivery=Delivery.UNKNOWN) from error

    async def _connected(self) -> "Client":
        async with self._starting:
            if self._client and self._holder and not self._holder.done() and not self._has_exited():
                return self._client
            await self.close()
            await asyncio.to_thread(import_module, "mcp")  # Slow enough to stall the loop.
            ready: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
            self._holder = asyncio.create_task(self._hold(ready))
            close_at_exit(self.close)
            self._client = await ready
            self.instructions = self._client.instructions or ""
            return self._client

    async def _hold(self, ready: "asyncio.Future[Client]") -> None:
        """The client must be left in the task that entered it, so one task holds it for its whole life."""
        from mcp import Client

        with tempfile.TemporaryFile() as log:
            problem = "it was closed"
            try:
                transport = self._over_http() if self._settings.url else self._over_stdio(log)
                async with (
                    asyncio.timeout(self._settings.timeout) as deadline,
                    Client(transport, validate_tool_results=False) as client,
                ):
                    deadline.reschedule(None)
                    ready.set_result(client)
                    await asyncio.Event().wait()
            except Exception as error:
                problem = self._reason(error)
            finally:
                if not ready.done():
                    message = f'The MCP server "{self.name}" did not start: {problem}.{_last_words(log)}'
                    ready.set_exception(ToolError(message))

    @asynccontextmanager
    async def _over_stdio(self, log: IO[bytes]) -> AsyncIterator[Any]:
        from mcp import StdioServerParameters, stdio_client

        settings = self._settings
        program = StdioServerParameters(
            command=os.path.expanduser(expanded(settings.command or "")),  # noqa: PTH111  Path would drop "./".
            args=[expanded(argument) for argument in settings.args],
            env={name: expanded(value) for name, value in settings.env.items()},
            cwd=settings.cwd and Path(expanded(settings.cwd)).expanduser(),
        )
        async with stdio_client(program, cast(TextIO, log)) as streams:
            self._has_exited = lambda: not cast(Any, streams[0]).statistics().open_send_streams
            yield streams

    @asynccontextmanager
    async def _over_http(self) -> AsyncIterator[Any]:
        import httpx2
        from mcp.client.streamable_http import streamable_http_client

        headers = {name: expanded(value) for name, value in self._settings.headers.items()}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=httpx2.Timeout(self._settings.timeout, read=None)) as http,
            streamable_http_client(expanded(self._settings.url or ""), http_client=http) as streams,
        ):
            yield streams

    def _reason(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, TimeoutError):
            return f"no answer within {self._settings.timeout:g} s"
        return str(error).rstrip(".") or type(error).__name__


def _last_words(log: IO[bytes]) -> str:
    skipped = log.seek(max(0, log.seek(0, os.SEEK_END) - _LAST_WORDS))
    lines = log.read().decode(errors="replace").strip().splitlines()[1 if skipped else 0 :]
    return "\n".join([" It wrote:", *lines]) if lines else ""


def _reply_of(result: "types.CallToolResult") -> Reply:
    reply = Reply([], [], result.structured_content)
    for part in result.content:
        if part.type == "text":
            reply.texts.append(part.text)
        elif part.type == "image":
            reply.images.append(base64.b64decode(part.data))
        elif part.type == "resource":
            reply.texts.append(getattr(part.resource, "text", f"[a binary resource: {part.resource.uri}]"))
        else:
            reply.texts.append(f"[{part.type}: {getattr(part, 'uri', 'not shown')}]")
    return reply
