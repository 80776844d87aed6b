package install_test

import (
	"errors"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
)

func TestApplyObeysThePolicy(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "Be kind.\n", "config.yaml": "timezone: UTC\n"})
	w.install(w.repo.URL())
	w.release("1.1.0", files{"scripts/run.sh": "date\n", "config.yaml": "timezone: CET\n"})
	plan := w.plan()

	files{"hermes-distro/policy.yaml": "deny: [scripts]\n"}.Write(t, w.home().Root())
	plan.Capabilities, plan.Action = nil, install.ActionUninstall // they are only for showing
	if _, err := plan.Apply(t.Context()); !errors.Is(err, distro.ErrRefused) {
		t.Fatalf("got %v, want a refusal", err)
	}
	w.want("config.yaml", "timezone: UTC\n")

	// An edit since the plan is skipped, as it is without a policy.
	files{"hermes-distro/policy.yaml": "deny: [plugins]\n"}.Write(t, w.home().Root())
	w.edit(files{"config.yaml": "timezone: EST\n"})
	if res := w.apply(plan, nil); len(res.Skipped) != 1 {
		t.Errorf("skipped %q, want config.yaml", res.Skipped)
	}
	w.want("scripts/run.sh", "date\n")
}
