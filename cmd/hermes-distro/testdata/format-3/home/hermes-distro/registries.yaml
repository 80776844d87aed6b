format: 1
registries:
  - name: acme
    url: https://git.example.com/registry.git
