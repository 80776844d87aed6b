package worktree

import (
	"context"
	"path/filepath"
	"strings"
)

// ScannedVariable tells a pre-push hook which commits and tags Push's caller has
// scanned: their ids, separated by spaces.
const ScannedVariable = "HERMES_DISTRO_SCANNED"

// HookFile returns the file that git runs as a hook, in every linked worktree
// too. Configured says that core.hooksPath chose its folder, which other
// repositories or a hook manager may then share.
func (w *WorkTree) HookFile(ctx context.Context, name string) (file string, configured bool, err error) {
	out, err := w.run(ctx, nil, "rev-parse", "--git-path", "hooks/"+name)
	file = filepath.FromSlash(strings.TrimRight(out, "\r\n"))
	if !filepath.IsAbs(file) {
		file = filepath.Join(w.Top, file)
	}
	return file, w.setting(ctx, "core.hooksPath") != "", err
}
