# This distribution and release-notes are folders of one repository.
format: 1
name: on-call
source: git@git.example.com:agents/operations.git
path: on-call
description: Sorts alerts, finds the runbook and drafts the incident's timeline.
keywords: [alerts, incidents]
skills: [alert-triage, runbook-search, timeline]
variables: [PAGER_API_KEY, SLACK_BOT_TOKEN]
releases:
  - version: 0.4.2
    tag: on-call/v0.4.2
    commit: 58e6b3a414a1e090dfc6029add0f3555ccba127f
  - version: 0.5.0-rc.1
    tag: on-call/v0.5.0-rc.1
    commit: 4a0a19218e082a343a1b17e5333409af9d98f0f5
