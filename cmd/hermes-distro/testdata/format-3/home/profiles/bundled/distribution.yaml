name: bundled
version: 1.0.0
description: An agent
license: MIT
installed_at: "2026-12-25T22:32:01+00:00"
