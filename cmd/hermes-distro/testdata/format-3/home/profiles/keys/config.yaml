agent:
  max_turns: 10
skills:
  config:
    depth: brief
timezone: Europe/Paris
