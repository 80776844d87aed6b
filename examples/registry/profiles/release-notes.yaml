format: 1
name: release-notes
source: git@git.example.com:agents/operations.git
path: release-notes
description: Writes release notes for customers from the merged changes.
keywords: [changelog, writing]
skills: [group-changes, house-style]
variables: [GITHUB_TOKEN]
releases:
  - version: 2.1.0
    tag: release-notes/v2.1.0
    commit: 54fd1711209fb1c0781092374132c66e79e2241b
