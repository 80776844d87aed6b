package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// planFlags are the flags of every command that shows a plan and applies it.
type planFlags struct {
	dryRun         bool
	onConflict     sideFlag
	noCapabilities bool
	whose          string // "NAME: ", before a warning about one of several profiles
}

func (f *planFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the plan and change nothing")
}

// registerMerge adds the flags of a command whose plan can hold conflicts.
func (f *planFlags) registerMerge(cmd *cobra.Command) {
	f.register(cmd)
	cmd.Flags().Var(&f.onConflict, "on-conflict", "settle conflicting lines for one `side`: mine or theirs")
	cmd.Flags().BoolVar(&f.noCapabilities, "no-new-capabilities", false, "refuse a plan that lets Hermes run or reach anything new")
	completeFlag(cmd, "on-conflict", cobra.FixedCompletions([]string{"mine", "theirs"}, cobra.ShellCompDirectiveNoFileComp))
}

// releaseFlags are the flags of the commands that bring a release.
type releaseFlags struct {
	forceConfig, keepConfig, acceptMovedTag bool
}

func (f *releaseFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.forceConfig, "force-config", false, "replace config.yaml with the release's; yours is saved in history")
	cmd.Flags().BoolVar(&f.keepConfig, "keep-config", false, "leave config.yaml alone")
	cmd.Flags().BoolVar(&f.acceptMovedTag, "accept-moved-tag", false, "go on although the installed tag now names another commit")
}

func (f *releaseFlags) config() (install.ConfigPolicy, error) {
	switch {
	case f.forceConfig && f.keepConfig:
		return install.MergeConfig, problem.Usage("--force-config and --keep-config contradict each other").Hint("give only one of them")
	case f.forceConfig:
		return install.ForceConfig, nil
	case f.keepConfig:
		return install.KeepConfig, nil
	}
	return install.MergeConfig, nil
}

// outcome is a plan and what came of it, as --json gives it.
type outcome struct {
	Profile string `json:"profile"`
	// Status is "applied", "unchanged", "planned" (a dry run) or "failed".
	Status string          `json:"status"`
	Plan   *install.Plan   `json:"plan,omitempty"`
	Result *install.Result `json:"result,omitempty"`
	Error  *failure        `json:"error,omitempty"`
}

// applyOne is the whole of a command that makes one plan.
func (a *app) applyOne(ctx context.Context, plan *install.Plan, flags planFlags) error {
	o := a.apply(ctx, plan, flags)
	return a.conclude(o, o.Error)
}

// conclude ends a command that has printed its text and its errors as it went.
func (a *app) conclude(result any, failed *failure) error {
	err := a.show(result, func() {})
	if failed != nil {
		return failed
	}
	return err
}

// apply shows a plan, has it confirmed and carries it out. It reports any error.
func (a *app) apply(ctx context.Context, plan *install.Plan, flags planFlags) *outcome {
	o := &outcome{Profile: plan.Profile, Plan: plan}
	if err := a.review(ctx, o, flags); err != nil {
		return a.failed(ctx, o, err)
	}
	if o.Status != "" {
		return o
	}
	var err error
	a.busy("writing " + count(len(o.Plan.Changes), "file") + " in " + o.Profile)
	if o.Result, err = o.Plan.Apply(ctx); err != nil {
		return a.failed(ctx, o, err)
	}
	o.Status = "applied"
	for _, path := range o.Result.Skipped {
		a.warn(flags.whose + path + " changed meanwhile and was left as it is; the next update merges it")
	}
	if !a.json {
		a.printApplied(o.Plan)
	}
	return o
}

func (a *app) failed(ctx context.Context, o *outcome, err error) *outcome {
	o.Status = "failed"
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		o.Error = failureOf(errInterrupted) // printed as the program ends
	} else {
		o.Error = a.report(err)
	}
	return o
}

// review takes a plan up to the point of writing. It sets o.Status if the plan
// is not to be applied.
func (a *app) review(ctx context.Context, o *outcome, flags planFlags) error {
	a.warnAfter(flags.whose, o.Plan.Warnings)
	if o.Plan.Empty() {
		o.Status = "unchanged"
		if !a.json {
			a.printUnchanged(o.Plan)
		}
		return nil
	}
	settled, err := a.settle(ctx, o.Plan, flags)
	if err != nil {
		return err
	}
	o.Plan = settled
	if !a.json || !a.yes && !flags.dryRun {
		a.printPlan(a.screen(), o.Plan)
	}

	if err := o.Plan.Conflicts(); err != nil {
		return err
	}
	if err := o.Plan.RefuseCapabilities(); err != nil && flags.noCapabilities {
		return err
	}
	if flags.dryRun {
		o.Status = "planned"
		return nil
	}
	return a.confirm(ctx, "Proceed?")
}

// sideFlag is the value of --on-conflict.
type sideFlag string

func (s *sideFlag) String() string { return string(*s) }
func (s *sideFlag) Type() string   { return "side" }

func (s *sideFlag) Set(value string) error {
	if _, ok := sides[value]; !ok {
		return problem.Usage("it must be mine or theirs")
	}
	*s = sideFlag(value)
	return nil
}
