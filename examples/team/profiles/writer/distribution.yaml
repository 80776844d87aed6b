name: writer
version: 1.0.0
description: Turns a brief and findings into a draft for a named reader.
hermes_requires: ">=0.18.0"
license: MIT
