# Copy this to .github/workflows/ in a repository of one distribution or of several.
# Pull requests are checked. On main, each version that has no tag yet is published.
name: Release

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  HERMES_DISTRO_VERSION: latest # pin a tag or a commit

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Install hermes-distro
        run: go install "github.com/hermesdistro/hermes-distro/cmd/hermes-distro@$HERMES_DISTRO_VERSION"
      - name: Check
        run: hermes-distro check --recursive

  publish:
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # to push the tags
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Install hermes-distro
        run: go install "github.com/hermesdistro/hermes-distro/cmd/hermes-distro@$HERMES_DISTRO_VERSION"
      - name: Publish
        run: hermes-distro publish --recursive --if-new --yes
