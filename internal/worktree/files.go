package worktree

import (
	"context"
	"os"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
)

// Files lists what "git add --all" would leave tracked under dir, relative to it.
// It runs no git, and gives nil, if dir is in no work tree or only in one at
// userHome, which holds dotfiles rather than a distribution.
func Files(ctx context.Context, g gitcmd.Runner, dir, userHome string) ([]string, error) {
	for top := dir; ; {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			break
		}
		parent := filepath.Dir(top)
		if parent == top || parent == filepath.Clean(userHome) {
			return nil, nil
		}
		top = parent
	}
	// The checkout may be a stranger's, so its settings must not start a program,
	// as a file monitor or a partial clone's fetch would.
	w := &WorkTree{git: g, Top: dir, config: []string{"-c", "core.fsmonitor="}, env: []string{"GIT_ALLOW_PROTOCOL="}}
	out, err := w.run(ctx, nil, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return nulSeparated(out), err
}
