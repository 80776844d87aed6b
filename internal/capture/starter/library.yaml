# yaml-language-server: $schema=https://raw.githubusercontent.com/hermesdistro/hermes-distro/main/schemas/distribution.schema.json
name: {name}
version: 0.1.0
description: Skills for Hermes Agent.
