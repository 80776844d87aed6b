package main

import (
	"context"
	"slices"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/update/team"
)

// status is what came of a plan, as --json gives it.
type status string

const (
	statusUnchanged status = "unchanged"
	statusPlanned   status = "planned" // a dry run
	statusApplied   status = "applied"
	statusFailed    status = "failed"
)

// proposal is a plan of any kind, as carryOut needs it.
type proposal struct {
	empty bool
	print func(*printer) // shows the plan
	// plans are the changes to profiles that it holds, if any. carryOut replaces in
	// place each one whose conflicts it settles.
	plans []*install.Plan
	other mergePlan // a merge into something that is no profile, if any
	doing string    // the progress line while apply runs
	apply func() error
}

// merges returns the plans that can hold conflicts and capabilities.
func (p proposal) merges() (all []mergePlan) {
	for i := range p.plans {
		all = append(all, &profilePlan{p.plans[i], &p.plans[i]})
	}
	if p.other != nil {
		all = append(all, p.other)
	}
	return all
}

// check joins the faults that the plans have of one kind.
func (p proposal) check(fault func(mergePlan) error) error {
	var faults []error
	for _, plan := range p.merges() {
		faults = append(faults, fault(plan))
	}
	return problem.Join(faults...)
}

// permitted joins the refusals of the policies.
func (p proposal) permitted() error { return (&team.Plan{Members: p.plans}).Permitted() }

// carryOut shows a plan, has its conflicts settled, has it confirmed and applies
// it. Every command that changes something by a plan goes through here. The status
// is statusFailed exactly when there is an error.
func (a *app) carryOut(ctx context.Context, flags planFlags, p proposal) (status, error) {
	if p.empty {
		if err := p.permitted(); err != nil { // a policy that cannot be read
			return statusFailed, err
		}
		return statusUnchanged, nil
	}
	unsettled := slices.Clone(p.plans)
	if side, ok := sides[flags.onConflict]; ok {
		always := func(mergePlan, reconcile.Conflict) (reconcile.Resolution, error) { return side, nil }
		if err := p.resolve(ctx, always); err != nil {
			return statusFailed, err
		}
	}
	asks := !a.yes && !flags.dryRun
	if asks || !a.json {
		p.print(a.screen())
	}
	if err := p.permitted(); err != nil {
		return statusFailed, err
	}
	if asks && isTerminal(a.stdin) {
		if err := a.settle(ctx, p); err != nil {
			return statusFailed, err
		}
		if err := p.permitted(); err != nil { // for what the settled files bring
			return statusFailed, err
		}
	}
	for i, plan := range p.plans { // the warnings that settling added
		a.warnAfter(plan.Profile+": ", plan.Warnings[len(unsettled[i].Warnings):])
	}
	if err := p.check(mergePlan.Conflicts); err != nil {
		return statusFailed, err
	}
	if err := p.check(mergePlan.RefuseCapabilities); err != nil && flags.noCapabilities {
		return statusFailed, err
	}
	if flags.dryRun {
		return statusPlanned, nil
	}
	if err := a.confirmViewing(ctx, "Proceed?", a.viewer(p)); err != nil {
		return statusFailed, err
	}
	a.busy(p.doing)
	if err := p.apply(); err != nil {
		return statusFailed, err
	}
	return statusApplied, nil
}

// viewer returns what "v" does at a prompt, or nil where it is not offered.
func (a *app) viewer(p proposal) func() {
	if len(p.merges()) == 0 || !isTerminal(a.stdin) {
		return nil
	}
	return func() { a.view(p) }
}

// view shows each plan as -v would, and its diff.
func (a *app) view(p proposal) {
	defer func(was bool) { a.verbose = was }(a.verbose)
	a.verbose = true
	for _, plan := range p.merges() {
		if plan.Empty() {
			continue
		}
		a.errOut.line("")
		plan.print(a, a.errOut)
		diffs, err := plan.Diff()
		if err != nil {
			a.warn("cannot show the change: " + err.Error())
		}
		printDiffs(a.errOut, diffs)
	}
	a.errOut.line("")
}
