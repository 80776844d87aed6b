package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

func (a *app) initCmd() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Start a distribution",
		Long: `Start a distribution in DIR: a manifest, SOUL.md, a skill, a README and a .gitignore
that keeps a profile's private files out. DIR becomes a git repository unless it is in one.
Files that exist are kept, and nothing is committed.`,
		Example:           "  hermes-distro init ~/src/research-bot",
		Args:              takes(1, 1),
		ValidArgsFunction: completeDirectory,
		RunE: a.run(func(ctx context.Context, args []string) error {
			result, err := publish.Init(ctx, a.home, args[0], name)
			if err != nil {
				return err
			}
			a.warn(result.Warnings...)
			return a.show(result, func() {
				a.out.line("Started %s in %s", bold(result.Name), result.Dir)
				a.printWritten(result.Files)
				a.printRoadToRelease(result, row{"edit", "SOUL.md and distribution.yaml"})
			})
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "the distribution's `name` (default: the folder's)")
	return cmd
}

// printRoadToRelease gives the commands that publish a source directory, from anywhere.
func (a *app) printRoadToRelease(r *publish.Result, first row) {
	next := []row{first}
	if !r.HasRemote {
		next = append(next, row{"name an empty repository", shell.Line("git", "-C", r.Dir, "remote", "add", "origin", "URL")})
	}
	release := []string{"hermes-distro", "publish", r.Dir, "--all"}
	if r.Tagged {
		release = append(release, "--bump", "minor")
	}
	a.printSteps(append(next, row{"release it", shell.Line(release...)}))
}

// printWritten lists what happened to the files of a source directory.
func (a *app) printWritten(files []publish.Change) {
	const most = 20
	var rows []row
	for i, f := range files {
		if i == most && !a.verbose {
			rows = append(rows, row{"", dim("and " + count(len(files)-most, "more file") + "; -v lists them")})
			break
		}
		rows = append(rows, row{styleKind(f.Kind), f.Path})
	}
	a.out.table("  ", rows)
}
