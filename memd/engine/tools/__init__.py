"""What agents do through tools: MCP calls, fact search and memory files."""
