package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/update"
)

func (a *app) updateCmd() *cobra.Command {
	var (
		all     bool
		opts    update.Options
		release releaseFlags
		plan    planFlags
	)
	cmd := &cobra.Command{
		Use:   "update {NAME... | --all}",
		Short: "Update profiles, merging your edits",
		Long: `Update profiles to the newest release that each one follows.

Your edits are merged with the author's: text by line, config.yaml by key and
cron jobs by id. If both changed the same lines, nothing is written until you
decide. A profile that Hermes installed is taken over, edits included. One
profile that fails does not stop the others.`,
		Example: `  hermes-distro update research-bot
  hermes-distro update research-bot --ref '^2'
  hermes-distro update --all -y --no-major --no-new-capabilities`,
		ValidArgsFunction: a.completer(profileNames),
		RunE: a.run(func(ctx context.Context, names []string) (err error) {
			switch {
			case all == (len(names) > 0):
				return problem.Usage("name the profiles to update, or pass --all").
					Hint("to see which have a newer release, run: hermes-distro outdated")
			case opts.Ref != "" && len(names) != 1:
				return problem.Usage("--ref applies to one profile at a time")
			case all:
				if names, err = update.Names(ctx, a.home); err != nil {
					return err
				}
			}
			if opts.Config, err = release.config(); err != nil {
				return err
			}
			return a.updateEach(ctx, names, opts, plan)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "update every profile that has a source")
	cmd.Flags().StringVar(&opts.Ref, "ref", "", "follow this `REF` from now on: a tag, branch, range, commit or latest")
	cmd.Flags().BoolVar(&opts.NoMajor, "no-major", false, "stay within the installed major version (before 1.0, the minor)")
	release.register(cmd, &opts.AcceptMovedTag, &opts.Trust)
	plan.registerMerge(cmd)
	completeFlag(cmd, "ref", a.completer(ofProfile(refsOfProfile)))
	return cmd
}

// updateEach ends with the first failure, once every profile has been tried.
func (a *app) updateEach(ctx context.Context, names []string, opts update.Options, flags planFlags) error {
	if len(names) == 0 && !a.json {
		a.out.line(noDistributions)
	}
	ctx = gitstore.Together(ctx)
	planOf := a.planAhead(ctx, names, opts)
	outcomes := []*outcome{}
	var first *failure
	for i, name := range names {
		if len(names) > 1 {
			flags.prefix = name + ": "
		}
		flags.replan = func() (*install.Plan, error) { return update.Plan(ctx, a.home, name, opts) }
		var o *outcome
		if plan, err := planOf(i); err == nil {
			if i > 0 && !a.json && (outcomes[i-1].Status == statusApplied || outcomes[i-1].Status == statusUnchanged && !plan.Empty()) {
				a.out.line("") // a change stands apart from its neighbours
			}
			o = a.apply(ctx, plan, flags)
		} else {
			o = a.failed(ctx, &outcome{Profile: secrets.WithoutLogins(name)}, fmt.Errorf("%s%w", flags.prefix, err))
		}
		outcomes, first = append(outcomes, o), cmp.Or(first, o.Error)
		if ctx.Err() != nil {
			break
		}
	}
	if len(outcomes) > 1 && !a.json {
		a.out.line("\n%s", bold(summary(outcomes)))
	}
	return a.conclude(profilesJSON[*outcome]{outcomes}, first)
}

// planAhead asks all the sources at once, and returns what plans each name in
// its turn. A plan that changes anything is made anew then, without the network:
// the user may have spent minutes on the ones before it.
func (a *app) planAhead(ctx context.Context, names []string, opts update.Options) func(i int) (*install.Plan, error) {
	empty := make([]*install.Plan, len(names))
	if len(names) > 1 {
		_ = parallel.Each(ctx, parallel.Network, len(names), func(i int) error { // a failure recurs in its turn
			if plan, err := update.Plan(ctx, a.home, names[i], opts); err == nil && plan.Empty() {
				empty[i] = plan
			}
			return nil
		})
	}
	return func(i int) (*install.Plan, error) {
		if empty[i] != nil {
			return empty[i], nil
		}
		return update.Plan(ctx, a.home, names[i], opts)
	}
}

// summary names the profiles that failed, whose errors have long scrolled by.
func summary(outcomes []*outcome) string {
	names := map[status][]string{}
	const yanked status = "yanked"
	for _, o := range outcomes {
		s := o.Status
		if s == statusUnchanged && o.Plan.Yanked {
			s = yanked
		}
		names[s] = append(names[s], o.Profile)
	}
	var parts []string
	add := func(s status, label string) {
		if n := len(names[s]); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, label))
		}
	}
	add(statusApplied, "updated")
	add(statusPlanned, "to update")
	add(statusUnchanged, "up to date")
	add(yanked, "yanked ("+strings.Join(names[yanked], ", ")+")")
	add(statusFailed, "failed ("+strings.Join(names[statusFailed], ", ")+")")
	return count(len(outcomes), "profile") + ": " + strings.Join(parts, ", ") + "."
}

const noDistributions = "No profile was installed from a distribution."

// profilesJSON is the result of a command that covers several profiles.
type profilesJSON[T any] struct {
	Profiles []T `json:"profiles"`
}
