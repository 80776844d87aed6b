# No model is set here. Choose yours with: hermes -p research-bot model

agent:
  # Enough steps for a brief with a dozen sources, and a cap on its cost.
  max_turns: 60

web:
  # Reads TAVILY_API_KEY from the profile's .env.
  backend: tavily
  # Twice the usual length, so that a paper's methods arrive with its abstract.
  extract_char_limit: 30000

mcp_servers:
  # GitHub's hosted server, limited to the tools that read. Set GITHUB_TOKEN
  # before you enable it; until then the skills use web pages instead.
  github:
    enabled: false
    url: https://api.githubcopilot.com/mcp/readonly
    headers:
      Authorization: "Bearer ${GITHUB_TOKEN}"
