"""The memory graph, in the file format of the reference MCP memory server."""
