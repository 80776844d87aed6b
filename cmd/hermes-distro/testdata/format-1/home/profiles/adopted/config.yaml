agent:
  max_turns: 20
timezone: UTC
mcp_servers:
  notes:
    command: notes-server
