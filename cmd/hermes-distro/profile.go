package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro"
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

// completeProfiles offers profile names for the first most arguments, or with
// -1 for all of them.
func (a *app) completeProfiles(most int) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		home, err := distro.Open(distro.Config{Environ: a.environ})
		if err != nil || most >= 0 && len(args) >= most {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		names, _ := install.Names(home) // a completion has nowhere to report
		return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(args, name) }), cobra.ShellCompDirectiveNoFileComp
	}
}

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err) // the flag's name is misspelt
	}
}
