name: pinned
version: 1.0.0
installed_at: "2026-12-25T10:55:35+00:00"
