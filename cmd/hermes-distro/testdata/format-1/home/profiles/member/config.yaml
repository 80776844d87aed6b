agent:
  max_turns: 20
timezone: Europe/Paris
mcp_servers:
  notes:
    command: notes-server
skills:
  external_dirs:
    - ../../team/libraries/house
