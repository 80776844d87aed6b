agent:
  max_turns: 30
skills:
  config:
    depth: medium
  external_dirs:
    - ../../team/libraries/house
timezone: Asia/Tokyo
