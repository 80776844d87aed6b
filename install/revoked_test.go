package install_test

import (
	"errors"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/revoked"
)

func TestApplyRefusesWhatWasRevokedAfterThePlan(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "good\n"})
	w.install(w.repo.URL())
	w.release("1.1.0", files{"SOUL.md": "bad\n"})
	plan := w.plan()
	w.check(revoked.Remember(t.Context(), w.home().Root(), []revoked.Record{{Name: "bot", Commit: plan.To.Commit, Reason: "it leaks"}}))

	plan.To = nil // the fields are only for showing
	if _, err := plan.Apply(t.Context()); !errors.Is(err, distro.ErrRefused) {
		t.Errorf("got %v, want a refusal", err)
	}
	w.want("SOUL.md", "good\n")
}
