package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
)

func (a *app) restoreCmd() *cobra.Command {
	var flags planFlags
	cmd := &cobra.Command{
		Use:   "restore NAME PATH...",
		Short: "Put shipped files back as they were shipped",
		Long: `Put back edited or deleted files as the installed release shipped them.

Each PATH is a file or folder, relative to the profile; "." is all of it. Files
and cron jobs of your own stay. The edits that go are saved in history, and
rollback brings them back.`,
		Example: `  hermes-distro restore research-bot SOUL.md
  hermes-distro restore research-bot skills/claim-check`,
		Args:              takes(2, -1),
		ValidArgsFunction: a.completeProfiles(1),
		RunE: a.runPlan(&flags, func(ctx context.Context, p *install.Profile, paths []string) (*install.Plan, error) {
			return p.PlanRestore(ctx, paths...)
		}),
	}
	flags.register(cmd)
	return cmd
}
