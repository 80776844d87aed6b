package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
)

// onProfile finishes a command whose first argument names a profile. Unless cmd
// says otherwise, that is its only argument.
func (a *app) onProfile(cmd *cobra.Command, do func(ctx context.Context, p *install.Profile, rest []string) error) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args, cmd.ValidArgsFunction = takes(1, 1), a.completer(byPosition(profileNames))
	}
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		p, err := install.Open(ctx, a.home, args[0])
		if err != nil {
			return err
		}
		return do(ctx, p, args[1:])
	})
	return cmd
}

// planOnProfile is onProfile for a command that makes a plan and applies it.
func (a *app) planOnProfile(cmd *cobra.Command, flags *planFlags, plan func(context.Context, *install.Profile, []string) (*install.Plan, error)) *cobra.Command {
	return a.onProfile(cmd, func(ctx context.Context, p *install.Profile, rest []string) error {
		made, err := plan(ctx, p, rest)
		if err != nil {
			return err
		}
		return a.applyOne(ctx, made, *flags)
	})
}
