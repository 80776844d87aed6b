package install

import (
	"cmp"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/revoked"
)

// Revoked returns the reason for which the installed release is revoked, or "". It
// goes by what the home has seen of its registries, and uses no network.
func (p *Profile) Revoked() (string, error) {
	record, err := p.revocation(p.state.origin())
	if record == nil {
		return "", err
	}
	return record.Reason, nil
}

// revocation returns that of a release, or nil. The release may be nil too.
func (p *Profile) revocation(o *distro.Origin) (*revoked.Record, error) {
	if o == nil {
		return nil, nil
	}
	known, err := revoked.Load(p.home.Root())
	held := cmp.Or(p.state.origin(), &distro.Origin{}).Commit
	return known.Binding(o.Registry, o.RegistryURL, held).Find(o.Commit, o.Path, o.Entry), err
}

// refuseRevoked refuses a plan that brings in files of a revoked release. Its
// holder can still be uninstalled, and be given keys and settings.
func (p *Plan) refuseRevoked() error {
	if p.action == ActionSetup && !p.installsRelease {
		return nil
	}
	record, err := p.profile.revocation(p.after.origin())
	if record == nil {
		return err
	}
	return problem.Refused("%w", *record).Detail("the "+string(p.action)+" of "+p.profile.Name+" would leave it installed; nothing was changed").
		Hint("to choose a good release, see: hermes-distro versions %s/%s", record.Registry, record.Name)
}

// noteReturn marks a plan that goes back from a withdrawn release. What a team's
// layer or an answer brings is no part of that, so they have to stay the same.
func (p *Plan) noteReturn(release *distro.Release) {
	before := p.profile.state
	p.returns = before.origin() != nil && release.IsReturn(before.Origin) && before.sameLayers(p.after)
	p.Return = p.returns
}
