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
	// Refusal says what the team's policy does not allow in the step, and
	// FirstRefusal what it does not allow in a first install of To. Either may be nil.
	Refusal, FirstRefusal error `json:"-"`
}

func init() { bridge.Compare = compare }

// compare reviews the step between two releases, both under a team's layers, for
// the profile or library of a name. It reads no profile, and applies only the
// policies of set. If from is nil or cannot be read, all of to is reviewed. If to is nil,
// the profile is a hand-made one, and only the policy is applied.
func compare(ctx context.Context, home *distro.Home, name string, from *distro.Origin, to *distro.Release, layers payload.Overrides, set policy.Set) (*Comparison, error) {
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
	c.FirstRefusal = plan.permittedBy(set)
	c.Refusal = c.FirstRefusal
	if from != nil && to != nil {
		plan.From = from
		plan.explainStep(ctx, to)
		before, err := plan.planEarlier(ctx, *from, to, layers)
		if err != nil {
			return nil, err
		}
		if before != nil {
			if err := plan.reviewSince(ctx, before); err != nil {
				return nil, err
			}
			c.Refusal = plan.permittedSince(before, set)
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
		passed.Notes = scanner.Redact(passed.Notes)
		c.PassedNotes = append(c.PassedNotes, passed)
	}
	c.Major, c.Capabilities, c.Instructions, c.Warnings = plan.Major, plan.Capabilities, plan.Instructions, scanner.RedactAll(plan.Warnings)
	return c, nil
}

// emptyProfile has a folder that nothing makes, so its plans are those of a first install.
func emptyProfile(home *distro.Home, name string) *Profile {
	return &Profile{Name: name, Dir: home.Hermes().DistroPath("no-profile"), home: home}
}

// planEarlier plans a first install of from. If that cannot be read, it warns and returns nil.
func (p *Plan) planEarlier(ctx context.Context, from distro.Origin, to *distro.Release, layers payload.Overrides) (*Plan, error) {
	const whole = ", so the new release is reviewed whole"
	switch {
	case from.Commit == to.Commit && from.Path == to.Path:
		return p, nil
	case from.Follows == distro.FollowsDirectory:
		p.Warnings = append(p.Warnings, "a lock keeps no copy of a directory's earlier files"+whole)
		return nil, nil
	}
	old := *to // for its home
	old.Origin = from
	before, err := p.profile.planRelease(ctx, wanted{action: ActionInstall, release: &old, overrides: layers})
	if err != nil {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the old commit %.12s cannot be read (%v)"+whole, from.Commit, err))
		return nil, ctx.Err()
	}
	return before, nil
}

// filesSince returns the change between two first installs.
func (p *Plan) filesSince(before *Plan) ([]review.File, blob.Source) {
	oldFiles, oldContents := review.FilesOf(p.Dir, before.result)
	newFiles, newContents := review.FilesOf(p.Dir, p.result)
	return review.Step(oldFiles, newFiles), blob.Sources{newContents, oldContents}
}

// reviewSince narrows the review of a first install to what differs from an earlier one.
func (p *Plan) reviewSince(ctx context.Context, before *Plan) error {
	files, contents := p.filesSince(before)
	found, err := review.Summarize(ctx, files, contents, p.profile.kind)
	p.setReview(found)
	return err
}

// permittedSince judges a first install as a profile that holds an earlier one would.
func (p *Plan) permittedSince(before *Plan, set policy.Set) error {
	files, contents := p.filesSince(before)
	breaches, err := set.Change(files, contents, p.profile.kind, false)
	if err != nil {
		return err
	}
	if p.From.Source != p.To.Source || p.From.Path != p.To.Path || p.From.Commit != p.To.Commit {
		breaches = append(p.releaseBreaches(set), breaches...)
	}
	return p.refusal(breaches)
}
