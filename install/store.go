package install

import (
	"context"
	"errors"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// pruneStore drops, from time to time, the fetched releases that no profile,
// library or history entry names. It drops nothing unless it can read them all.
func pruneStore(ctx context.Context, home *distro.Home, source string) error {
	if !home.Store().PruneIsDue(source) {
		return nil
	}
	names, err := Names(home)
	if err != nil {
		return err
	}
	libraries, err := Libraries(home)
	if err != nil {
		return err
	}
	needed := map[string][]blob.ID{}
	for _, name := range append(names, libraries...) {
		p := locate(home, name)
		current, errReceipt := p.readReceipt()
		entries, errHistory := p.entries()
		if err := errors.Join(errReceipt, errHistory); err != nil {
			return err
		}
		receipts := []*receipt{current}
		for _, e := range entries {
			receipts = append(receipts, e.Before, e.After)
		}
		for _, r := range receipts {
			if r == nil {
				continue
			}
			if id, err := blob.ParseID(r.Commit); err == nil {
				needed[r.Source] = append(needed[r.Source], id)
			}
		}
	}
	return home.Store().Prune(ctx, needed)
}
