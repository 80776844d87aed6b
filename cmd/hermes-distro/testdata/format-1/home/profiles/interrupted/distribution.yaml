name: interrupted
version: 1.0.0
installed_at: "2026-12-25T10:55:36+00:00"
