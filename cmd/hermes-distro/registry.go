package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro/registry"
)

func (a *app) registryCmd() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "registry",
		Short: "Use and keep catalogues of profiles",
		Long: `A registry is a git repository that lists profiles and their releases. Once it
is added, REGISTRY/NAME is a source, and "search" looks through it.`,
		Example: `  hermes-distro registry add acme git@git.example.com:agents/registry.git
  hermes-distro install 'acme/pr-reviewer#^1.2'`,
		Args: unknownCommand,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },

		SuggestionsMinimumDistance: 2,
	}
	cmd.AddCommand(a.registryAddCmd(), a.registryListCmd(), a.registryRemoveCmd(), a.registryRefreshCmd(),
		a.registryInitCmd(), a.registryCheckCmd(), a.registryYankCmd(), a.registryRevokeCmd(), a.registrySignersCmd(), a.registrySiteCmd())
	return cmd
}

func (a *app) registryAddCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "add NAME URL",
		Short:   "Add a registry to your list",
		Long:    "Fetch the registry with your own git access, and call it NAME on this machine.",
		Example: "  hermes-distro registry add acme git@git.example.com:agents/registry.git",
		Args:    takes(2, 2),
		RunE: a.run(func(ctx context.Context, args []string) error {
			a.busy("fetching registry " + args[0])
			added, err := a.registries.Add(ctx, args[0], args[1])
			if err != nil {
				return err
			}
			return a.show(added, func() {
				a.out.line("Added registry %s, with %s.", bold(added.Name), count(added.Profiles, "profile"))
				a.out.line("To see what it has, run: hermes-distro search")
			})
		}),
	}
}

func (a *app) registryListCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List your registries",
		Long:    "Describe each registry by its local copy, without using the network.",
		Example: "  hermes-distro registry list",
		Args:    takes(0, 0),
		RunE: a.run(func(context.Context, []string) error {
			all, err := a.registries.List()
			if err != nil {
				return err
			}
			return a.showRegistries(all)
		}),
	}
}

func (a *app) showRegistries(all []registry.Status) error {
	return a.show(struct {
		Registries []registry.Status `json:"registries"`
	}{all}, func() {
		if len(all) == 0 {
			a.out.line("There are no registries. To add one, run: hermes-distro registry add NAME URL")
			return
		}
		rows := []row{heading("NAME", "PROFILES", "FETCHED", "URL")}
		for _, r := range all {
			if r.Fetched.IsZero() {
				rows = append(rows, row{r.Name, "-", "never", r.URL})
			} else {
				rows = append(rows, row{r.Name, r.Profiles, r.Fetched.Local().Format("2006-01-02 15:04"), r.URL})
			}
		}
		a.out.table("", rows)
	})
}

func (a *app) registryRemoveCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME",
		Short: "Take a registry off your list",
		Long: `Take a registry off your list. Profiles that were installed from it stay, and
still update through it.`,
		Example:           "  hermes-distro registry remove acme",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completer(byPosition(knownRegistries)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if err := a.registries.Remove(ctx, args[0]); err != nil {
				return err
			}
			return a.show(struct {
				Removed string `json:"removed"`
			}{args[0]}, func() { a.out.line("Removed registry %s.", bold(args[0])) })
		}),
	}
}

func (a *app) registryRefreshCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "refresh [NAME...]",
		Short: "Update the local copies of your registries",
		Long: `Update the local copies, which serve a search that is offline. Other commands
always ask the registry itself.`,
		Example:           "  hermes-distro registry refresh",
		ValidArgsFunction: a.completer(furtherRegistries),
		RunE: a.run(func(ctx context.Context, names []string) (err error) {
			if len(names) == 0 {
				if names, err = registryNames(a.registries); err != nil {
					return err
				}
			}
			var failed error
			all := []registry.Status{}
			for _, name := range names {
				a.busy("fetching registry " + name)
				refreshed, err := a.registries.Refresh(ctx, name)
				switch {
				case ctx.Err() != nil:
					return ctx.Err()
				case err != nil:
					failed = cmp.Or[error](failed, a.report(err))
				default:
					all = append(all, refreshed)
				}
			}
			if failed != nil && len(all) == 0 {
				return failed
			}
			return cmp.Or(a.showRegistries(all), failed)
		}),
	}
}

func registryNames(set *registry.Set) (names []string, err error) {
	all, err := set.List()
	for _, r := range all {
		names = append(names, r.Name)
	}
	return names, err
}
