package install

import (
	"context"
	"fmt"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/bridge"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/policy"
	"github.com/hermesdistro/hermes-distro/internal/review"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// Comparison is the step from one release to another in a profile that nobody has
// edited. Its fields are as in a [Plan].
type Comparison struct {
	From         *distro.Origin        `json:"from"`
	To           *distro.Origin        `json:"to"`
	Major        bool                  `json:"major,omitempty"`
	Notes        string                `json:"notes,omitempty"`
	PassedNotes  []distro.VersionNotes `json:"passed_notes,omitempty"`
	Capabilities []Capability          `json:"capabilities"`
	Instructions []Instruction         `json:"instructions"`
	Warnings     []string              `json:"warnings"`
	// Refusal says what the team's policy does not allow in To, or is nil.
	Refusal error `json:"-"`
}

func init() { bridge.Compare = compare }

// compare reviews the step between two releases, both under a team's layers, for
// the profile or library of a name. It reads no profile, and no policy but the
// team's. If from is nil or cannot be read, all of to is reviewed. If to is nil,
// the profile is a hand-made one, and only the policy is applied.
func compare(ctx context.Context, home *distro.Home, name string, from *distro.Origin, to *distro.Release, layers payload.Overrides) (*Comparison, error) {
	empty := emptyProfile(home, name)
	empty.kind = target.KindOf(name)
	var plan *Plan
	var err error
	if to == nil {
		plan, err = empty.planLayer(ctx, ActionUpdate, layers)
	} else {
		plan, err = empty.planRelease(ctx, wanted{action: ActionInstall, release: to, overrides: layers, fromTeam: true})
	}
	if err != nil {
		return nil, err
	}
	c := &Comparison{From: from, To: plan.To}
	if layers.Policy != (policy.Stored{}) {
		team, err := policy.Parse(layers.Policy.File, []byte(layers.Policy.Text))
		if err != nil {
			return nil, err
		}
		c.Refusal = plan.permittedBy(policy.Set{team})
	}
	if from != nil && to != nil {
		plan.From = from
		plan.explainStep(ctx, to)
		if err := plan.reviewSince(ctx, *from, to, layers); err != nil {
			return nil, err
		}
	}
	scanner, err := empty.differ(blob.Memory{}).Scanner()
	if err != nil {
		return nil, err
	}
	if from == nil || to != nil && from.Commit != to.Commit {
		c.Notes = scanner.Redact(plan.Notes)
	}
	for _, passed := range plan.PassedNotes {
		c.PassedNotes = append(c.PassedNotes, distro.VersionNotes{Version: passed.Version, Notes: scanner.Redact(passed.Notes)})
	}
	c.Major, c.Capabilities, c.Instructions, c.Warnings = plan.Major, plan.Capabilities, plan.Instructions, scanner.RedactAll(plan.Warnings)
	return c, nil
}

// emptyProfile has a folder that nothing makes, so its plans are those of a first install.
func emptyProfile(home *distro.Home, name string) *Profile {
	return &Profile{Name: name, Dir: home.Hermes().DistroPath("no-profile"), home: home}
}

// reviewSince narrows the review of a first install to what differs from an older release.
func (p *Plan) reviewSince(ctx context.Context, from distro.Origin, to *distro.Release, layers payload.Overrides) error {
	const whole = "%s, so the new release is reviewed whole"
	before := p
	switch {
	case from.Commit == to.Commit && from.Path == to.Path:
	case from.Follows == distro.FollowsDirectory:
		p.Warnings = append(p.Warnings, fmt.Sprintf(whole, "a lock keeps no copy of a directory's earlier files"))
		return nil
	default:
		old := *to // for its home
		old.Origin = from
		var err error
		if before, err = p.profile.planRelease(ctx, wanted{action: ActionInstall, release: &old, overrides: layers}); err != nil {
			p.Warnings = append(p.Warnings, fmt.Sprintf(whole, fmt.Sprintf("the old commit %.12s cannot be read (%v)", from.Commit, err)))
			return ctx.Err()
		}
	}
	oldFiles, oldContents := review.FilesOf(p.Dir, before.result)
	newFiles, newContents := review.FilesOf(p.Dir, p.result)
	found, err := review.Between(ctx, oldFiles, newFiles, blob.Sources{newContents, oldContents}, p.profile.kind)
	p.setReview(found)
	return err
}
