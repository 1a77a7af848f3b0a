"""Our toolsets as an MCP server."""
