"""The MCP servers that `ligui.yml` mounts."""

from ligui.mcp_client.settings import ServerSettings
from ligui.mcp_client.toolset import McpToolset
from ligui.store.settings import read_setting


def mounted_servers() -> list[McpToolset]:
    servers: dict[str, ServerSettings] = read_setting("mcp_servers", {}, dict[str, ServerSettings])
    return [McpToolset(name, settings) for name, settings in servers.items()]
