name: engineer
version: 1.0.0
description: Makes the change that a brief asks for, and shows that it works.
hermes_requires: ">=0.18.0"
license: MIT
