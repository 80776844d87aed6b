package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

func (a *app) registryInitCmd() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Start a registry",
		Long: `Make DIR a git repository with the files of an empty registry, for you to commit
and push.`,
		Example:           "  hermes-distro registry init ~/src/registry --name acme",
		Args:              takes(1, 1),
		ValidArgsFunction: completeDirectory,
		RunE: a.run(func(ctx context.Context, args []string) error {
			info, err := registry.Init(ctx, a.home, args[0], name)
			if err != nil {
				return err
			}
			return a.show(struct {
				Dir  string `json:"dir"`
				Name string `json:"name"`
			}{args[0], info.Name}, func() {
				a.out.line("Started registry %s in %s. Next, in that folder:", bold(info.Name), args[0])
				a.out.line("  git add -A && git commit -m \"Start the registry\"")
				a.out.line("  git push URL HEAD")
				a.out.line("  hermes-distro registry add %s URL", info.Name)
			})
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "the registry's `name` (default: that of DIR)")
	return cmd
}

func (a *app) registryCheckCmd() *cobra.Command {
	var offline bool
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Check a registry's files, tags and signatures",
		Long: `Read every entry strictly, and ask each source whether its tags still name the
recorded commits and are signed by the entry's signers. Meant for the registry's
CI.`,
		Example:           "  hermes-distro registry check .",
		Args:              takes(0, 1),
		ValidArgsFunction: completeDirectory,
		RunE: a.run(func(ctx context.Context, args []string) error {
			a.busy("checking the registry's releases")
			report, err := registry.Check(ctx, a.home, directoryOf(args), offline)
			if err != nil {
				return err
			}
			err = a.show(report, func() {
				for _, f := range report.Errors {
					a.out.line("%s %s", red("error:"), f)
				}
				for _, f := range report.Warnings {
					a.out.line("%s %s", yellow("warning:"), f)
				}
				releases := count(report.Releases, "release")
				if report.Revoked > 0 {
					releases += fmt.Sprintf(" (%d revoked)", report.Revoked)
				}
				a.out.line("Checked %s with %s: %s, %s.", count(report.Profiles, "profile"), releases,
					count(len(report.Errors), "error"), count(len(report.Warnings), "warning"))
			})
			if err == nil && len(report.Errors) > 0 {
				return problem.New("the registry has %s", count(len(report.Errors), "error"))
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&offline, "offline", false, "check the files only, and ask no source")
	return cmd
}

func (a *app) registryYankCmd() *cobra.Command {
	var flags planFlags
	var branch string
	cmd := &cobra.Command{
		Use:   "yank REGISTRY/NAME VERSION",
		Short: "Keep ranges from choosing a version",
		Long: `Mark a version in the registry so that no range chooses it, and so that those
who have it are told. The tag stays, and the exact version can still be
installed.`,
		Example:           "  hermes-distro registry yank acme/pr-reviewer 1.3.0",
		Args:              takes(2, 2),
		ValidArgsFunction: a.completer(byPosition(listedNames, listedVersions)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			change, err := a.registries.PlanYank(ctx, args[0], args[1], branch)
			if err != nil {
				return err
			}
			what := subject(change)
			return a.pushChange(ctx, change, flags, changeWords{
				print:   func(p *printer) { p.line("Yank %s, in %s", bold(what), destination(change)) },
				did:     "Yanked " + what,
				already: what + " is yanked already.",
			})
		}),
	}
	registerChange(cmd, &flags, &branch)
	return cmd
}

// registerChange adds the flags of every command that pushes a change to a registry.
func registerChange(cmd *cobra.Command, flags *planFlags, branch *string) {
	cmd.Flags().StringVar(branch, "branch", "", "push the change to this `branch` of the registry, for review")
	flags.register(cmd)
}

// changeWords are what is said of a change to a registry.
type changeWords struct {
	print        func(*printer)
	did, already string
}

func (a *app) pushChange(ctx context.Context, change *registry.Change, flags planFlags, words changeWords) error {
	a.warn(change.Warnings...)
	done, err := a.carryOut(ctx, flags, proposal{
		empty: !change.Needed,
		print: words.print,
		doing: "pushing to registry " + change.Registry,
		apply: func() error { return change.Apply(ctx) },
	})
	if err != nil {
		return err
	}
	messages := map[status]string{
		statusUnchanged: words.already,
		statusPlanned:   "Dry run: nothing was pushed.",
		statusApplied:   words.did + onceMerged(change.Branch) + ".",
	}
	return a.show(struct {
		Status status           `json:"status"`
		Plan   *registry.Change `json:"plan"`
	}{done, change}, func() { a.out.line("%s", messages[done]) })
}

func subject(c *registry.Change) string { return c.Registry + "/" + c.Name + " " + c.Version }

func destination(c *registry.Change) string {
	if c.Branch == "" {
		return c.URL
	}
	return "branch " + c.Branch + " of " + c.URL
}

func onceMerged(branch string) string {
	if branch == "" {
		return ""
	}
	return ", once branch " + branch + " is merged"
}

func (a *app) registrySiteCmd() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "site [DIR] -o OUT",
		Short: "Write a registry's catalogue as a web page",
		Long: `Write one page that needs no other file and no network: OUT/index.html, or OUT
if it ends in .html.`,
		Example:           "  hermes-distro registry site . -o public",
		Args:              takes(0, 1),
		ValidArgsFunction: completeDirectory,
		RunE: a.run(func(_ context.Context, args []string) error {
			if out == "" {
				return problem.Usage("there is nowhere to write the page").Hint("name a folder with -o")
			}
			page, err := registry.Site(a.home, directoryOf(args), out)
			if err != nil {
				return err
			}
			a.warn(page.Warnings...)
			return a.show(page, func() { a.out.line("Wrote %s, with %s.", page.File, count(page.Profiles, "profile")) })
		}),
	}
	cmd.Flags().StringVarP(&out, "output", "o", "", "the `folder`, or .html file, to write")
	return cmd
}
