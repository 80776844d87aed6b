package team

import (
	"errors"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/policy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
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
