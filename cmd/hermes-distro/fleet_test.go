package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// TestFleet follows docs/guides/run-agents-for-a-company.md.
func TestFleet(t *testing.T) {
	commands := recipientCommands()
	commands["timer"] = cmdTimer
	commands["all"] = cmdAll
	commands["fingerprint"] = cmdFingerprint
	commands["format1"] = cmdFormat1
	commands["flip"] = cmdFlip
	commands["truncate"] = cmdTruncate
	runScripts(t, "testdata/fleet", commands)
}

// timer CODES MACHINE... runs the example systemd unit on each machine at once. A
// machine is a user's home folder. CODES are the exit codes of the unit's commands,
// as in 0,4,0. The output of ExecStart is left in MACHINE/ExecStart.json, and so on.
func cmdTimer(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) < 2, "timer CODES MACHINE...")
	data, err := os.ReadFile("../../examples/deploy/hermes-team-sync.service")
	ts.Check(err)
	machines := args[1:]
	codes, logs := make([]string, len(machines)), make([]bytes.Buffer, len(machines))
	var running sync.WaitGroup
	for i, name := range machines {
		home := ts.MkAbs(name)
		env := append(gittest.Environ(home), "HERMES_HOME="+filepath.Join(home, ".hermes"))
		for _, shared := range []string{"GIT_CONFIG_GLOBAL", "GIT_ALLOW_PROTOCOL", "GORACE", "HERMES_DISTRO_HERMES_VERSION"} {
			env = append(env, shared+"="+ts.Getenv(shared))
		}
		running.Go(func() { codes[i] = runUnit(string(data), home, env, &logs[i]) })
	}
	running.Wait()
	for i, name := range machines {
		if codes[i] != args[0] {
			ts.Fatalf("%s: exit codes %s, want %s\n%s", name, codes[i], args[0], &logs[i])
		}
	}
}

// runUnit runs a unit's commands in the order of its lines, and returns their exit codes.
func runUnit(unit, home string, env []string, log *bytes.Buffer) string {
	var dir string
	var codes []string
	for line := range strings.Lines(unit) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		switch key {
		case "WorkingDirectory":
			dir = strings.ReplaceAll(value, "%h", home)
		case "Environment":
			env = append(env, value)
		case "ExecStartPre", "ExecStart", "ExecStopPost":
			argv := strings.Fields(value)
			cmd := exec.Command(argv[0], argv[1:]...)
			cmd.Dir, cmd.Env, cmd.Stderr = dir, env, log
			out, err := cmd.Output()
			fmt.Fprintf(log, "%s%s: %v\n", out, value, err)
			if err := os.WriteFile(filepath.Join(home, key+".json"), out, 0o644); err != nil {
				return err.Error()
			}
			codes = append(codes, strconv.Itoa(cmd.ProcessState.ExitCode()))
		}
	}
	return strings.Join(codes, ",")
}

// all PATTERN FILE MACHINE... is grep in that file of each machine.
func cmdAll(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) < 3, "all PATTERN FILE MACHINE...")
	pattern, err := regexp.Compile(args[0])
	ts.Check(err)
	for _, machine := range args[2:] {
		if text := ts.ReadFile(machine + "/" + args[1]); !pattern.MatchString(text) {
			ts.Fatalf("%s has no match in:\n%s", machine, text)
		}
	}
}

// fingerprint VARIABLE FILE sets a variable to the fingerprint of a public key.
func cmdFingerprint(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 2, "fingerprint VARIABLE FILE")
	ts.Check(ts.Exec("ssh-keygen", "-l", "-f", args[1]))
	ts.Setenv(args[0], strings.Fields(ts.ReadFile("stdout"))[1])
}

// [!] format1 SCHEMA FILE validates a file against that schema as the first version printed it.
func cmdFormat1(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) != 2, "format1 SCHEMA FILE")
	schema, err := os.ReadFile("testdata/schemas-1/" + args[0] + ".json")
	ts.Check(err)
	if err := validate(ts, schema, args[1]); (err != nil) != neg {
		ts.Fatalf("validation ended with error %v", err)
	}
}

// flip FILE changes one bit in the middle of a file.
func cmdFlip(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 1, "flip FILE")
	data := []byte(ts.ReadFile(args[0]))
	data[len(data)/2] ^= 1
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o644))
}

// truncate FILE cuts a file to half its length.
func cmdTruncate(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 1, "truncate FILE")
	ts.Check(os.Truncate(ts.MkAbs(args[0]), int64(len(ts.ReadFile(args[0]))/2)))
}
