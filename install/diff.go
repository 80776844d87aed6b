package install

import (
	"context"
	"fmt"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
)

// Diff is the difference in one file.
type Diff struct {
	Change
	// Patch is a unified diff, or one line that says why there is none. Config
	// and cron jobs are shown by value. Secrets are masked in every file.
	Patch string `json:"patch"`
}

// Diff shows what the plan does to each file. A conflict is shown as if it were
// settled by [Theirs].
func (p *Plan) Diff() ([]Diff, error) {
	if p.result == nil {
		return []Diff{}, nil
	}
	return p.profile.diffs(p.result.Preview(p.compare.Incoming), p.result)
}

func (p *Profile) diffs(steps []reconcile.Step, contents blob.Source) ([]Diff, error) {
	d := p.differ(contents)
	all := []Diff{}
	for i, change := range changesOf(steps) {
		if !steps[i].Writes() {
			continue
		}
		text, err := d.Patch(steps[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", change.Path, err)
		}
		all = append(all, Diff{change, text})
	}
	return all, nil
}

func (p *Profile) differ(contents blob.Source) reconcile.Differ {
	return reconcile.NewDiffer(p.home.Hermes(), p.formats(), contents)
}

// Status lists what differs from the installed release: edited, deleted and
// linked files, and files added to a shipped skill. For config.yaml and cron
// jobs only values count, and Notes names them. It needs no network.
func (p *Profile) Status(ctx context.Context) ([]Change, error) {
	if p.HasLayerOnly() {
		return p.layerStatus()
	}
	steps, _, err := p.drift(ctx, false)
	return changesOf(steps), err
}

// layerStatus lists where a hand-made profile differs from the team's layer.
func (p *Profile) layerStatus() ([]Change, error) {
	plan := newPlan(ActionUpdate, request{profile: p, after: p.state})
	settings, err := plan.noteOverruled()
	changes := []Change{}
	if len(plan.Overruled) > len(settings) {
		changes = append(changes, Change{Path: hermes.SoulFile, Kind: ChangeEdited, Notes: []string{"the team's section"}})
	}
	if len(settings) > 0 {
		changes = append(changes, Change{Path: hermes.ConfigFile, Kind: ChangeEdited, Notes: plan.Overruled[:len(settings)]})
	}
	return changes, err
}

// Unsettled reports whether some changes of the installed release have yet to
// arrive, because their files were skipped, are links or were to be left alone.
// [Profile.Status] compares those files with an earlier release.
func (p *Profile) Unsettled() bool { return p.state != nil && p.state.Unsettled }

// Diff shows what [Profile.Status] lists, from the release to the profile.
func (p *Profile) Diff(ctx context.Context) ([]Diff, error) {
	steps, contents, err := p.drift(ctx, true)
	if err != nil {
		return nil, err
	}
	return p.diffs(steps, contents)
}

func (p *Profile) drift(ctx context.Context, fetch bool) ([]reconcile.Step, blob.Source, error) {
	r, bases, err := p.shipped()
	if err != nil {
		return nil, nil, err
	}
	disk, blobs := reconcile.NewDisk(p.Dir), p.blobs(r)
	if fetch {
		blobs = blob.Sources{blobs, p.fetching(ctx, r)}
	}
	steps, err := reconcile.Drift(ctx, disk, bases, blobs, p.formats())
	return steps, blob.Sources{disk, blobs}, err
}
