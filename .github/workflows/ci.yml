name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod

      # .ci/run installs system packages only as root.
      - name: Install the shells
        if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -qq -y --no-install-recommends zsh fish bash-completion
      - name: Run the tests and linters
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Run all tests under the race detector
        if: runner.os == 'Linux'
        run: go test -race -timeout 20m ./...

      - name: Run the tests
        if: runner.os != 'Linux'
        run: go test -timeout 20m ./...

  # This needs Go's vulnerability database, so it is no part of .ci/run.
  vulnerabilities:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 ./...
