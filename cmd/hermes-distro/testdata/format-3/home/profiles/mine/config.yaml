agent:
  max_turns: 30
timezone: Europe/Rome
skills:
  external_dirs:
    - ../../team/libraries/house
