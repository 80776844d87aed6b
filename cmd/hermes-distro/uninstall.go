package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
)

func (a *app) uninstallCmd() *cobra.Command {
	var flags planFlags
	cmd := a.planOnProfile(&cobra.Command{
		Use:   "uninstall NAME",
		Short: "Remove what a distribution shipped, and keep what is yours",
		Long: `Remove the files and cron jobs that were shipped and that you have not edited.

The profile itself stays, with your edits, memories, sessions and keys; deleting
it is left to "hermes profile delete". rollback undoes an uninstall.`,
		Example: "  hermes-distro uninstall research-bot",
	}, &flags, func(ctx context.Context, p *install.Profile, _ []string) (*install.Plan, error) {
		return p.PlanUninstall(ctx)
	})
	flags.register(cmd)
	return cmd
}
