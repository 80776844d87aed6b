package main

import "context"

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
	gates gates          // nil if the plan can hold neither conflicts nor capabilities
	doing string         // the progress line while apply runs
	apply func() error
}

// gates are the checks that can stop a plan once it has been shown.
type gates interface {
	Conflicts() error
	RefuseCapabilities() error
}

// carryOut shows a plan, has it confirmed and applies it. Every command that
// changes something by a plan goes through here. The status is statusFailed
// exactly when there is an error.
func (a *app) carryOut(ctx context.Context, flags planFlags, p proposal) (status, error) {
	if p.empty {
		return statusUnchanged, nil
	}
	asks := !a.yes && !flags.dryRun && !flags.unasked
	if asks || !a.json && !flags.unasked {
		p.print(a.screen())
	}
	if p.gates != nil {
		if err := p.gates.Conflicts(); err != nil {
			return statusFailed, err
		}
		if err := p.gates.RefuseCapabilities(); err != nil && flags.noCapabilities {
			return statusFailed, err
		}
	}
	if flags.dryRun {
		return statusPlanned, nil
	}
	if asks {
		if err := a.confirm(ctx, "Proceed?"); err != nil {
			return statusFailed, err
		}
	}
	a.busy(p.doing)
	if err := p.apply(); err != nil {
		return statusFailed, err
	}
	return statusApplied, nil
}
