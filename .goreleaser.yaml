# Release archives. To try them without a tag: goreleaser release --snapshot --clean
version: 2
project_name: hermes-distro

builds:
  - main: ./cmd/hermes-distro
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.releaseVersion=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, {src: internal/secrets/*.LICENSE, strip_parent: true}, README.md, docs/*]

checksum:
  name_template: checksums.txt
  algorithm: sha256

release:
  github:
    owner: hermesdistro
    name: hermes-distro
  prerelease: auto
