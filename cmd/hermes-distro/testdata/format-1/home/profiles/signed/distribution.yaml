name: signed
version: 1.1.0
description: A signed profile
installed_at: "2026-12-25T10:55:39+00:00"
