package worktree

import (
	"cmp"
	"context"
)

// Address returns the address of the remote origin, or else of the first remote, as
// it is configured: it can hold a password. It is "" if there is no remote.
func (w *WorkTree) Address(ctx context.Context) (string, error) {
	remotes, err := w.Remotes(ctx)
	if err != nil || len(remotes) == 0 {
		return "", err
	}
	return cmp.Or(w.setting(ctx, "remote.origin.url"), w.setting(ctx, "remote."+remotes[0]+".url")), nil
}
