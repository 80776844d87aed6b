agent:
  max_turns: 10
timezone: UTC
mcp_servers:
  notes:
    command: notes-server
