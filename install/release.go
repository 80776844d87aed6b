package install

import (
	"context"
	"maps"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
)

// ConfigPolicy says what a new release does to an existing config.yaml.
type ConfigPolicy int

// The policies.
const (
	MergeConfig ConfigPolicy = iota // by key; the user's values win a tie
	KeepConfig                      // leave the file alone
	ForceConfig                     // replace it; the old one is saved in history
)

// wanted is a release, and how it is to be installed.
type wanted struct {
	action    Action
	release   *distro.Release
	config    ConfigPolicy
	overrides payload.Overrides
	files     *payload.Payload  // the release's rendering, if it has been made
	answers   map[string]string // given now; the stored ones apply too
	edits     map[string]reconcile.Edit
	// fromTeam says that overrides come from the team file, where a fault can be
	// mended. It is then an error, and in stored ones a warning.
	fromTeam bool
}

// PlanRelease plans the update of the profile to a release.
func (p *Profile) PlanRelease(ctx context.Context, release *distro.Release, config ConfigPolicy) (*Plan, error) {
	if _, err := p.Origin(ctx); err != nil {
		return nil, err
	}
	return p.planIfNew(ctx, wanted{action: ActionUpdate, release: release, config: config, overrides: p.Overrides()})
}

// planIfNew skips the comparison if the receipt shows that there is nothing to do.
func (p *Profile) planIfNew(ctx context.Context, want wanted) (*Plan, error) {
	r := p.state
	switch {
	case r == nil || r.Origin != want.release.Origin || !r.Overrides.SameEffect(want.overrides) ||
		r.Unsettled || p.adopted != nil || want.config == ForceConfig:
		return p.planRelease(ctx, want)
	case r.Overrides.Equal(want.overrides):
		return want.plan(request{profile: p, after: r}), nil
	}
	return want.plan(p.policyRequest(want.overrides.Policy)).compared(ctx)
}

func (want wanted) plan(req request) *Plan {
	req.fromTeam = want.fromTeam
	plan := newPlan(want.action, req)
	plan.Newer, plan.Yanked = want.release.Newer, want.release.Yanked
	for _, line := range want.release.Warnings {
		plan.warn(problem.Finding{Rule: "release", Message: line})
	}
	if plan.From == nil || plan.From.Commit != want.release.Commit {
		plan.Notes = want.release.Notes
	}
	return plan
}

func (p *Profile) planRelease(ctx context.Context, want wanted) (*Plan, error) {
	bases, err := p.bases(p.state)
	if err != nil {
		return nil, err
	}
	after := &receipt{Receipt: Receipt{Origin: want.release.Origin}, Overrides: want.overrides}
	opts := payload.Options{Overrides: want.overrides, Library: p.IsLibrary()}
	if before := p.state; before != nil {
		after.InstalledAt = before.InstalledAt // keeps the manifests equal; Apply sets the real time
		after.RolledBack = before.RolledBack && before.Origin == after.Origin
		if !before.Adopted { // Hermes copied those files without rendering them
			opts.Known = bases
		}
	}
	files := want.files
	if files == nil {
		if files, err = want.release.Render(ctx, opts); err != nil {
			return nil, err
		}
	}

	files, unused, faults, err := p.answer(ctx, files, want.answers, after)
	if err != nil {
		return nil, err
	}
	if files, err = files.WithSoul(want.overrides.Soul); err != nil {
		return nil, err
	}

	rendered := maps.Clone(files.Rendered)
	plan := want.plan(request{
		profile: p, after: after, refetch: p.state, installsRelease: true, rendered: rendered, keepsBases: gitstore.IsOffline(ctx),
		compare: reconcile.Input{
			Base: bases, Incoming: maps.Clone(files.Files), Replace: p.generatedFiles(), Keep: map[string]bool{hermes.ConfigFile: want.config == KeepConfig},
			Blobs: blob.Sources{rendered, files, p.blobs(p.state)}, Edits: want.edits,
		},
	})
	plan.compare.Replace[hermes.ConfigFile] = want.config == ForceConfig && files.Files[hermes.ConfigFile].Exists()
	if files.UnsafeConfig() { // the last good config stays, and stays the base
		plan.compare.Incoming[hermes.SetAsideConfig] = files.Files[hermes.ConfigFile]
		plan.compare.Incoming.Set(hermes.ConfigFile, bases[hermes.ConfigFile])
		plan.compare.Replace[hermes.ConfigFile] = false
	}
	faults = append(faults, plan.resumeOnce(files.Jobs())...)
	if want.fromTeam && faults != nil {
		return nil, problem.Join(faults...)
	}
	for _, fault := range faults {
		plan.warn(problem.Finding{Rule: "team-layer", Message: fault.Error(), Hint: "correct the team file, and sync"})
	}
	for _, f := range unused {
		plan.warn(f)
	}
	plan.explainStep(ctx, want.release)
	plan.noteReturn(want.release)
	for _, o := range files.LeftOut {
		plan.LeftOut = append(plan.LeftOut, Omission(o))
	}
	for _, f := range files.Findings {
		f.Hint = "" // it is for the author, not the recipient
		plan.warn(f)
	}
	if !p.IsLibrary() {
		if want.config == MergeConfig && !files.UnsafeConfig() {
			plan.followRenames(files.Manifest.Renamed.Config)
			if err := plan.withdrawSettings(); err != nil {
				return nil, err
			}
		}
		// Without a source, Hermes's own update declines the profile.
		stamp := *files.Manifest
		stamp.Name, stamp.Source, stamp.InstalledAt = p.Name, "", after.InstalledAt
		plan.stamp, plan.Description = &stamp, stamp.Description
		plan.compare.Incoming[hermes.ManifestFile] = rendered.Add(stamp.Marshal())
		if err := p.listVariables(plan, &stamp); err != nil {
			return nil, err
		}
	}
	return plan.compared(ctx)
}

// generatedFiles returns the files that are written anew, not merged.
func (p *Profile) generatedFiles() map[string]bool {
	if p.IsLibrary() {
		return map[string]bool{}
	}
	return map[string]bool{hermes.ManifestFile: true, hermes.EnvExample: true}
}
