"""`ligui.WindowsMCP`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from ligui.core.caller import Caller
from ligui.core.closing import Closing
from ligui.core.errors import ToolError, UsageError, suggest
from ligui.core.geometry import Box
from ligui.core.runtime import block
from ligui.core.screenshot import Screenshot
from ligui.core.tool import Action, Tool
from ligui.mcp_client.connection import Reply
from ligui.mcp_client.toolset import McpToolset
from ligui.tools.desktop.backend import Monitor
from ligui.tools.desktop.windows_mcp.server import LOOKING_TOOLS, PATIENCE, look, settings_for
from ligui.tools.desktop.windows_mcp.state import DesktopState, parse_state

Condition = Literal["text_exists", "active_window", "element_exists", "element_enabled", "focused_element"]

_ACTING_TOOLS = (
    *("App", "Click", "Clipboard", "FileSystem", "Move", "MultiEdit", "MultiSelect", "Notification", "PowerShell"),
    *("Process", "Registry", "Scrape", "Scroll", "Shortcut", "Type"),
)
_CAUTION = "Windows-MCP acts on the whole desktop, and ligui cannot check where."


@dataclass(frozen=True)
class ControlStatus:
    state: Literal["ready", "ai", "takeover_pending", "user", "unavailable"]
    generation: int
    wait_seconds: float


class WindowsMCP(Closing):
    """A Windows-MCP server, started at the first call, with its telemetry off and its acting tools disabled.

    `tools` names those that an agent gets when this is among its tools, such as "App" or "PowerShell".
    `command` starts the server where it is not on PATH. A call waits `patience` seconds for the person to let go.
    """

    def __init__(
        self, tools: Sequence[str] = (), *, command: str | Sequence[str] | None = None, patience: float = PATIENCE
    ) -> None:
        tools = [tools] if isinstance(tools, str) else tools
        known = (*LOOKING_TOOLS, *_ACTING_TOOLS)
        for name in tools:
            if name not in known:
                raise UsageError(f'Windows-MCP has no tool "{name}".{suggest(name, known)} It has: {", ".join(known)}.')
        self.toolset = _Mounted(tools, command)
        self._patience = patience

    def snapshot(
        self,
        *,
        use_vision: bool = False,
        use_dom: bool = False,
        use_annotation: bool = False,
        display: Sequence[int] | None = None,
        region: Sequence[int] | None = None,
    ) -> DesktopState:
        """`region` is left, top, right and bottom in screen pixels, and wins over `display`."""
        options = {"use_vision": use_vision, "use_dom": use_dom, "use_annotation": use_annotation}
        return parse_state(self._call("Snapshot", **options, display=display, region=region))

    def screenshot(self, *, display: Sequence[int] | None = None, region: Sequence[int] | None = None) -> Screenshot:
        if picture := parse_state(self._call("Screenshot", display=display, region=region)).picture:
            return picture
        raise ToolError("Windows-MCP sent no picture.")

    def wait(self, duration: int) -> str:
        """Whole seconds."""
        return self._call("Wait", duration=duration).text

    def wait_for(
        self,
        condition: Condition,
        text: str | None = None,
        *,
        window_name: str | None = None,
        timeout: float = 10.0,
        interval: float = 0.25,
        use_dom: bool = False,
    ) -> str:
        """Raises `ToolError` if the time runs out."""
        options = {"window_name": window_name, "timeout": timeout, "interval": interval, "use_dom": use_dom}
        return self._call("WaitFor", condition=condition, text=text, **options).text

    def display_inventory(self) -> list[Monitor]:
        """In the order of the indices that `display` takes."""
        return [
            Monitor(
                found["device"], Box(*(found["bounds"][edge] for edge in Box._fields)), found["primary"], found["scale"]
            )
            for found in self._call("DisplayInventory").structured["result"]
        ]

    def control_status(self) -> ControlStatus:
        status = self._call("ControlStatus").structured
        return ControlStatus(status["state"], status["generation"], status["wait_seconds"])

    def close(self) -> None:
        block(self.toolset.close())

    def _call(self, tool: str, **arguments: Any) -> Reply:
        return block(self.toolset.look(tool, arguments, self._patience))


class _Mounted(McpToolset):
    """The named tools, or with none named the ones that look."""

    def __init__(self, tools: Sequence[str], command: str | Sequence[str] | None) -> None:
        super().__init__("windows", settings_for(list(dict.fromkeys([*LOOKING_TOOLS, *tools])), command))
        self._offered = {self._mounted_name(name) for name in tools or LOOKING_TOOLS}

    async def begin(self, caller: Caller) -> None:
        await super().begin(caller)
        self.tools: Sequence[Tool] = [tool for tool in self.tools if tool.name in self._offered]

    async def look(self, tool: str, arguments: dict[str, Any], patience: float) -> Reply:
        return await look(self._connection, tool, arguments, patience)

    async def _prepare(self, tool: str, arguments: Any, caller: Caller) -> Action:
        action = await super()._prepare(tool, arguments, caller)
        return action if tool in LOOKING_TOOLS else replace(action, caution=_CAUTION)
