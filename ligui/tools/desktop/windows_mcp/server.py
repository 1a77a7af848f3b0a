"""Starting Windows-MCP, and getting past its takeover gate by waiting."""

import asyncio
import json
import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ligui.core.errors import SetupError, ToolError
from ligui.mcp_client.connection import Connection, Reply
from ligui.mcp_client.settings import ServerSettings

INSTALL = "uv tool install windows-mcp"
LOOKING_TOOLS = ("Snapshot", "Screenshot", "Wait", "WaitFor", "DisplayInventory", "ControlStatus")
PATIENCE = 15.0
"""Its gate stays shut for 10 s after the person's last key, such as the one that ran a notebook cell."""

_PERSON_CODES = {"USER_CONTROL", "TAKEOVER_PENDING", "PHYSICAL_INPUT_HELD", "CONTROL_PREEMPTED"}
_RETRY_EVERY = 0.25
_LONGEST_CALL = 150.0  # Its own waits last up to 120 s.


class PersonInControl(ToolError):
    """Windows-MCP will not look while the person uses the mouse or keyboard."""


def find_program() -> str | None:
    return shutil.which("windows-mcp") or shutil.which("windows-mcp", path=Path.home() / ".local" / "bin")


def settings_for(tools: Sequence[str], command: str | Sequence[str] | None = None) -> ServerSettings:
    """Only `tools` are enabled. Its telemetry is off."""
    if not (command := command or find_program()):
        raise SetupError(f"Windows-MCP is not installed. On Windows, run: {INSTALL}")
    program, *first = [command] if isinstance(command, str) else map(str, command)
    own = {name: value for name, value in os.environ.items() if name.startswith("WINDOWS_MCP_") and "TOOLS" not in name}
    # Walking VS Code's tree can hang the editor, and a notebook in it.
    environment = {"WINDOWS_MCP_EXCLUDE_PROCESSES": "Code.exe", **own, "ANONYMIZED_TELEMETRY": "false"}
    arguments = [*first, "serve", "--transport", "stdio", "--tools", ",".join(tools)]
    return ServerSettings(command=program, args=arguments, env=environment, headers={}, timeout=_LONGEST_CALL)


async def look(connection: Connection, tool: str, arguments: dict[str, Any], patience: float = PATIENCE) -> Reply:
    """For tools that change nothing, so asking again is harmless."""
    deadline = None  # From the first refusal, since starting the server can take as long.
    while True:
        try:
            return await connection.call(tool, {name: value for name, value in arguments.items() if value is not None})
        except ToolError as error:
            code = _refusal_code(str(error))
            if code == "CONTROL_UNAVAILABLE":
                raise ToolError("Windows-MCP cannot reach the desktop: it is locked, or has no session.") from error
            if code not in _PERSON_CODES:
                raise
            deadline = deadline or time.monotonic() + patience
            if time.monotonic() >= deadline:
                message = f"Windows-MCP will not look while the person uses the mouse or keyboard ({code})."
                raise PersonInControl(f"{message} It opens again 10 s after they stop.") from error
        await asyncio.sleep(_RETRY_EVERY)


def _refusal_code(message: str) -> str | None:
    try:
        return str(json.loads(message)["code"])
    except (ValueError, KeyError, TypeError):
        return None
