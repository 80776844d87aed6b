package install

import (
	"context"
	"maps"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/payload"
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

// PlanRelease plans the update of the profile to a release.
func (p *Profile) PlanRelease(ctx context.Context, release *distro.Release, config ConfigPolicy) (*Plan, error) {
	if _, err := p.Origin(ctx); err != nil {
		return nil, err
	}
	if r := p.state; r.Origin == release.Origin && !r.Unsettled && p.adopted == nil && config != ForceConfig {
		return releasePlan(ActionUpdate, release, request{profile: p, after: r}), nil
	}
	return p.planRelease(ctx, ActionUpdate, release, config)
}

func releasePlan(action Action, release *distro.Release, req request) *Plan {
	plan := newPlan(action, req)
	plan.Newer = release.Newer
	plan.Warnings = append(plan.Warnings, release.Warnings...)
	if plan.From == nil || plan.From.Commit != release.Commit {
		plan.Notes = release.Notes
	}
	return plan
}

func (p *Profile) planRelease(ctx context.Context, action Action, release *distro.Release, config ConfigPolicy) (*Plan, error) {
	bases, err := p.bases(p.state)
	if err != nil {
		return nil, err
	}
	opts := payload.Options{Known: bases}
	if p.state != nil && p.state.Adopted {
		opts.Known = nil // those files never went through a rendering
	}
	files, err := release.Render(ctx, opts)
	if err != nil {
		return nil, err
	}
	return p.planPayload(ctx, action, release, files, bases, config)
}

func (p *Profile) planPayload(ctx context.Context, action Action, release *distro.Release, files *payload.Payload, bases blob.Tree, config ConfigPolicy) (*Plan, error) {
	after := &receipt{Format: stateFormat, Receipt: Receipt{Origin: release.Origin}}
	if p.state != nil {
		after.InstalledAt = p.state.InstalledAt // so that it is no difference; Apply stamps the time
		after.RolledBack = p.state.RolledBack && p.state.Origin == release.Origin
	}
	// Without a source, Hermes's own update declines the profile.
	stamp := *files.Manifest
	stamp.Name, stamp.Source, stamp.InstalledAt = p.Name, "", after.InstalledAt
	rendered := maps.Clone(files.Rendered)
	incoming := maps.Clone(files.Files)
	incoming[hermes.ManifestFile] = rendered.Add(stamp.Marshal())

	replace := generatedFiles()
	replace[hermes.ConfigFile] = config == ForceConfig && incoming[hermes.ConfigFile].Exists()
	plan := releasePlan(action, release, request{
		profile: p, after: after, stamp: &stamp, rendered: rendered,
		compare: reconcile.Input{
			Base: bases, Incoming: incoming, Replace: replace, KeepConfig: config == KeepConfig,
			Blobs: blob.Sources{rendered, files, p.blobs(ctx, true, p.state)},
		},
	})
	plan.Description = stamp.Description
	for _, o := range files.LeftOut {
		plan.LeftOut = append(plan.LeftOut, Omission(o))
	}
	for _, f := range files.Findings {
		plan.Warnings = append(plan.Warnings, f.String())
	}
	var err error
	if plan.Variables, err = p.variables(&stamp); err != nil {
		return nil, err
	}
	return plan.compared(ctx)
}

// generatedFiles returns the files that are written anew, not merged.
func generatedFiles() map[string]bool {
	return map[string]bool{hermes.ManifestFile: true, hermes.EnvExample: true}
}
