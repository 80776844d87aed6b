package distro

import (
	"errors"
	"fmt"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

func TestAdviceOfWrappedAndJoinedErrors(t *testing.T) {
	u := newUser(t)
	first := problem.Conflict("first").Detail("SOUL.md").Hint("choose a side")
	second := problem.New("second: %w", problem.Refused("inner").Detail("config.yaml").Hint("ask the author")).Hint("choose a side")
	details, hints := Advice(fmt.Errorf("sync: %w", errors.Join(first, errors.New("plain"), second)))
	u.equal(details, []string{"SOUL.md", "config.yaml"})
	u.equal(hints, []string{"choose a side", "ask the author"})

	details, hints = Advice(nil)
	u.equal(len(details)+len(hints), 0)
}

func TestErrUsage(t *testing.T) {
	_, err := Open(Config{Environ: []string{"HERMES_HOME=" + t.TempDir()}, HermesVersion: "new"})
	if _, hints := Advice(err); !errors.Is(err, ErrUsage) || len(hints) != 1 {
		t.Errorf("got %v with hints %q", err, hints)
	}
}
