name: researcher
version: 1.0.0
description: Answers a brief with findings that cite their sources.
hermes_requires: ">=0.18.0"
license: MIT
