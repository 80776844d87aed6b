package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

func (a *app) restoreCmd() *cobra.Command {
	var flags planFlags
	cmd := a.planOnProfile(&cobra.Command{
		Use:   "restore NAME PATH...",
		Short: "Put shipped files back as they were shipped",
		Long: `Put back edited or deleted files as the installed release shipped them.

Each PATH is a file or folder, relative to the profile; "." is all of it. Files
and cron jobs of your own stay. The edits that go are saved in history, and
rollback brings them back.`,
		Example: `  hermes-distro restore research-bot SOUL.md
  hermes-distro restore research-bot skills/claim-check`,
		Args:              takes(2, -1),
		ValidArgsFunction: a.completer(profileThenPaths),
	}, &flags, func(ctx context.Context, p *install.Profile, paths []string) (*install.Plan, error) {
		if slices.Contains(paths, "") { // as an unset shell variable gives
			return nil, problem.Usage("a path is empty").Hint(`to restore everything, give "."`)
		}
		return p.PlanRestore(ctx, paths...)
	})
	flags.registerMerge(cmd)
	return cmd
}
