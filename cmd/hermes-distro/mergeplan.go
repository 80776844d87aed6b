package main

import (
	"context"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
)

// mergePlan is a plan that merges files, as carryOut and its prompts need it.
type mergePlan interface {
	Empty() bool
	Conflicts() error
	RefuseCapabilities() error
	Diff() ([]install.Diff, error)

	subject() string // the name of what it changes
	capabilities() []install.Capability
	print(*app, *printer)
	// resolve has decide settle each conflict, and only then becomes the settled plan.
	resolve(ctx context.Context, decide func(reconcile.Conflict) (reconcile.Resolution, error)) error
}

// profilePlan is the mergePlan of a profile.
type profilePlan struct {
	*install.Plan
	slot **install.Plan // its place in a proposal
}

func (p *profilePlan) subject() string { return p.Profile }

func (p *profilePlan) capabilities() []install.Capability { return p.Capabilities }

func (p *profilePlan) print(a *app, to *printer) { a.printPlan(to, p.Plan) }

func (p *profilePlan) resolve(ctx context.Context, decide func(reconcile.Conflict) (reconcile.Resolution, error)) error {
	settled, err := p.Resolve(ctx, func(c install.Conflict) (install.Resolution, error) {
		answer, err := decide(reconcile.Conflict(c))
		switch answer.Side {
		case merge.Mine:
			return install.Mine(), err
		case merge.Theirs:
			return install.Theirs(), err
		}
		return install.Edited(answer.Content), err
	})
	if err == nil {
		p.Plan, *p.slot = settled, settled
	}
	return err
}
