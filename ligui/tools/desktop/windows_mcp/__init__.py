"""Windows-MCP as a second pair of eyes: typed calls, and its snapshots as ligui's elements."""

from ligui.tools.desktop.windows_mcp.client import WindowsMCP

__all__ = ["WindowsMCP"]
