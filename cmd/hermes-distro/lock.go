package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/update/team"
)

type lockFlags struct{ check, markdown, dryRun bool }

func (a *app) lockCmd() *cobra.Command {
	var (
		opts    team.Options
		upgrade upgradeFlag
		flags   lockFlags
	)
	cmd := &cobra.Command{
		Use:   "lock [FILE] [--upgrade [NAME...]]",
		Short: "Write a team's lock for review, and install nothing",
		Long: `Write hermes-team.lock as sync would in an empty home, and print what changes
from the old lock to the new: versions, signers, capabilities, instructions and
release notes.

It reads no profile and asks nothing. If the team's policy refuses what a change
brings, it writes nothing and exits 4. FILE is the team file or its folder.`,
		Example: `  hermes-distro lock --upgrade researcher
  hermes-distro lock --upgrade --markdown > pull-request.md
  hermes-distro lock --check`,
		ValidArgsFunction: a.completeTeamArgs,
		PreRunE: func(*cobra.Command, []string) error {
			if flags.markdown && a.json {
				return errors.New("--markdown and --json both write to stdout; give one of them")
			}
			return nil
		},
		RunE: a.run(func(ctx context.Context, args []string) error {
			file, err := upgrade.split(args, &opts)
			if err != nil {
				return err
			}
			return a.lock(ctx, file, opts, flags)
		}),
	}
	upgrade.register(cmd, &opts)
	cmd.Flags().BoolVar(&flags.check, "check", false, "write nothing, and exit 4 if the lock is stale or breaks the policy")
	cmd.Flags().BoolVar(&flags.markdown, "markdown", false, "print the review as the body of a pull request")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "print the review and write nothing")
	return cmd
}

func (a *app) lock(ctx context.Context, file string, opts team.Options, flags lockFlags) error {
	plan, err := team.Lock(ctx, a.home, file, opts)
	if err != nil {
		return err
	}
	a.warn(plan.Warnings...)
	err = plan.Permitted()
	written := false
	switch {
	case flags.check:
		err = plan.Check()
	case err == nil && plan.Changed && !flags.dryRun:
		err = plan.Apply(ctx)
		written = err == nil
	}
	return cmp.Or(err, a.show(struct {
		*team.LockPlan
		Written bool `json:"written"`
	}{plan, written}, func() {
		if flags.markdown {
			a.out.write(a.lockMarkdown(plan))
			return
		}
		for _, c := range plan.Entries {
			a.out.line("%s", bold(c.Name+" "+step(c.From, c.To)+lockMarks(c)))
			for _, part := range a.lockParts(c) {
				part(a.out)
			}
			a.out.line("")
		}
		if written {
			a.out.line("%s", green("Wrote "+plan.Lock+"; commit it with the team file."))
		} else if !plan.Changed && err == nil {
			a.out.line("The lock stays as it is.")
		}
	}))
}

// lockMarks gives what follows the version step, such as " (down, signers change)".
func lockMarks(c team.LockChange) string {
	var marks []string
	mark := func(is bool, word string) {
		if is {
			marks = append(marks, word)
		}
	}
	mark(c.From == nil, "new")
	mark(c.To == nil, "dropped")
	mark(c.Major, "major")
	mark(c.Down, "down")
	mark(c.Leaves.Revoked != "", "leaves a revoked release")
	mark(c.Leaves.Yanked && c.Leaves.Revoked == "", "leaves a yanked release")
	mark(c.From != nil && c.To != nil && (c.From.Signer != c.To.Signer || c.From.Trusted != c.To.Trusted), "signers change")
	if marks == nil {
		return ""
	}
	return " (" + strings.Join(marks, ", ") + ")"
}

// The parts of an entry's review, by falling importance.
const (
	partOrigin = iota
	partHigh
	partRest
	partNotes
	partCount
)

// lockParts prints an entry with the pieces that print a plan.
func (a *app) lockParts(c team.LockChange) [partCount]func(*printer) {
	capabilities := func(p *printer, high bool) {
		a.printCapabilities(p, slices.DeleteFunc(slices.Clone(c.Capabilities), func(c install.Capability) bool {
			return (c.Level == install.LevelHigh) != high
		}), false)
	}
	return [partCount]func(*printer){
		partOrigin: func(p *printer) { printLockOrigin(p, c) },
		partHigh:   func(p *printer) { capabilities(p, true) },
		partRest: func(p *printer) {
			capabilities(p, false)
			a.printInstructions(p, "Instructions", c.Instructions, false)
		},
		partNotes: func(p *printer) { a.printAllNotes(p, c.Notes, c.PassedNotes, c.To) },
	}
}

func printLockOrigin(p *printer, c team.LockChange) {
	if c.To == nil {
		p.line("  Machines that have it keep it, until it is uninstalled.")
		return
	}
	p.line("  %s %s (%s)", dim("from"), sourceOf(*c.To), placeOf(*c.To))
	printTrust(p, c.From, *c.To)
	if from := c.From; from != nil {
		for _, field := range [][3]string{
			{"source", sourceOf(*from), sourceOf(*c.To)}, {"name", from.Name, c.To.Name},
			{"ref", from.Ref, c.To.Ref}, {"signer", from.Signer, c.To.Signer},
		} {
			if field[1] != field[2] {
				p.line("  %s %s → %s", yellow(field[0]), cmp.Or(field[1], "none"), cmp.Or(field[2], "none"))
			}
		}
		if from.Tag != "" && from.Tag == c.To.Tag && from.Commit != c.To.Commit {
			p.line("  %s", yellow("tag "+from.Tag+" names another commit than it did"))
		}
	}
	for _, warning := range c.Warnings {
		p.line("  %s %s", yellow("warning:"), warning)
	}
}
