"""Talking to MCP servers, and their tools as ours."""
