agent:
  max_turns: 30
skills:
  external_dirs:
    - ../../team/libraries/house
