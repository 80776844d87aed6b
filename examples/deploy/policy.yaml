# What hermes-distro may install. Copy it to /etc/hermes-distro/policy.yaml, or
# name it in the team file. A key that is left out allows everything.
format: 1

sources:
  - git.example.com/agents/**

# To demand signed tags, list each publisher's public key or its fingerprint.
# signers:
#   - ssh-ed25519 AAAA...

mcp:
  hosts:
    - "*.example.com"
  commands:
    - npx -y @acme/*

# unshipped-jobs makes audit fail for a job that was added or edited by hand.
deny: [plugins, hooks, unshipped-jobs]

settings:
  approvals.mode: [manual, smart]
  security.redact_secrets: [true]
