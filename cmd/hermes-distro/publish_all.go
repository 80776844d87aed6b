package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// publishAll is publish --recursive. It stops at the first release that fails.
func (a *app) publishAll(ctx context.Context, dir string, opts publish.Options, listing listingFlags, flags planFlags) error {
	plans, err := publish.PrepareAll(ctx, a.home, dir, opts)
	if err != nil {
		return err
	}
	for _, plan := range plans {
		a.warnOfFolder(plan.Path, plan.Warnings)
	}
	if err := a.listAll(ctx, plans, listing); err != nil {
		return err
	}
	var all, pending []*publication
	for _, plan := range plans {
		p := &publication{statusUnchanged, &plan.Release, plan, plan.Listing}
		all = append(all, p)
		if !plan.Empty() {
			p.Status = statusPlanned
			pending = append(pending, p)
		}
	}
	started := false
	done, err := a.carryOut(ctx, flags, proposal{
		empty: len(pending) == 0,
		print: func(out *printer) {
			for _, p := range pending {
				a.printRelease(out, p.Plan, listing)
			}
		},
		doing: "publishing",
		apply: func() error {
			started = true
			return a.applyInTurn(ctx, pending)
		},
	})
	if err != nil && !started {
		return err
	}
	if done == statusApplied {
		done = statusUnchanged
		if slices.ContainsFunc(all, func(p *publication) bool { return p.Status == statusPublished }) {
			done = statusPublished
		}
	}
	return problem.Join(err, a.show(struct {
		Status        status         `json:"status"`
		Distributions []*publication `json:"distributions"`
	}{done, all}, func() {
		for _, p := range all {
			if p.Status == statusUnchanged {
				a.printOut(p.Release)
			} else {
				a.printPublished(p)
			}
		}
	}))
}

func (a *app) listAll(ctx context.Context, plans []*publish.Plan, listing listingFlags) error {
	if listing.registry == "" {
		return nil
	}
	folders := map[string]string{}
	for _, plan := range plans {
		if other, taken := folders[plan.Name]; taken {
			return problem.New("%s and %s are both named %s, and a registry lists a name once", other, plan.Path, plan.Name).Hint("rename one in its manifest")
		}
		folders[plan.Name] = plan.Path
		if err := plan.ListIn(ctx, a.registries, listing.registry, listing.branch); err != nil {
			return fmt.Errorf("%s: %w", plan.Name, err)
		}
	}
	return nil
}

func (a *app) applyInTurn(ctx context.Context, pending []*publication) error {
	for _, p := range pending {
		release, err := p.Plan.Apply(ctx)
		p.Registry = p.Plan.Listing
		if p.Registry != nil {
			a.warnOfFolder(p.Plan.Path, p.Registry.Warnings)
		}
		if err != nil {
			p.Status = statusFailed
			return problem.New("%s: %w", p.Plan.Name, err).Inherit(err).Hint("what is published stays so, and the same command does the rest")
		}
		p.Status, p.Release = appliedStatus(p.Plan), release
	}
	return nil
}

func (a *app) warnOfFolder(folder string, warnings []string) {
	for _, warning := range warnings {
		if folder != "" {
			warning = folder + ": " + warning
		}
		a.warn(warning)
	}
}
