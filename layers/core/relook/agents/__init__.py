"""What agents are given: one table of tools, served by the guide chat and by the MCP server."""
