package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/target"
	"github.com/hermesdistro/hermes-distro/update/team"
)

func (a *app) syncCmd() *cobra.Command {
	var (
		opts     team.Options
		upgrade  upgradeFlag
		plan     planFlags
		describe bool
	)
	cmd := &cobra.Command{
		Use:   "sync [FILE] [--upgrade [NAME...]]",
		Short: "Install and update a team of profiles from one file",
		Long: `Install and update the profiles and shared skills that hermes-team.yaml lists.

Their exact commits are recorded in hermes-team.lock, and stay until --upgrade.
Every plan is made before the first write, so one conflict or unreachable source
changes nothing. Edits are merged as in an update, and win over the file's
defaults and entries until --take. A profile that is no longer in the file is
left alone. FILE is the team file or its folder.`,
		Example: `  hermes-distro sync --init
  hermes-distro sync
  hermes-distro sync --upgrade researcher
  hermes-distro sync --only writer --take model
  hermes-distro sync /etc/agents --frozen --trust-lock -y --json`,
		ValidArgsFunction: a.completeTeamArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("only") && len(opts.Only) == 0 { // an unset shell variable must not sync everything
				return errors.New("--only takes the name of an entry")
			}
			if cmd.Flags().Changed("bundle") && opts.Bundle == "" { // nor go to the network
				return errors.New("--bundle takes the name of a file")
			}
			if cmd.Flags().Changed("take") && len(opts.Take) == 0 {
				return errors.New("--take takes a key of the team file, or soul")
			}
			return nil
		},
		RunE: a.run(func(ctx context.Context, args []string) error {
			file, err := upgrade.split(args, &opts)
			switch {
			case err != nil:
				return err
			case describe:
				return a.initTeam(ctx, file, plan.dryRun)
			}
			return a.sync(ctx, file, opts, plan)
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.Frozen, "frozen", false, "install exactly the lock, and refuse if the file disagrees with it")
	flags.BoolVar(&opts.TrustLock, "trust-lock", false, "with --frozen, accept the signers, moved tags and names that the lock records")
	flags.StringVar(&opts.Bundle, "bundle", "", "with --frozen, take the releases from this bundle `file`, and use no network")
	upgrade.register(cmd, &opts)
	flags.StringSliceVar(&opts.Only, "only", nil, "sync only the entry of this `name`, and keep the rest of the lock; may be repeated")
	flags.StringSliceVar(&opts.Take, "take", nil, "let the team's value of this `key`, or its soul, replace a local edit once; may be repeated")
	flags.BoolVar(&describe, "init", false, "write the team file and its lock from what is installed")
	plan.registerMerge(cmd)
	cmd.MarkFlagsMutuallyExclusive("init", "frozen")
	cmd.MarkFlagsMutuallyExclusive("init", "trust-lock")
	cmd.MarkFlagsMutuallyExclusive("init", "upgrade")
	cmd.MarkFlagsMutuallyExclusive("init", "only")
	cmd.MarkFlagsMutuallyExclusive("init", "take")
	completeFlag(cmd, "only", a.completer(profileNames))
	completeFlag(cmd, "take", cobra.NoFileCompletions)
	return cmd
}

func (a *app) completeTeamArgs(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if cmd.Flags().Changed("upgrade") {
		return a.completer(profileNames)(cmd, args, word)
	}
	return nil, cobra.ShellCompDirectiveDefault // the team file
}

// upgradeFlag is a switch that also takes a name, as --upgrade=NAME.
type upgradeFlag struct {
	on     bool
	names  []string
	before int // the number of arguments that stand before the flag
}

// register adds the flags that choose what is locked.
func (u *upgradeFlag) register(cmd *cobra.Command, opts *team.Options) {
	flags := cmd.Flags()
	flags.BoolFunc("upgrade", "lock the newest versions that the file allows, of all entries or of those named",
		func(value string) error { return u.set(value, flags.NArg()) })
	flags.BoolVar(&opts.AcceptMovedTag, "accept-moved-tag", false, "go on although a tag now names another commit")
	registerTrust(cmd, &opts.Trust)
}

func (u *upgradeFlag) set(value string, argumentsSoFar int) error {
	if !u.on {
		u.before = argumentsSoFar
	}
	u.on = value != "false"
	if u.on && value != "true" {
		u.names = append(u.names, strings.Split(value, ",")...)
	}
	return nil
}

// split tells the file from the names to upgrade. Those follow the flag and have
// no dot or slash, except that a library may be called by its folder.
func (u *upgradeFlag) split(args []string, opts *team.Options) (file string, err error) {
	opts.Upgrade = u.names
	for i, arg := range args {
		isName := !strings.ContainsAny(arg, `./\`) || target.KindOf(arg) == target.Library && !strings.Contains(arg, ".")
		switch {
		case u.on && i >= u.before && isName:
			opts.Upgrade = append(opts.Upgrade, strings.Split(arg, ",")...)
		case file != "":
			return "", problem.Usage("only one team file can be given").Hint("names of entries go after --upgrade")
		default:
			file = arg
		}
	}
	opts.UpgradeAll = u.on && len(opts.Upgrade) == 0
	return file, nil
}

// syncJSON is the result of a sync.
type syncJSON struct {
	File string `json:"file"`
	Lock string `json:"lock"`
	// Changed says that the lock or a member was written, or in a dry run would be.
	Changed     bool       `json:"changed"`
	LockChanged bool       `json:"lock_changed"`
	Profiles    []*outcome `json:"profiles"`
	RolledBack  []string   `json:"rolled_back"`
	Held        []string   `json:"held"`
	Unlisted    []string   `json:"unlisted"`
	Missing     []string   `json:"missing"`
}

func (a *app) sync(ctx context.Context, file string, opts team.Options, flags planFlags) error {
	plan, err := team.Sync(ctx, a.home, file, opts)
	if err != nil {
		return err
	}
	results, err := a.applyTeam(ctx, plan, flags)
	out := syncJSON{
		File: plan.File, Lock: plan.Lock, LockChanged: plan.LockChanges && (err == nil || results != nil),
		RolledBack: append([]string{}, plan.RolledBack...), Unlisted: append([]string{}, plan.Unlisted...),
		Missing: append([]string{}, plan.Missing...), Held: append([]string{}, plan.Held...), Profiles: []*outcome{},
	}
	out.Changed = out.LockChanged
	for i, m := range plan.Members {
		o := &outcome{Profile: m.Profile, Plan: m, Status: statusPlanned}
		switch {
		case m.Empty():
			o.Status = statusUnchanged
		case i < len(results):
			o.Status, o.Result, out.Changed = statusApplied, results[i], true
		case results != nil && i == len(results):
			o.Status, o.Error = statusFailed, failureOf(err)
		case err == nil:
			out.Changed = true
		}
		out.Profiles = append(out.Profiles, o)
	}
	for _, m := range plan.Refused {
		out.Profiles = append(out.Profiles, &outcome{Profile: m.Profile, Plan: m, Status: statusFailed, Error: failureOf(m.Permitted())})
	}
	if results != nil {
		a.printSynced(out, err == nil)
	}
	return cmp.Or(err, a.show(out, func() {}))
}

// applyTeam takes a team's plan through carryOut, with one question for all its
// members. The results are those of [team.Plan.Apply].
func (a *app) applyTeam(ctx context.Context, plan *team.Plan, flags planFlags) (results []*install.Result, err error) {
	a.warn(plan.Warnings...)
	for _, g := range groupBy(plan.Members, func(m *install.Plan) []string { return m.Warnings }) {
		if !a.verbose {
			g.names = abridge(g.names)
		}
		a.warn(strings.Join(g.names, ", ") + ": " + g.key)
	}
	for _, name := range plan.Missing {
		a.warn(name + " has no source and is not on this machine, so it is skipped; add its source, or make it with: hermes profile create " + name)
	}
	for _, name := range plan.RolledBack {
		a.warn(name + " was rolled back, and is skipped; to end that, run: hermes-distro sync --upgrade " + name)
	}
	for _, m := range plan.Refused {
		a.warn(m.Profile + " is refused, and is skipped so that others can leave a revoked release")
	}
	for _, name := range plan.Held {
		a.warn(name + " is skipped, because its locked version is yanked; lock another, or to install that one, leave out --trust-lock")
	}
	done, err := a.carryOut(ctx, flags, proposal{
		empty: plan.Empty(),
		print: func(p *printer) { a.printTeamPlan(p, plan) },
		plans: plan.Members,
		doing: "writing the team's profiles",
		apply: func() (err error) {
			results, err = plan.Apply(ctx)
			return err
		},
	})
	if done == statusUnchanged && !a.json {
		a.printTeamPlan(a.out, plan)
		a.out.line("\nNothing to do.")
	}
	if done == statusPlanned {
		return results, plan.Refusal()
	}
	return results, plan.Explain(ctx, err)
}

func (a *app) initTeam(ctx context.Context, file string, dryRun bool) error {
	draft, err := team.Init(ctx, a.home, file)
	if err != nil {
		return err
	}
	a.warn(draft.Warnings...)
	if !dryRun {
		if err := draft.Write(); err != nil {
			return err
		}
	}
	return a.show(struct {
		File    string `json:"file"`
		Lock    string `json:"lock"`
		Text    string `json:"text"`
		Written bool   `json:"written"`
	}{draft.File, draft.Lock, draft.Text, !dryRun}, func() {
		a.out.paragraph("", draft.Text)
		if !dryRun {
			a.out.line("\n%s", green("Wrote "+draft.File+" and its lock."))
			for _, soul := range slices.Sorted(maps.Keys(draft.Souls)) {
				a.out.line("Wrote %s, a section that is in use.", soul)
			}
		}
	})
}
