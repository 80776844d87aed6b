package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/update"
)

func (a *app) outdatedCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "outdated [NAME...]",
		Short: "List the profiles that have a newer release",
		Long: `Ask each profile's source for news, such as a release, a yank or a revocation,
and change no profile. The exit code is 0 whether or not there is any.`,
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

// withdrawal names the standing of a release that is yanked or revoked.
func withdrawal(s distro.Standing) string {
	if s.Revoked != "" {
		return "revoked"
	}
	return "yanked"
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
		if n.Outdated || n.Newer != "" || n.Yanked {
			version := step(&n.Installed, &n.Available)
			switch {
			case n.Yanked && n.Outdated:
				version += " (" + n.Installed.Version + " is " + withdrawal(n.Standing) + ")"
			case n.Yanked:
				version += " (" + withdrawal(n.Standing) + ")"
			}
			rows = append(rows, row{n.Profile, version, follows(n.Available), cmp.Or(n.Newer, "-")})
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
