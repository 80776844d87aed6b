# yaml-language-server: $schema=https://raw.githubusercontent.com/hermesdistro/hermes-distro/main/schemas/distribution.schema.json
#
# Variables that each recipient sets go under env_requires. An entry has a name, a
# description and, if it is optional, "required: false".
name: {name}
version: 0.1.0
description: A Hermes Agent profile.
hermes_requires: ">=0.18.0"
