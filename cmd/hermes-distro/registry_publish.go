package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// listingFlags say where publish lists a release.
type listingFlags struct{ registry, branch string }

func (a *app) registerListing(cmd *cobra.Command, f *listingFlags) {
	cmd.Flags().StringVar(&f.registry, "registry", "", "also list the release in the registry of this `name`")
	cmd.Flags().StringVar(&f.branch, "branch", "", "push the registry's entry to this `branch`, for review")
	completeFlag(cmd, "registry", a.completer(knownRegistries))
	completeFlag(cmd, "branch", cobra.NoFileCompletions)
}

// listedPublication is what publish --registry reports. Registry is missing from
// a dry run whose tag is yet to be pushed.
type listedPublication struct {
	*publication
	Registry *registry.Change `json:"registry,omitempty"`
}

// publishListed pushes the tag before the entry, so that no entry names a tag
// that does not exist.
func (a *app) publishListed(ctx context.Context, plan *publish.Plan, f listingFlags, sign, dryRun bool) error {
	if f.registry == "" {
		return problem.Usage("--branch is a branch of the registry, so it needs --registry")
	}
	p := registry.Publication{
		Registry: f.registry, Branch: f.branch, Name: plan.Name,
		Source: distro.Source{Location: plan.Source, Dir: plan.Path, Ref: plan.Tag},
	}
	if err := a.registries.Admit(ctx, p, sign, plan.Tagged); err != nil {
		return err
	}
	done, err := a.publish(ctx, plan, dryRun, row{dim("list"), "as " + f.registry + "/" + plan.Name + onceMerged(f.branch)})
	if err != nil {
		return err
	}
	if done.Status == "planned" {
		return a.show(listedPublication{publication: done}, func() {})
	}

	unlisted := func(err error) error {
		return problem.New("%s is published, but not listed: %w", plan.Tag, err).Hint("once that is mended, run the same command again")
	}
	change, err := a.registries.PlanRelease(ctx, p)
	if err != nil {
		return unlisted(err)
	}
	a.warn(change.Warnings...)
	out := listedPublication{done, change}
	if change.Needed && plan.Empty() { // nothing has been asked yet
		a.screen().line("List %s in %s", bold(subject(change)), destination(change))
		if dryRun {
			done.Status = "planned"
			return a.show(out, func() {})
		}
		if err := a.confirm(ctx, "Proceed?"); err != nil {
			return err
		}
	}
	if change.Needed {
		if err := change.Apply(ctx); err != nil {
			return unlisted(err)
		}
		done.Status = "published"
	}
	return a.show(out, func() {
		a.out.line("%s is published as %s on %s.", bold(plan.Name+" "+plan.Version), plan.Tag, short(done.Release.Commit))
		a.out.line("To install it%s: hermes-distro install %s/%s", onceMerged(f.branch), change.Registry, change.Name)
	})
}
