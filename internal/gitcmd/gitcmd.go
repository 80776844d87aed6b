// Package gitcmd runs the system git: single commands, and a long-lived
// "git cat-file" that streams objects.
package gitcmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/wait"
)

// Runner says how to run git.
type Runner struct {
	Dir         string     // the working directory
	Environ     []string   // git is found on its PATH and runs with it
	Interactive bool       // git and ssh may prompt on the terminal
	Limit       wait.Limit // on a silent server
}

// Failure is a git command that ran and failed.
type Failure struct {
	Code   int
	Stderr string // without the logins of URLs, which insteadOf rules may add

	silence  string // the limit that ended it, if one did
	answered bool   // the server got as far as speaking git's protocol
}

// Error returns the first line in which git gives a cause.
func (f *Failure) Error() string {
	if f.silence != "" {
		return "the server sent nothing for " + f.silence
	}
	lines := f.Lines()
	for _, line := range lines {
		for _, prefix := range []string{"fatal: ", "error: "} {
			if cause, ok := strings.CutPrefix(line, prefix); ok {
				return strings.TrimSuffix(cause, ".")
			}
		}
	}
	if len(lines) > 0 {
		return lines[0]
	}
	return fmt.Sprintf("git exited with status %d", f.Code)
}

// Lines returns what git wrote to stderr, without blank lines.
func (f *Failure) Lines() []string {
	return strings.FieldsFunc(f.Stderr, func(r rune) bool { return r == '\n' || r == '\r' })
}

// Command prepares a git that is stopped, with its children, when ctx ends.
func (g Runner) Command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	program, err := g.program()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = g.Dir, g.environ()
	// A shared ssh connection or a credential daemon outlives git and may hold
	// its pipes open.
	cmd.WaitDelay = time.Second
	supervise(cmd, g.Interactive)
	return cmd, nil
}

// Output runs a command of git's and returns what it printed, unless cmd has a
// Stdout. The error is a *Failure if git failed.
func Output(ctx context.Context, cmd *exec.Cmd, stdin []byte) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stderr = &stderr
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	if stdin != nil {
		cmd.Stdin = bytes.NewReader(stdin)
	}
	err := cmd.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return stdout.Bytes(), nil
	}
	if cmd.ProcessState != nil && !cmd.ProcessState.Exited() {
		// Ctrl-C goes to the whole process group, and can end git before it cancels ctx.
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, &Failure{Code: exit.ExitCode(), Stderr: secrets.WithoutLogins(stderr.String())}
	}
	return nil, fmt.Errorf("cannot run git: %w", err)
}

func (g Runner) program() (string, error) {
	var path string
	for _, entry := range g.Environ {
		if name, value := splitVariable(entry); name == "PATH" {
			path = value
		}
	}
	for _, dir := range filepath.SplitList(path) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if program, err := exec.LookPath(filepath.Join(dir, "git")); err == nil {
			return program, nil
		}
	}
	return "", problem.New("git is not on PATH").Hint("install git 2.29 or later")
}

// ambient lists the variables that tie git to some other repository, as they
// do inside a hook.
var ambient = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIR", "GIT_GRAFT_FILE",
	"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_QUARANTINE_PATH", "GIT_REPLACE_REF_BASE",
	"GIT_SHALLOW_FILE", "GIT_WORK_TREE",
}

func (g Runner) environ() []string {
	env := slices.DeleteFunc(slices.Clone(g.Environ), func(entry string) bool {
		name, _ := splitVariable(entry)
		return slices.Contains(ambient, name)
	})
	env = append(env, "LC_ALL=C") // failures are told apart by their English text
	if !g.Interactive {
		// GIT_ASKPASS stays: it is how many build systems hand git a token.
		env = append(env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS=", "SSH_ASKPASS_REQUIRE=never")
	}
	return env
}

func splitVariable(entry string) (name, value string) {
	name, value, _ = strings.Cut(entry, "=")
	if runtime.GOOS == "windows" {
		name = strings.ToUpper(name)
	}
	return name, value
}
