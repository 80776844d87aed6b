- id: hermes-distro-check
  name: hermes-distro check
  description: Finds faults and secrets in a distribution. For one in a sub-folder, give that in args.
  entry: hermes-distro check
  language: golang
  stages: [pre-commit, manual]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
- id: hermes-distro-pre-push
  name: hermes-distro pre-push
  description: Stops a push whose commits hold a secret.
  entry: hermes-distro pre-push
  language: golang
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
