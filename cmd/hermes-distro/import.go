package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install/archive"
)

func (a *app) importCmd() *cobra.Command {
	var (
		name  string
		flags planFlags
	)
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Make a new profile from a .tar.gz archive",
		Long: `Make a new profile from an archive that hermes-distro or Hermes exported.

Memories and sessions in the archive are kept. Credentials and links are left
out, cron jobs arrive paused, and whatever lets Hermes run code is listed. It
asks first on a terminal, and not otherwise. It never changes an existing
profile.`,
		Example: `  hermes-distro import research-bot.tar.gz
  hermes-distro import default.tar.gz --name laptop`,
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"gz", "tgz"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: a.run(func(ctx context.Context, args []string) error {
			a.busy("reading " + args[0])
			file, err := archive.OpenIn(ctx, a.home, args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			plan, err := file.Import(ctx, a.home, name)
			if err != nil {
				return err
			}
			a.yes = a.yes || !isTerminal(a.stdin) // scripts rely on it: import has never needed -y
			return a.applyOne(ctx, plan, flags)
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "the profile's `name` (default: the archive's top folder)")
	flags.register(cmd)
	flags.registerRefusal(cmd)
	return cmd
}
