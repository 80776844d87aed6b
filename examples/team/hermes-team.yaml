# Four agents, the skills that they share, and the forms in which they hand work on.
# Paths are relative to this file. Run "hermes-distro sync" here.

shared:
  house-skills:
    source: ./skills
  handoffs:
    source: ./handoffs
    into: handoffs # team/handoffs in the Hermes root

profiles:
  orchestrator:
    source: ./profiles/orchestrator
    uses: [house-skills]
  researcher:
    source: ./profiles/researcher
    uses: [house-skills]
  writer:
    source: ./profiles/writer
    uses: [house-skills]
    config:
      agent:
        max_turns: 40 # this team writes longer pieces than the profile expects
  engineer:
    source: ./profiles/engineer
    uses: [house-skills]
