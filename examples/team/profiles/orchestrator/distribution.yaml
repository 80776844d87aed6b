name: orchestrator
version: 1.0.0
description: Splits a goal into tasks, hands them out and accepts the results.
hermes_requires: ">=0.18.0"
license: MIT
