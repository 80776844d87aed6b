format: 1
name: research-bot
source: git@git.example.com:agents/research-bot.git
description: Turns a question into a short brief with checked sources, and watches topics for news.
keywords: [research, literature review]
skills: [claim-check, research-brief, topic-watch]
releases:
  - version: 1.0.0
    tag: v1.0.0
    commit: 3c363836cf4e16666669a25da280a1865c2d2874
