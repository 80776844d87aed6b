package install

import (
	"cmp"

	"github.com/hermesdistro/hermes-distro/internal/policy"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/review"
)

// Permitted returns an error that wraps distro.ErrRefused if the plan brings a revoked
// release or what a policy does not allow, or if a policy cannot be read. The policies are those of
// the machine, the home and the profile's team, as they are at the time of the call.
// [Plan.Apply] calls it; call it first so as not to ask about a plan that will be refused.
func (p *Plan) Permitted() error {
	if err := p.refuseRevoked(); err != nil {
		return err
	}
	if p.action == ActionUninstall { // it can break no policy, not even one that cannot be read
		return nil
	}
	set, err := policy.Load(p.profile.home.Root(), p.teamPolicy())
	if err != nil {
		return err
	}
	return p.permittedBy(set)
}

func (p *Plan) permittedBy(set policy.Set) error {
	if len(set) == 0 || p.result == nil {
		return nil
	}
	files, contents := review.FilesOf(p.profile.Dir, p.result)
	inFiles, err := set.Change(files, contents, p.profile.kind, !p.profile.exists || p.profile.vacant())
	if err != nil {
		return err
	}
	return p.refusal(append(p.releaseBreaches(set), inFiles...))
}

// refusal returns nil for no breach.
func (p *Plan) refusal(breaches []policy.Breach) error {
	if len(breaches) == 0 {
		return nil
	}
	search, err := p.profile.newKeySearch()
	if err != nil {
		return err
	}
	return policy.Refusal("the "+string(p.action)+" of "+p.profile.Name, policy.Redacted(breaches, search.scanner))
}

// teamPolicy returns the stored one, which only the team file can replace.
func (p *Plan) teamPolicy() policy.Stored {
	planned := cmp.Or(p.after, &receipt{}).Overrides.Policy
	if p.fromTeam {
		return planned
	}
	return cmp.Or(p.profile.Overrides().Policy, planned)
}

// releaseBreaches judges the release, unless the profile is known to hold it already.
func (p *Plan) releaseBreaches(set policy.Set) []policy.Breach {
	from, to := p.profile.state.origin(), p.after.origin()
	switch {
	case p.action == ActionImport:
		return set.Release(policy.Archive, "", "")
	case to == nil:
		return nil
	case from != nil && p.profile.adopted == nil && from.Source == to.Source && from.Path == to.Path && from.Commit == to.Commit:
		return nil
	}
	return set.Release(to.Source, to.Path, to.Signer)
}

// under returns the receipt, which may be nil, with another policy of its team.
// Without a release, the policy is a layer over a hand-made profile.
func (r *receipt) under(team policy.Stored) *receipt {
	if r == nil && team.Text == "" {
		return nil
	}
	bound := receipt{HandMade: true}
	if r != nil {
		bound = *r
	}
	bound.Overrides.Policy = team
	if bound.Format == layersFormat && bound.format() < layersFormat {
		bound.Format = bound.format() // so that older programs open it again
	}
	return &bound
}

// policyRequest asks for a change of the team's policy alone, which needs none of the release's files.
func (p *Profile) policyRequest(team policy.Stored) request {
	return request{profile: p, after: p.state.under(team), fromTeam: true, compare: reconcile.Input{Blobs: p.blobs(p.state)}}
}

// changesOnlyPolicy reports whether a rollback would find nothing to undo in the change.
func (e *entry) changesOnlyPolicy() bool {
	before, after := cmp.Or(e.Before, &receipt{HandMade: true}), cmp.Or(e.After, &receipt{HandMade: true})
	return !e.Created && len(e.Files) == 0 && before.Overrides.Policy.Text != after.Overrides.Policy.Text &&
		before.HandMade == after.HandMade && before.Origin == after.Origin && before.RolledBack == after.RolledBack &&
		before.under(after.Overrides.Policy).sameLayers(after)
}
