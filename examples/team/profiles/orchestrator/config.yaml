# No model is set here. Choose yours with: hermes -p orchestrator model

agent:
  max_turns: 30
