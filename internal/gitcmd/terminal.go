package gitcmd

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/progress"
)

var (
	// terminal is held by the git that may prompt. A process has only one.
	terminal = make(chan struct{}, 1)
	// signIns counts, by host, the commands that got in after prompting.
	signIns   = map[string]int{}
	signInsMu sync.Mutex

	hostPart = lazy.Regexp(`^(?:[^/]*://)?[^/:]*(?::\d+)?`)
)

func countSignIns(host string, more int) int {
	signInsMu.Lock()
	defer signInsMu.Unlock()
	signIns[host] += more
	return signIns[host]
}

// signedIn runs c without the terminal, where any number can run at once and
// silence cannot be a prompt. Only if git has a question does it take the terminal.
func (g Runner) signedIn(ctx context.Context, c Call) ([]byte, error) {
	if !g.Interactive {
		return g.watched(ctx, c, false)
	}
	host := hostPart().FindString(c.Location)
	before := countSignIns(host, 0)
	for again := true; ; again = false {
		if !c.Hooks {
			if out, err := g.withoutTerminal(ctx, c); !hasQuestion(err) {
				return out, err
			}
		}
		select {
		case terminal <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if !again || countSignIns(host, 0) == before {
			break
		}
		<-terminal // a credential helper may have kept the answer given meanwhile
	}
	defer func() { <-terminal }()
	defer progress.Pause(ctx, c.PastQuestions)()
	willAsk := !c.Hooks || before > 0
	out, err := g.watched(ctx, c, willAsk)
	if willAsk && (err == nil || CauseOf(err) == NotFound) { // a push may go on to create it
		countSignIns(host, 1)
	}
	return out, err
}

// declineScript ends an ssh that has a question. Left without an answer, ssh
// would send empty passwords, which a server counts as failed logins.
const (
	declined      = "ssh has a question for the terminal"
	declineScript = "#!/bin/sh\necho '" + declined + "' >&2\nkill $PPID\n"
)

func (g Runner) withoutTerminal(ctx context.Context, c Call) ([]byte, error) {
	dir, err := os.MkdirTemp("", "hermes-distro-")
	if err != nil {
		return nil, errUntried
	}
	defer os.RemoveAll(dir)
	decline := filepath.Join(dir, "decline")
	if os.WriteFile(decline, []byte(declineScript), 0o700) != nil {
		return nil, errUntried
	}
	g.Interactive = false
	return g.watched(ctx, c, false, "GIT_ASKPASS=", "SSH_ASKPASS="+decline, "SSH_ASKPASS_REQUIRE=force")
}

var errUntried = errors.New("git was not tried without the terminal")

// hasQuestion reports whether git may do better with a terminal.
func hasQuestion(err error) bool {
	failure, ok := errors.AsType[*Failure](err)
	if !ok {
		return errors.Is(err, errUntried)
	}
	cause := CauseOf(failure)
	return cause == SignIn || cause == HostKey || cause == SSHKey || cause == Unknown && !failure.answered ||
		strings.Contains(failure.Stderr, declined)
}
