package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/revoked"
)

// planFlags are the flags of every command that shows a plan and applies it.
type planFlags struct {
	dryRun         bool
	onConflict     string // a key of sides, or ""
	noCapabilities bool
	prefix         string // "NAME: ", before a warning about one of several profiles
	setupFollows   bool   // and says what is left to do
	// replan, if set, makes the plan again after another process has gone first.
	replan func() (*install.Plan, error)
}

func (f *planFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the plan and change nothing")
}

// registerMerge adds the flags of a command whose plan can hold conflicts.
func (f *planFlags) registerMerge(cmd *cobra.Command) {
	f.register(cmd)
	cmd.Flags().Func("on-conflict", "settle conflicting lines for one `side`: mine or theirs", func(value string) error {
		if _, ok := sides[value]; !ok {
			return problem.Usage("it must be mine or theirs")
		}
		f.onConflict = value
		return nil
	})
	f.registerRefusal(cmd)
	completeFlag(cmd, "on-conflict", cobra.FixedCompletions([]string{"mine", "theirs"}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *planFlags) registerRefusal(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.noCapabilities, "no-new-capabilities", false, "refuse a plan that lets Hermes run or reach anything new")
}

// releaseFlags are the flags of the commands that install a release.
type releaseFlags struct{ forceConfig, keepConfig bool }

func (f *releaseFlags) register(cmd *cobra.Command, acceptMovedTag *bool, trust *distro.Trust) {
	registerTrust(cmd, trust)
	cmd.Flags().BoolVar(&f.forceConfig, "force-config", false, "replace config.yaml with the release's; yours is saved in history")
	cmd.Flags().BoolVar(&f.keepConfig, "keep-config", false, "leave config.yaml alone")
	cmd.Flags().BoolVar(acceptMovedTag, "accept-moved-tag", false, "go on although the installed tag now names another commit")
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

// registerTrust adds the flags of every command that checks a release's signature.
func registerTrust(cmd *cobra.Command, trust *distro.Trust) {
	cmd.Flags().StringVar(&trust.AllowedSigners, "allowed-signers", "", "require a signature by a key in this `file`, in git's format")
	cmd.Flags().BoolVar(&trust.RequireSigned, "require-signed", false, "refuse a release without a verified SSH signature")
	cmd.Flags().BoolVar(&trust.AcceptSigner, "accept-signer", false, "go on although the release is not signed as before, and remember that")
}

// outcome is a plan and what came of it, as --json gives it.
type outcome struct {
	Profile string          `json:"profile"`
	Status  status          `json:"status"`
	Plan    *install.Plan   `json:"plan,omitempty"`
	Result  *install.Result `json:"result,omitempty"`
	Setup   *setupResult    `json:"setup,omitempty"` // of an install with setup's flags
	Error   *failure        `json:"error,omitempty"`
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

// apply takes one profile's plan through carryOut. It reports any error.
func (a *app) apply(ctx context.Context, plan *install.Plan, flags planFlags) *outcome {
	o := &outcome{Profile: plan.Profile, Plan: plan}
	a.warnAfter(flags.prefix, plan.Warnings)
	plans := []*install.Plan{plan}
	var err error
	o.Status, err = a.carryOut(ctx, flags, proposal{
		empty: plan.Empty(),
		print: func(p *printer) { a.printPlan(p, plans[0]) },
		plans: plans,
		doing: "writing " + count(len(plan.Changes), "file") + " in " + plan.Profile,
		apply: func() (err error) {
			o.Result, err = plans[0].Apply(ctx)
			return err
		},
	})
	o.Plan = plans[0]
	if errors.Is(err, problem.ErrOvertaken) && flags.replan != nil {
		a.warn("another process changed " + plan.Profile + " first, so the plan is made again")
		if plan, err = flags.replan(); err == nil {
			return a.apply(ctx, plan, flags)
		}
	}
	a.warnSkipped(flags.prefix, o.Plan, o.Result)
	if err != nil {
		return a.failed(ctx, o, err)
	}
	switch {
	case a.json:
	case o.Status == statusUnchanged:
		a.printUnchanged(o.Plan)
	case o.Status == statusApplied:
		a.printApplied(o.Plan, o.Result)
		if !flags.setupFollows {
			a.printNext(o.Plan)
		}
	}
	return o
}

// warnSkipped names the files that changed between a plan and its result, which
// may be nil, and gives the result's warnings.
func (a *app) warnSkipped(prefix string, plan *install.Plan, result *install.Result) {
	if result == nil {
		return
	}
	later := ""
	if plan.Action == install.ActionInstall || plan.Action == install.ActionUpdate {
		later = "; the next update merges it"
	}
	for _, path := range result.Skipped {
		a.warn(prefix + path + " changed meanwhile and was left as it is" + later)
	}
	a.warnAfter(prefix, result.Warnings)
}

func (a *app) failed(ctx context.Context, o *outcome, err error) *outcome {
	o.Status = statusFailed
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		o.Error = failureOf(errInterrupted) // printed as the program ends
	} else {
		o.Error = a.report(a.noteRevoked(ctx, o.Profile, err))
	}
	return o
}

// noteRevoked adds to a failure that the profile stays on a revoked release, if it does.
func (a *app) noteRevoked(ctx context.Context, name string, err error) error {
	if _, said := errors.AsType[revoked.Record](err); said {
		return err
	}
	profile, openErr := install.Open(ctx, a.home, name)
	if openErr != nil {
		return err
	}
	if reason, _ := profile.Revoked(); reason != "" { // err is the failure to report
		return revoked.StillHeld(err, name, reason)
	}
	return err
}
