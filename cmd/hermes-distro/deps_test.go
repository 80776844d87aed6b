package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

// TestDepsScripts also runs the lines after "[!hermes] stop" if HERMES_BIN names a real Hermes.
func TestDepsScripts(t *testing.T) {
	commands := recipientCommands()
	commands["leak"] = func(ts *testscript.TestScript, neg bool, args []string) {
		usage(ts, neg || len(args) != 1, "leak FILE")
		ts.Setenv("KEY", secretstest.Recognisable(1)[0].Value)
		appendLine(ts, false, []string{args[0], "Use " + ts.Getenv("KEY")})
	}
	commands["hermes"] = realHermes
	runScripts(t, "testdata/deps", commands)
}
