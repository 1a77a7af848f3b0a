"""A mounted server's tools, named `mcp__<server>__<tool>`."""

import asyncio
import hashlib
import io
import json
import re
from functools import partial
from typing import Any

from pydantic import RootModel

from ligui.core.caller import Caller
from ligui.core.errors import ToolError, UsageError
from ligui.core.events import Notice
from ligui.core.excerpt import excerpt
from ligui.core.screenshot import Screenshot
from ligui.core.tool import Action, Effect, Fill, Result, Tool, Toolset
from ligui.mcp_client.connection import Connection
from ligui.mcp_client.settings import ServerSettings

_LONGEST_NAME = 64  # The strictest provider's limit.
_MAX_INSTRUCTIONS = 2_000


class _AnyArguments(RootModel[dict[str, Any]]):
    """The server checks its own arguments."""


class McpToolset(Toolset):
    """Its tools are of unknown effect, whatever the server says of them. A policy rule can allow one."""

    def __init__(self, name: str, settings: ServerSettings) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,32}", name):
            raise UsageError(f"An MCP server cannot be named {name!r}. Use up to 32 letters, digits, _ and -.")
        super().__init__()
        self.name = name
        self.settings = settings
        self._connection = Connection(name, settings)

    async def begin(self, caller: Caller) -> None:
        try:
            offered = await caller.control.guard(self._connection.list_tools())
        except ToolError as error:
            offered = []
            caller.events.emit(Notice(f"Going on without its tools. {error}"))
        self.tools = [
            Tool(
                self._mounted_name(tool.name),
                tool.description or tool.name,
                _AnyArguments,
                partial(self._prepare, tool.name),
                given_schema={"type": "object", "properties": {}} | tool.input_schema,
            )
            for tool in offered
        ]

    async def briefing(self, task: str) -> str:
        instructions = self._connection.instructions[:_MAX_INSTRUCTIONS]
        return instructions and f'The MCP server "{self.name}" says of its tools:\n{instructions}'

    async def close(self) -> None:
        await self._connection.close()

    def _mounted_name(self, tool: str) -> str:
        name = f"mcp__{self.name}__{tool}"
        plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
        if plain == name and len(name) <= _LONGEST_NAME:
            return name
        return f"{plain[: _LONGEST_NAME - 9]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"

    async def _prepare(self, tool: str, arguments: _AnyArguments, caller: Caller) -> Action:
        async def send(fill: Fill) -> Result:
            reply = await self._connection.call(tool, arguments.root)
            text = reply.text or ("" if reply.structured is None else json.dumps(reply.structured, ensure_ascii=False))
            if len(reply.images) > 1:
                text += f"\n[The first of {len(reply.images)} images is shown.]"
            picture = await asyncio.to_thread(_picture, reply.images[0], caller.image_edge) if reply.images else None
            value = reply.text if reply.structured is None else reply.structured
            return Result(excerpt(text, caller.secrets), value, picture)

        given = json.dumps(arguments.root, ensure_ascii=False)
        return Action(summary=f"Call {tool} of {self.name} with {given}", effect=Effect.UNKNOWN, send=send)


def _picture(data: bytes, edge: int) -> Screenshot:
    from PIL import Image

    image = Image.open(io.BytesIO(data))
    width = image.width
    if max(image.size) > edge or image.format not in ("PNG", "JPEG"):
        small, encoded = image.convert("RGBA"), io.BytesIO()
        small.thumbnail((edge, edge))
        small.save(encoded, "PNG")
        return Screenshot(encoded.getvalue(), small.size, width / small.width, media_type="image/png", private=True)
    return Screenshot(data, image.size, media_type=Image.MIME[image.format], private=True)
