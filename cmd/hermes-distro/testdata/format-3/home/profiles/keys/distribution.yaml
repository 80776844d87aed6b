name: keys
version: 1.1.0
parameters:
  company:
    description: Your company
    replaces: "[COMPANY]"
  depth:
    description: How much detail
    config: skills.config.depth
    choices:
      - brief
      - medium
installed_at: "2026-12-25T22:31:56+00:00"
