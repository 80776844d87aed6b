format: 1
name: pr-reviewer
source: git@git.example.com:agents/pr-reviewer.git
description: Reviews pull requests for correctness, missing tests and risky migrations.
keywords: [code, review, github]
skills: [diff-triage, migration-check, test-gaps]
variables: [GITHUB_TOKEN]
# With signers, every release has to be signed by one of them.
signers:
  - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAiVXltw84dXAkIFU/bHieGT2IE+q/TaoZnHT+V2IPTE
releases:
  - version: 1.2.0
    tag: v1.2.0
    commit: 86f7e437faa5a7fce15d1ddcb9eaeaea377667b8
  - version: 1.3.0
    tag: v1.3.0
    commit: e9d71f5ee7c92d6dc9e92ffdad17b8bd49418f98
    yanked: true # approved drafts
  - version: 1.3.1
    tag: v1.3.1
    commit: 84a516841ba77a5b4648de2cd0dfcb30ea46dbb4
