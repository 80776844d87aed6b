package team

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/policy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/update/team/internal/teamfile"
)

// Permitted joins what [install.Plan.Permitted] says of each member. A policy
// that cannot be read is reported once.
func (p *Plan) Permitted() error {
	var refusals []error
	for _, m := range p.Members {
		err := m.Permitted()
		if errors.Is(err, policy.ErrUnreadable) {
			return err
		}
		refusals = append(refusals, err)
	}
	return problem.Join(refusals...)
}

// Refusal returns what [Plan.Permitted] would say of the plans in Refused.
func (p *Plan) Refusal() error { return (&Plan{Members: p.Refused}).Permitted() }

// setAsideRefused moves the members that are refused to Refused, if they would keep
// another on a revoked release. Their pins stay as in old, which may be nil.
func (p *Plan) setAsideRefused(all []*entry, old *teamfile.Lock) {
	if !slices.ContainsFunc(all, func(e *entry) bool { return e.holdsRevoked && e.plan.Permitted() == nil }) {
		return
	}
	for _, e := range all {
		if e.plan == nil || e.plan.Permitted() == nil {
			continue
		}
		p.Members = slices.DeleteFunc(p.Members, func(m *install.Plan) bool { return m == e.plan })
		p.Refused = append(p.Refused, e.plan)
		delete(p.lock.Section(e.section), e.name)
		if pin, ok := cmp.Or(old, teamfile.NewLock()).Section(e.section)[e.name]; ok {
			p.lock.Section(e.section)[e.name] = pin
		}
	}
}

// planPolicy gives a profile that stays at its release the team's policy, and nothing else.
func (e planner) planPolicy(ctx context.Context, staying *install.Profile) (err error) {
	if staying.Overrides().Policy.Text != e.overrides.Policy.Text {
		e.plan, err = install.Converge(ctx, e.home, e.target, e.src, e.overrides, func(*distro.Origin) (*distro.Release, error) { return nil, nil })
	}
	return err
}

// readPolicy returns the policy that the team file names, if any.
func (r *layerReader) readPolicy() (policy.Stored, error) {
	file, at := r.sources.file, keyed.Path{"policy"}
	switch name := r.team.Policy; {
	case name == "" && file.Line(at) == 0:
		return policy.Stored{}, nil
	case name == "" || strings.Contains(name, "\n"):
		return policy.Stored{}, problem.Refused("%w", file.At(at, "policy names no file")).Hint("name one, as in: policy: ./policy.yaml")
	}
	stored, err := policy.Read(r.sources.absolute(strings.ReplaceAll(r.team.Policy, `\`, "/")))
	if err != nil {
		return stored, file.At(at, "%w", err)
	}
	if _, err := policy.Parse(stored.File, []byte(stored.Text)); err != nil {
		return stored, err
	}
	scanner, err := secrets.New(secrets.Options{})
	if err != nil {
		return stored, err
	}
	found := scanner.Text("policy.txt", stored.Text)
	if i := slices.IndexFunc(found, func(f problem.Finding) bool { return f.Blocks }); i >= 0 {
		return stored, problem.Refused("%w", problem.At(stored.File, found[i].Line, "the policy holds a secret")).Detail(found[i].Message).
			Hint("write ${NAME} or * in its place: a team's policy is stored with each profile")
	}
	return stored, nil
}

// keepPolicy names the policy that a profile has stored, which the first sync would otherwise lift.
func (d drafter) keepPolicy(p *install.Profile) {
	stored := p.Overrides().Policy
	switch file := d.relativeToFile(stored.File); {
	case stored.Text == "":
	case d.team.Policy == "":
		d.team.Policy = file
	case d.team.Policy != file:
		d.Warnings = append(d.Warnings, p.Name+" has the policy "+stored.File+", which a sync replaces by "+d.team.Policy)
	}
}
