package main

import (
	"errors"
	"os/exec"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// command runs a program in home, which is also the Hermes root.
func command(home, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = home
	cmd.Env = append(gittest.Environ(home), "HERMES_HOME="+home, "HERMES_DISTRO_HERMES_VERSION=0.18.2", "GORACE=atexit_sleep_ms=0")
	return cmd
}

// inHome runs this program, which TestMain has put on PATH.
func inHome(home string, args ...string) *exec.Cmd { return command(home, "hermes-distro", args...) }

// exitCode is -1 for a process that a signal ended or that did not run.
func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}
