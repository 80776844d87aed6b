format: 1
sources: ["git.example.com/**"]
signers: ["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINkT0SgksgO6Weo5JZlGJboXUqydNsU4fiLJ2NYCTtCS", unsigned]
mcp:
  hosts: ["*.example.com"]
  commands: ["npx -y @acme/*"]
deny: [hooks, unshipped-jobs]
settings:
  security.redact_secrets: [true]
