package gitcmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// Call is a git command that talks to a remote.
type Call struct {
	Location string // the remote's address, as far as the caller knows it
	Args     []string
	Stdin    []byte
	// Hooks says that the user's hooks run, so that the command is not tried
	// without the terminal first.
	Hooks bool
	// PastQuestions, if set, reports that git will not prompt any more.
	PastQuestions func() bool
}

// pauses come before each further try at a busy server.
var pauses = []time.Duration{300 * time.Millisecond, 1200 * time.Millisecond}

// Remote is Output for a command that uses the network. It gives up on a silent
// server, tries a busy one again, and lets one git at a time prompt. A fetch or
// push needs --progress, to show that it is alive.
func (g Runner) Remote(ctx context.Context, c Call) ([]byte, error) {
	out, err := g.signedIn(ctx, c)
	for _, pause := range pauses {
		if CauseOf(err) != Busy {
			break
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
		out, err = g.signedIn(ctx, c)
	}
	return out, err
}

// watched runs c once, and stops it when the server has been silent for too
// long. With willAsk, the time runs only from the server's first answer.
func (g Runner) watched(ctx context.Context, c Call, willAsk bool, env ...string) ([]byte, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd, err := g.Command(running, c.Args...)
	if err != nil {
		return nil, err
	}
	var stdout bytes.Buffer
	w := &watcher{last: time.Now(), excused: willAsk}
	cmd.Env = slices.Concat(cmd.Env, env, tracing, []string{
		"GIT_HTTP_LOW_SPEED_LIMIT=1", fmt.Sprintf("GIT_HTTP_LOW_SPEED_TIME=%.0f", math.Ceil(g.Limit.Duration().Seconds())),
	})
	cmd.Stdout, cmd.Stderr = &stdout, w
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	if err = cmd.Start(); err == nil {
		go func() {
			w.awaitSilence(running, cmd.Process.Pid, g.Limit.Duration())
			stop()
		}()
		err = cmd.Wait()
	}
	if err == nil || cmd.ProcessState != nil && cmd.ProcessState.Success() {
		return stdout.Bytes(), nil
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if cmd.ProcessState == nil {
		return nil, fmt.Errorf("cannot run git: %w", err)
	}
	failure := &Failure{Code: cmd.ProcessState.ExitCode(), Stderr: secrets.WithoutLogins(w.messages()), answered: w.answered}
	if errors.Is(running.Err(), context.Canceled) || CauseOf(failure) == TimedOut {
		failure.silence, failure.Stderr = g.Limit.String(), ""
	}
	return nil, failure
}
