package install_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/update"
)

// deface changes everything that a program can reach in a plan.
func deface(p *install.Plan) {
	for _, c := range p.Changes {
		clear(c.Notes)
	}
	clear(p.Changes)
	*p.From, *p.To = distro.Origin{}, distro.Origin{}
	p.Action, p.Profile, p.Dir, p.Adopts, p.Alias = install.ActionRollback, "other", "elsewhere", true, "alias"
	p.Changes, p.Capabilities, p.Warnings = nil, nil, nil
}

func TestEditingAPlanDecidesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "old\n"})
	w.install(w.repo.URL())
	w.edit(files{"SOUL.md": "mine\n"})
	w.release("1.1.0", files{"SOUL.md": "theirs\n", "scripts/run.sh": "true\n"})

	plan := w.plan()
	before := plan.Conflicts()
	deface(plan)
	_, err := plan.Apply(t.Context())
	if !errors.Is(err, install.ErrConflict) || plan.Empty() {
		t.Fatalf("Apply gave %v, and Empty %v", err, plan.Empty())
	}
	got, _ := problem.Advice(err)
	want, _ := problem.Advice(before)
	if err.Error() != before.Error() || !slices.Equal(got, want) {
		t.Errorf("the conflict became %v %q, from %v %q", err, got, before, want)
	}
	if err := plan.RefuseCapabilities(); !errors.Is(err, distro.ErrRefused) {
		t.Errorf("RefuseCapabilities gave %v", err)
	}
	w.want("SOUL.md", "mine\n")

	plan, err = w.settle(plan, install.Theirs())
	w.check(err)
	deface(plan)
	plan.Changes = []install.Change{{Path: "SOUL.md", Kind: install.ChangeConflict}}
	w.apply(plan, nil)
	w.want("SOUL.md", "theirs\n")
	history, err := w.profile().History()
	w.check(err)
	if last := history[len(history)-1]; last.Action != install.ActionUpdate || last.To.Version != "1.1.0" {
		t.Errorf("history ends with %+v", last)
	}

	profile := w.profile()
	plan, err = profile.PlanRestore(t.Context(), ".")
	w.check(err)
	deface(plan)
	plan.Capabilities = []install.Capability{{Kind: install.CapabilityHook}}
	if err := plan.RefuseCapabilities(); err != nil || !plan.Empty() {
		t.Errorf("a plan with nothing to do: RefuseCapabilities gave %v, and Empty %v", err, plan.Empty())
	}

	plan, err = profile.PlanRollback(t.Context(), 0)
	profile.Name, profile.Dir = "other", t.TempDir()
	w.apply(plan, err)
	w.want("SOUL.md", "mine\n")
}

// planAndCancel returns a plan whose context has ended.
func (w *world) planAndCancel(plan func(context.Context) (*install.Plan, error)) *install.Plan {
	w.t.Helper()
	ctx, cancel := context.WithCancel(w.t.Context())
	defer cancel()
	p, err := plan(ctx)
	w.check(err)
	return p
}

func (w *world) planUpdate(ctx context.Context) (*install.Plan, error) {
	return update.Plan(ctx, w.home(), "bot", update.Options{})
}

func TestAPlanOutlivesItsContext(t *testing.T) {
	t.Parallel()
	const skill = "---\nname: a\n---\n"
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "old\n", "skills/a/SKILL.md": skill, "skills/a/notes.md": "shipped\n"})
	w.install(w.repo.URL())
	w.edit(files{"SOUL.md": "mine\n", "skills/a/notes.md": "mine\n"})
	w.release("1.1.0", files{"SOUL.md": "theirs\n", "skills/new/a/SKILL.md": skill, "skills/new/a/notes.md": "shipped\n"}, "skills/a")

	plan := w.planAndCancel(w.planUpdate)
	_, err := plan.Diff()
	w.check(err)
	w.apply(w.planAndCancel(func(ctx context.Context) (*install.Plan, error) {
		return plan.Resolve(ctx, func(install.Conflict) (install.Resolution, error) { return install.Mine(), nil })
	}), nil)
	w.want("skills/new/a/notes.md", "mine\n")

	// A restore needs contents that only the source still has.
	store := filepath.Join(w.home().Root(), "hermes-distro", "store")
	w.check(os.RemoveAll(store))
	w.check(os.Remove(filepath.Join(w.dir, "skills/new/a/notes.md")))
	w.check(os.RemoveAll(filepath.Join(w.dir, "local/hermes-distro/objects", blob.Sum([]byte("shipped\n")).String())))
	plan = w.planAndCancel(func(ctx context.Context) (*install.Plan, error) { return w.profile().PlanRestore(ctx, "skills") })
	diffs, err := plan.Diff()
	if err != nil || len(diffs) != 1 || !strings.Contains(diffs[0].Patch, "+shipped") {
		t.Errorf("Diff gave %+v, %v", diffs, err)
	}
	w.apply(plan, nil)
	w.want("skills/new/a/notes.md", "shipped\n")
}
