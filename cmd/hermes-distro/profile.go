package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
)

// runOnProfile is run for a command whose first argument names a profile.
func (a *app) runOnProfile(do func(ctx context.Context, p *install.Profile, rest []string) error) func(*cobra.Command, []string) error {
	return a.run(func(ctx context.Context, args []string) error {
		p, err := install.Open(ctx, a.home, args[0])
		if err != nil {
			return err
		}
		return do(ctx, p, args[1:])
	})
}

// runPlan is runOnProfile for a command that makes a plan and applies it.
func (a *app) runPlan(flags *planFlags, plan func(context.Context, *install.Profile, []string) (*install.Plan, error)) func(*cobra.Command, []string) error {
	return a.runOnProfile(func(ctx context.Context, p *install.Profile, rest []string) error {
		made, err := plan(ctx, p, rest)
		if err != nil {
			return err
		}
		return a.applyOne(ctx, made, *flags)
	})
}
