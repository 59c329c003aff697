"""The MCP tools: dispatch, answers as text, and the memory tool's files."""
