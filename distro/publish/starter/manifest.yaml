# yaml-language-server: $schema=https://raw.githubusercontent.com/hermesdistro/hermes-distro/main/schemas/distribution.schema.json
name: {name}
version: 0.1.0
description: A Hermes Agent profile.
hermes_requires: ">=0.18.0"
# Under env_requires, list the variables that each recipient sets. An entry has a
# name, a description and, if it is optional, "required: false".
