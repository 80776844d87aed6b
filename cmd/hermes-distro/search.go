package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

func (a *app) searchCmd() *cobra.Command {
	var query registry.Query
	cmd := &cobra.Command{
		Use:   "search [WORD...]",
		Short: "Find profiles in your registries",
		Long: `List the profiles whose name, description, keywords and skills hold all the
words. A registry that cannot be reached is searched in its local copy, with a
warning.`,
		Example: `  hermes-distro search review
  hermes-distro search --offline`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.run(func(ctx context.Context, words []string) error {
			query.Words = words
			a.busy("searching the registries")
			found, err := a.registries.Search(ctx, query)
			if err != nil {
				return err
			}
			a.warn(found.Warnings...)
			return a.show(found, func() { a.printMatches(found.Profiles) })
		}),
	}
	cmd.Flags().BoolVar(&query.Offline, "offline", false, "search the local copies without refreshing them")
	return cmd
}

func (a *app) printMatches(matches []registry.Match) {
	if len(matches) == 0 {
		a.out.line("No profile matches.")
		return
	}
	const width = 72
	rows := []row{heading("NAME", "VERSION", "DESCRIPTION")}
	for _, m := range matches {
		description := []rune(text.OneLine(m.Description))
		if len(description) > width && !a.verbose {
			description = append(description[:width-1], '…')
		}
		version := cmp.Or(m.Version, "-")
		if len(m.Revoked) > 0 {
			version += " (revoked: " + strings.Join(abridge(m.Revoked), ", ") + ")"
		}
		rows = append(rows, row{m.Registry + "/" + m.Name, version, string(description)})
	}
	a.out.table("", rows)
}
