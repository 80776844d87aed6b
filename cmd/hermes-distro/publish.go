package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

// listingFlags say where publish lists a release.
type listingFlags struct{ registry, branch string }

func (a *app) publishCmd() *cobra.Command {
	var (
		opts    publish.Options
		flags   planFlags
		listing listingFlags
	)
	var cmd *cobra.Command
	cmd = &cobra.Command{
		Use:   "publish [DIR]",
		Short: "Check, tag and push a release",
		Long: `Check the distribution in DIR, scan everything that a push would send for secrets, set the
version, commit, tag, and push the branch and the tag together. Without --bump it publishes
the manifest's version. A refusal or a failed push leaves the repository as it was.

If the last commit carries the manifest's tag already, only what is missing is pushed.`,
		Example: `  hermes-distro publish --all
  hermes-distro publish ~/src/research-bot --bump minor -m "Checks claims before it cites them."`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeDirectory,
		RunE: a.run(func(ctx context.Context, args []string) error {
			a.busy("scanning " + directoryOf(args))
			plan, err := publish.Prepare(ctx, a.home, directoryOf(args), opts)
			if errors.Is(err, publish.ErrUncommitted) {
				return problem.New("%w", err).Hint("commit them, or include them in the release: %s", withAll(cmd, args))
			} else if err != nil {
				return err
			}
			return a.publish(ctx, plan, listing, flags)
		}),
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&listing.registry, "registry", "", "also list the release in the registry of this `name`")
	cmd.Flags().StringVar(&listing.branch, "branch", "", "push the registry's entry to this `branch`, for review")
	cmd.Flags().StringVar(&opts.Bump, "bump", "", "raise the version by one `step`: major, minor or patch")
	cmd.Flags().BoolVar(&opts.All, "all", false, "commit the uncommitted changes in DIR too")
	cmd.Flags().StringVarP(&opts.Message, "message", "m", "", "put `text` above the list of changes in the release notes")
	cmd.Flags().BoolVar(&opts.Sign, "sign", false, "sign the tag, as your git is configured to")
	completeFlag(cmd, "registry", a.completer(knownRegistries))
	completeFlag(cmd, "bump", cobra.FixedCompletions([]string{"major", "minor", "patch"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// withAll returns the publish command that was typed, with --all.
func withAll(cmd *cobra.Command, args []string) string {
	words := slices.Concat([]string{"hermes-distro", "publish"}, args, []string{"--all"})
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if f.NoOptDefVal == "" {
			words = append(words, "--"+f.Name, f.Value.String())
		} else if f.Value.String() == f.NoOptDefVal {
			words = append(words, "--"+f.Name)
		}
	})
	if line := secrets.WithoutLogins(shell.Line(words...)); escape(line) == line {
		return line
	}
	return "add --all to the command" // a message of several lines cannot be shown as typed
}

func (a *app) publish(ctx context.Context, plan *publish.Plan, listing listingFlags, flags planFlags) error {
	a.warn(plan.Warnings...)
	if listing.registry != "" {
		if err := plan.ListIn(ctx, a.registries, listing.registry, listing.branch); err != nil {
			return err
		}
	} else if listing.branch != "" {
		return problem.Usage("--branch is a branch of the registry, so it needs --registry")
	}
	release := &plan.Release
	done, err := a.carryOut(ctx, flags, proposal{
		empty: plan.Empty(),
		print: func(p *printer) { a.printRelease(p, plan, listing) },
		doing: "publishing",
		apply: func() (err error) {
			release, err = plan.Apply(ctx)
			return err
		},
	})
	if plan.Listing != nil {
		a.warn(plan.Listing.Warnings...)
	}
	if err != nil {
		return err
	}
	if done == statusApplied {
		done = "published"
	}
	return a.show(struct {
		Status   status           `json:"status"`
		Release  *publish.Release `json:"release"`
		Plan     *publish.Plan    `json:"plan"`
		Registry *registry.Change `json:"registry,omitempty"`
	}{done, release, plan, plan.Listing}, func() { a.printPublished(done, release, plan.Listing) })
}

func (a *app) printRelease(p *printer, plan *publish.Plan, listing listingFlags) {
	if plan.Listing != nil { // the tag is pushed already
		p.line("List %s in %s", bold(subject(plan.Listing)), destination(plan.Listing))
		return
	}
	version := plan.Version
	if plan.Previous != "" {
		version = plan.Previous + " → " + version
	}
	p.line("%s", bold("Publish "+plan.Name+" "+version))
	var rows []row
	if files := plan.Files; len(files) > 3 && !a.verbose {
		rows = append(rows, row{dim("commit"), count(len(files), "file") + "; -v lists them"})
	} else if len(files) > 0 {
		rows = append(rows, row{dim("commit"), strings.Join(files, ", ")})
	}
	tag, push := plan.Tag, plan.Branch+" to "+plan.Remote+" ("+plan.Source+")"
	if plan.Tagged {
		tag += ", which exists already"
	}
	if plan.Commits > 0 {
		push += ", with " + count(plan.Commits, "unpushed commit")
	}
	rows = append(rows, row{dim("tag"), tag}, row{dim("push"), push})
	if listing.registry != "" {
		rows = append(rows, row{dim("list"), "as " + listing.registry + "/" + plan.Name + onceMerged(listing.branch)})
	}
	p.table("  ", rows)
	if plan.Notes != "" {
		p.line("\n%s", bold("Release notes"))
		p.paragraph("  ", plan.Notes)
	}
	p.line("")
}

func (a *app) printPublished(done status, r *publish.Release, listed *registry.Change) {
	switch {
	case done == statusPlanned:
		return
	case listed != nil:
		a.out.line("%s is published as %s on %s.", bold(r.Name+" "+r.Version), r.Tag, short(r.Commit))
		a.out.line("To install it%s: hermes-distro install %s/%s", onceMerged(listed.Branch), listed.Registry, listed.Name)
		return
	case done == statusUnchanged:
		a.out.line("%s %s is published already, as %s on %s.", bold(r.Name), r.Version, r.Tag, short(r.Commit))
	default:
		a.out.line("Published %s %s as %s on %s.", bold(r.Name), r.Version, r.Tag, short(r.Commit))
	}
	a.out.line("To install it: hermes-distro install %s", distro.Source{Location: r.Source, Dir: r.Path})
}
