name: research-bot
version: 1.0.0
description: Answers questions with cited sources, checks claims and writes a weekly digest.
hermes_requires: ">=0.18.0"
author: The hermes-distro authors
license: MIT
env_requires:
  - name: TAVILY_API_KEY
    description: Tavily key, for searching the web and reading pages
    required: true
  - name: GITHUB_TOKEN
    description: GitHub token with read access, for code, releases and issues
    required: false
parameters:
  reader:
    description: Who the answers are written for
    replaces: a curious general reader
    in: [SOUL.md]
next_steps: In chat, say "Keep an eye on" and a topic, so that the weekly digest has something to report.
