package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
)

func (a *app) rollbackCmd() *cobra.Command {
	var (
		to    uint32
		flags planFlags
	)
	cmd := a.planOnProfile(&cobra.Command{
		Use:   "rollback NAME",
		Short: "Undo the last change, or go back to an earlier one",
		Long: `Undo the last change to a profile, without the network.

Edits made since are kept, by the same merge as in an update. The restored
version is pinned, so that an unattended update does not undo the rollback;
"update --ref latest" releases the pin. A rollback can itself be rolled back.`,
		Example: `  hermes-distro rollback research-bot
  hermes-distro rollback research-bot --to 3`,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if to == 0 && cmd.Flags().Changed("to") {
				return errors.New("--to takes a number from the history, which counts from 1")
			}
			return nil
		},
	}, &flags, func(ctx context.Context, p *install.Profile, _ []string) (*install.Plan, error) {
		return p.PlanRollback(ctx, int(to))
	})
	cmd.Flags().Uint32Var(&to, "to", 0, "go back to the state that change `N` of the history left")
	flags.registerMerge(cmd)
	completeFlag(cmd, "to", a.completer(ofProfile(historyNumbers)))
	return cmd
}
