# No model is set here. Choose yours with: hermes -p engineer model

agent:
  max_turns: 90
