agent:
  max_turns: 99
timezone: UTC
