# Four agents, the skills that they share, and the forms in which they hand work on.
# Paths are relative to this file. Run "hermes-distro sync" here.

shared:
  house-skills:
    source: ./skills
  handoffs:
    source: ./handoffs
    into: handoffs # team/handoffs in the Hermes root

# What every profile gets, under the values of its own entry.
defaults:
  uses: [house-skills]
  soul: ./house-rules.md # a section of its own in each SOUL.md
  config:
    timezone: UTC # so that the dates in handoffs agree
    # model: {provider: openrouter, default: VENDOR/MODEL}

profiles:
  orchestrator:
    source: ./profiles/orchestrator
  researcher:
    source: ./profiles/researcher
  writer:
    source: ./profiles/writer
    config:
      agent:
        max_turns: 40 # this team writes longer pieces than the profile expects
  engineer:
    source: ./profiles/engineer
