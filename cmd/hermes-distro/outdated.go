package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/update"
)

func (a *app) outdatedCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "outdated [NAME...]",
		Short: "List the profiles that have a newer release",
		Long: `Ask each profile's source for news, and change nothing. The exit code is 0 whether
or not there is any.`,
		Example:           "  hermes-distro outdated",
		ValidArgsFunction: a.completer(profileNames),
		RunE: a.run(func(ctx context.Context, names []string) (err error) {
			if len(names) == 0 {
				if names, err = update.Names(ctx, a.home); err != nil {
					return err
				}
			}
			return a.outdated(ctx, names)
		}),
	}
}

type newsJSON struct {
	Profile string `json:"profile"`
	*update.News
	Error *failure `json:"error,omitempty"`
}

func (a *app) outdated(ctx context.Context, names []string) error {
	all, errs := make([]newsJSON, len(names)), make([]error, len(names))
	ctx = gitstore.Together(ctx)
	err := parallel.Each(ctx, parallel.Network, len(names), func(i int) error {
		all[i].Profile = secrets.WithoutLogins(names[i])
		all[i].News, errs[i] = update.Check(ctx, a.home, names[i])
		return nil
	})
	if err != nil {
		return err
	}

	var first *failure
	rows := []row{heading("PROFILE", "VERSION", "FOLLOWS", "HELD BACK")}
	for i, n := range all {
		if errs[i] != nil {
			all[i].Error = a.report(fmt.Errorf("%s: %w", n.Profile, errs[i]))
			first = cmp.Or(first, all[i].Error)
			continue
		}
		a.warnAfter(n.Profile+": ", n.Warnings)
		if n.Outdated || n.Newer != "" {
			rows = append(rows, row{n.Profile, step(&n.Installed, &n.Available), follows(n.Available), cmp.Or(n.Newer, "-")})
		}
	}
	switch {
	case a.json:
	case len(names) == 0:
		a.out.line(noDistributions)
	case len(rows) > 1:
		a.out.table("", rows)
	case first == nil:
		a.out.line("Everything is up to date.")
	}
	return a.conclude(profilesJSON[newsJSON]{all}, first)
}
