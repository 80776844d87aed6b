package install

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
)

// PlanRestore plans the return of shipped files to the state in which they were
// shipped. A path names a file or a folder, relative to the profile or absolute.
// The user's own files stay, and the edits that go are saved in history.
func (p *Profile) PlanRestore(ctx context.Context, paths ...string) (*Plan, error) {
	r, bases, err := p.shipped()
	if err != nil {
		return nil, err
	}
	chosen, err := p.filesUnder(bases, paths)
	if err != nil {
		return nil, err
	}
	in := reconcile.Input{Base: chosen, Incoming: chosen, Replace: map[string]bool{}, Blobs: p.blobs(r)}
	for name := range chosen {
		in.Replace[name] = true
	}
	plan, err := newPlan(ActionRestore, request{profile: p, after: r, refetch: r, compare: in}).compared(ctx)
	if err != nil {
		return nil, err
	}
	if r.Unsettled {
		plan.warn(problem.Finding{
			Rule: "restore-unsettled", Message: "a file that the last update left alone comes back as an earlier release shipped it",
			Hint: "afterwards, run: hermes-distro update " + p.Name,
		})
	}
	// Diff has no context to fetch with, so get what the store has lost now.
	// Diff and Apply report a file that the source no longer has.
	contents := blob.Sources{plan.result, p.fetching(ctx, r)}
	for _, s := range plan.result.Steps {
		content, err := contents.Open(s.New.ID)
		if err == nil {
			err = content.Close()
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return plan, nil
}

// PlanUninstall plans the removal of what was shipped and is unedited. The
// profile itself stays, with its memories, sessions, keys and history. From a
// hand-made profile it takes the team's layer.
func (p *Profile) PlanUninstall(ctx context.Context) (*Plan, error) {
	if p.HasLayerOnly() {
		return p.planLayer(ctx, ActionUninstall, payload.Overrides{})
	}
	if _, err := p.Origin(ctx); err != nil {
		return nil, err
	}
	r, bases, err := p.shipped()
	if err != nil {
		return nil, err
	}
	in := reconcile.Input{Base: bases, Replace: p.generatedFiles(), Blobs: p.blobs(r)}
	return newPlan(ActionUninstall, request{profile: p, compare: in}).compared(ctx)
}

// shipped returns the receipt of an installed profile, and its bases.
func (p *Profile) shipped() (*receipt, blob.Tree, error) {
	r, err := p.installed()
	if err != nil {
		return nil, nil, err
	}
	bases, err := p.bases(r)
	return r, bases, err
}

// filesUnder returns the files at or under the given paths.
func (p *Profile) filesUnder(files blob.Tree, paths []string) (blob.Tree, error) {
	chosen := blob.Tree{}
	for _, given := range paths {
		want := given
		if rel, err := filepath.Rel(p.Dir, given); err == nil && filepath.IsAbs(given) {
			want = rel
		}
		found := files.Under(want)
		maps.Copy(chosen, found)
		if len(found) == 0 {
			return nil, problem.New("the release of %s ships nothing at %s", p.Name, given).
				Hint("paths are relative to the profile; to see what differs, run: hermes-distro status %s", p.Name)
		}
	}
	return chosen, nil
}
