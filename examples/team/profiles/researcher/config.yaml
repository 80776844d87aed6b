# No model is set here. Choose yours with: hermes -p researcher model

agent:
  max_turns: 60
