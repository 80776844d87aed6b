# No model is set here. Choose yours with: hermes -p writer model

agent:
  max_turns: 20
