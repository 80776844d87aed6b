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
		opts      publish.Options
		flags     planFlags
		listing   listingFlags
		recursive bool
	)
	var cmd *cobra.Command
	cmd = &cobra.Command{
		Use:   "publish [DIR]",
		Short: "Check, tag and push a release",
		Long: `Check the distribution in DIR, scan everything that a push would send for
secrets, set the version, commit, tag, and push the branch and the tag together.
Without --bump it publishes the manifest's version. A refusal or a failed push
leaves the repository as it was.

If the last commit carries the manifest's tag already, only what is missing is
pushed.

With --if-new it succeeds and publishes nothing if the manifest's version is
out. That works from a CI job's checkout, which may be detached, shallow and
without tags.

With --recursive it checks every distribution in or below DIR, and publishes
those that changed since their version was tagged. If one fails its check, none
is published.`,
		Example: `  hermes-distro publish --all
  hermes-distro publish ~/src/research-bot --bump minor -m "Cites its sources."
  hermes-distro publish --recursive --if-new -y`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeDirectory,
		RunE: a.run(func(ctx context.Context, args []string) error {
			a.busy("scanning " + directoryOf(args))
			if listing.registry == "" && listing.branch != "" {
				return problem.Usage("--branch is a branch of the registry, so it needs --registry")
			}
			do := a.publish
			if recursive {
				do = a.publishAll
			}
			err := do(ctx, directoryOf(args), opts, listing, flags)
			if errors.Is(err, publish.ErrUncommitted) {
				return problem.New("%w", err).Hint("commit them, or include them in the release: %s", withAll(cmd, args))
			}
			return err
		}),
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&listing.registry, "registry", "", "also list the release in the registry of this `name`")
	cmd.Flags().StringVar(&listing.branch, "branch", "", "push the registry's entry to this `branch`, for review")
	cmd.Flags().StringVar(&opts.Bump, "bump", "", "raise the version by one `step`: major, minor or patch")
	cmd.Flags().BoolVar(&opts.All, "all", false, "commit the uncommitted changes in DIR too")
	cmd.Flags().StringVarP(&opts.Message, "message", "m", "", "put `text` above the list of changes in the release notes")
	cmd.Flags().BoolVar(&opts.Sign, "sign", false, "sign the tag, as your git is configured to")
	cmd.Flags().BoolVar(&opts.IfNew, "if-new", false, "succeed without publishing if the manifest's version is out")
	cmd.Flags().BoolVarP(&recursive, "recursive", "r", false, "publish every distribution in or below DIR that has changed")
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

// publication is the JSON result for one distribution.
type publication struct {
	Status   status           `json:"status"`
	Release  *publish.Release `json:"release"`
	Plan     *publish.Plan    `json:"plan"`
	Registry *registry.Change `json:"registry,omitempty"`
}

const statusPublished status = "published"

// appliedStatus is that of a plan after its Apply, which may find another release first.
func appliedStatus(plan *publish.Plan) status {
	if plan.Out && (plan.Listing == nil || !plan.Listing.Needed) {
		return statusUnchanged
	}
	return statusPublished
}

func (a *app) publish(ctx context.Context, dir string, opts publish.Options, listing listingFlags, flags planFlags) error {
	plan, err := publish.Prepare(ctx, a.home, dir, opts)
	if err != nil {
		return err
	}
	a.warn(plan.Warnings...)
	if listing.registry != "" {
		if err := plan.ListIn(ctx, a.registries, listing.registry, listing.branch); err != nil {
			return err
		}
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
		done = appliedStatus(plan)
	}
	result := &publication{done, release, plan, plan.Listing}
	return a.show(result, func() { a.printPublished(result) })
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
	if plan.TagOnly {
		push = "the tag to " + plan.Remote + " (" + plan.Source + "), where " + plan.Branch + " has " + short(plan.Commit)
	}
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

func (a *app) printPublished(p *publication) {
	done, r, listed := p.Status, p.Release, p.Registry
	switch {
	case done == statusPlanned, done == statusFailed:
		return
	case listed != nil:
		a.out.line("%s is published as %s on %s.", bold(r.Name+" "+r.Version), r.Tag, short(r.Commit))
		a.printUse(p.Plan, onceMerged(listed.Branch), listed.Registry+"/"+listed.Name)
		return
	case done == statusUnchanged:
		a.printOut(r)
	default:
		a.out.line("Published %s %s as %s on %s.", bold(r.Name), r.Version, r.Tag, short(r.Commit))
	}
	a.printUse(p.Plan, "", distro.Source{Location: r.Source, Dir: r.Path}.String())
}

func (a *app) printOut(r *publish.Release) {
	a.out.line("%s %s is published already, as %s on %s.", bold(r.Name), r.Version, r.Tag, short(r.Commit))
}

func (a *app) printUse(plan *publish.Plan, when, source string) {
	if plan.Library {
		a.out.line("To use its skills%s, name it under shared in a team file, or run: hermes-distro deps add %s", when, source)
		return
	}
	a.out.line("To install it%s: hermes-distro install %s", when, source)
}
