format: 1
name: acme
description: The agents that Acme's teams share
url: git@git.example.com:agents/registry.git
