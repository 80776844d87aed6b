package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/capture"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

func (a *app) initCmd() *cobra.Command {
	var name string
	var hook, library bool
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a distribution",
		Long: `Start a distribution in DIR: a manifest, SOUL.md, a skill, a README and a
.gitignore that keeps a profile's private files out. DIR becomes a git
repository unless it is in one. Files that exist are kept, and nothing is
committed.

With --library it starts a repository of skills, for teams to share and other
distributions to depend on: no SOUL.md, and a first skill only if DIR has none.

A new repository gets a pre-push hook, so that git push is scanned for secrets
as publish is. With --hook, an existing one gets that and nothing else, and DIR
may be left out. Another hook is never replaced: init then gives the line to add
to it.`,
		Example:           "  hermes-distro init ~/src/research-bot\n  hermes-distro init --library ~/src/house-skills\n  hermes-distro init --hook",
		Args:              takes(0, 1),
		ValidArgsFunction: completeDirectory,
		RunE: a.run(func(ctx context.Context, args []string) error {
			switch {
			case hook && name != "":
				return problem.Usage("--hook and --name cannot be combined")
			case hook && library:
				return problem.Usage("--hook and --library cannot be combined")
			case hook:
				return a.installHook(ctx, directoryOf(args))
			case len(args) == 0:
				return problem.Usage("an argument is missing: hermes-distro init DIR").Hint("for this folder, run: hermes-distro init .")
			}
			start, edit := publish.Init, "SOUL.md and distribution.yaml"
			if library {
				start, edit = publish.InitLibrary, "the skills and distribution.yaml"
			}
			result, err := start(ctx, a.home, args[0], name)
			if err != nil {
				return err
			}
			a.warn(result.Warnings...)
			return a.show(result, func() {
				a.out.line("Started %s in %s", bold(result.Name), result.Dir)
				a.printWritten(result.Files)
				a.printRoadToRelease(result, row{"edit", edit})
			})
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "the distribution's `name` (default: the folder's)")
	cmd.Flags().BoolVar(&hook, "hook", false, "only install the pre-push hook, in an existing repository")
	cmd.Flags().BoolVar(&library, "library", false, "start a repository of skills, without a SOUL.md")
	return cmd
}

func (a *app) installHook(ctx context.Context, path string) error {
	dir, err := a.repositoryAt(ctx, path)
	if err != nil {
		return problem.New("%w", err).Hint("without --hook, init starts a distribution and a repository that has the hook")
	}
	file, err := capture.InstallHook(ctx, dir)
	if err != nil {
		return err
	}
	return a.show(struct {
		Hook string `json:"hook"`
	}{file}, func() { a.printHook(file) })
}

func (a *app) printHook(file string) {
	a.out.line("git push is scanned for secrets by %s", file)
}

// printRoadToRelease gives the commands that publish a source directory, from anywhere.
func (a *app) printRoadToRelease(r *publish.Result, first row) {
	if r.Hook != "" {
		a.printHook(r.Hook)
	}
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
