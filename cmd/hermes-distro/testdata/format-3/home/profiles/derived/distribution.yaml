name: derived
version: 1.0.0
description: An agent
license: MIT
env_requires:
  - name: DESK
    required: false
command_requires:
  - name: git
    description: Reads repositories
    hint: install git
next_steps: Say hello.
renamed:
  env:
    OLD_DESK: DESK
  config:
    skills.config.old: skills.config.new
extends:
  source: acme/base
  ref: ^1
dependencies:
  skills:
    source: https://git.example.com/skills.git
    ref: main
    skills:
      - style
installed_at: "2026-12-25T22:31:57+00:00"
