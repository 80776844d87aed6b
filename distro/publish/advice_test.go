package publish_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestAProgramGetsTheAdviceOfARefusal(t *testing.T) {
	a := newAuthor(t)
	a.Commit(gittest.Files{"distribution.yaml": "name: bot\nversion: 1.0.0\n", "SOUL.md": "You help.\n", ".env": "TOKEN=mine\n"})
	_, _, err := a.publish("", publish.Options{})
	details, hints := distro.Advice(err)
	if !errors.Is(err, distro.ErrRefused) || len(hints) == 0 {
		t.Errorf("got %v with the hints %q, want a refusal with a hint", err, hints)
	}
	wantAll(t, strings.Join(details, "\n"), ".env")

	if _, _, err := a.publish("", publish.Options{Bump: "huge"}); !errors.Is(err, distro.ErrUsage) {
		t.Errorf("an unknown step gave %v, want a usage error", err)
	}
}
