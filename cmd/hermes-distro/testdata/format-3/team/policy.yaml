format: 1
deny: [plugins]
