name: edited
version: 1.1.0
installed_at: "2026-12-25T10:55:38+00:00"
