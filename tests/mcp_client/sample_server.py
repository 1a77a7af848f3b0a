"""An MCP server with awkward tools. With the argument `http` it listens on a free port and prints it."""

import asyncio
import io
import os
import socket
import sys

import PIL.Image
import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Image

server = MCPServer("sample", instructions="Ask for the pid first.")


@server.tool()
def pid() -> int:
    return os.getpid()


@server.tool(name="read.variable")
def variable(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool()
def header(name: str, context: Context) -> str:
    return context.request_context.request.headers[name]


@server.tool()
def picture() -> Image:
    encoded = io.BytesIO()
    PIL.Image.new("RGB", (2560, 100), "red").save(encoded, "PNG")
    return Image(data=encoded.getvalue(), format="png")


@server.tool()
def die() -> None:
    os._exit(1)


@server.tool()
async def hang() -> None:
    await asyncio.Event().wait()


if sys.argv[1:] == ["http"]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
else:
    server.run()
