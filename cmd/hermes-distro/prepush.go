package main

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/internal/check"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/worktree"
)

func (a *app) prePushCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "pre-push [REMOTE URL]",
		Short: "Scan a push for secrets, as git's pre-push hook",
		Long: `Scan the commits and tags that git is about to push, as publish does, and exit
with 4 if they hold a secret. Git runs it from the hook that init installs, with
the refs on stdin. Without arguments it takes the push from the variables that
the pre-commit tool sets.`,
		Example: `  hermes-distro init --hook          # installs the hook, which runs:
  hermes-distro pre-push "$1" "$2"`,
		Args: takes(0, 2),
		RunE: a.run(func(ctx context.Context, args []string) error {
			url, updates, err := a.readPush(args)
			if err != nil {
				return err
			}
			scanned := strings.Fields(lookup(a.environ, worktree.ScannedVariable))
			updates = slices.DeleteFunc(updates, func(u check.Update) bool { return slices.Contains(scanned, u.Rev) })
			dir, err := a.repositoryAt(ctx, ".")
			if err != nil {
				return err
			}
			warnings, err := check.Push(ctx, dir, url, updates)
			if err != nil {
				return err
			}
			a.warn(problem.Abridge(warnings)...)
			return a.show(struct {
				Warnings []string `json:"warnings"`
			}{append([]string{}, warnings...)}, func() {})
		}),
	}
}

// readPush returns the address and the refs of the push that is under way.
func (a *app) readPush(args []string) (url string, updates []check.Update, err error) {
	if len(args) == 2 && !isTerminal(a.stdin) {
		input, err := io.ReadAll(a.stdin)
		if err != nil {
			return "", nil, err
		}
		updates, err = check.ParseUpdates(string(input))
		return args[1], updates, err
	}
	// The pre-commit tool has read git's list, and passes on one ref.
	update := check.Update{Ref: lookup(a.environ, "PRE_COMMIT_REMOTE_BRANCH"), Rev: lookup(a.environ, "PRE_COMMIT_TO_REF")}
	if update.Rev == "" { // a push that starts at the root commit
		update.Rev = lookup(a.environ, "PRE_COMMIT_LOCAL_BRANCH")
	}
	if len(args) > 0 || update.Rev == "" {
		return "", nil, problem.Usage("pre-push is run by git, during a push").
			Hint("to install the hook, run: hermes-distro init --hook").Hint("to scan by hand, run: hermes-distro check --history")
	}
	return lookup(a.environ, "PRE_COMMIT_REMOTE_URL"), []check.Update{update}, nil
}

// repositoryAt locates a directory that has to be in a git repository.
func (a *app) repositoryAt(ctx context.Context, path string) (*source.Dir, error) {
	dir, err := source.Locate(ctx, a.home, path)
	if err == nil && dir.Repo == nil {
		err = problem.New("%s is not in a git repository", dir.Path)
	}
	return dir, err
}
