package gitstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// The depths of a fetch.
const (
	tipsOnly   = "--depth=1"
	everything = "--depth=2147483647" // git's own spelling of --unshallow, and valid in any repository
)

// Missing returns the refs that Fetch would have to ask the remote for.
func (r *Repo) Missing(refs ...Ref) []Ref {
	return slices.DeleteFunc(slices.Clone(refs), func(ref Ref) bool {
		return !ref.Exists() || r.Has(ref.ID) && r.Has(ref.Commit)
	})
}

// Fetch gets those of refs that the store lacks, without history and in one
// request. Zero refs are ignored.
func (r *Repo) Fetch(ctx context.Context, refs ...Ref) error {
	if w, rehearsing := ctx.Value(wantsKey{}).(*wants); rehearsing && len(r.Missing(refs...)) > 0 {
		return w.add(r, refs)
	}
	return r.fetchMissing(ctx, refs...)
}

func (r *Repo) fetchMissing(ctx context.Context, refs ...Ref) error {
	refs = r.Missing(refs...)
	if len(refs) == 0 {
		return nil
	}
	return r.change(ctx, func() error {
		// Whoever held the lock may have fetched the same.
		refs = r.Missing(refs...)
		if len(refs) == 0 {
			return nil
		}
		return r.fetch(ctx, tipsOnly, refs)
	})
}

// fetch asks by object id, so that what arrives is what was listed even if a
// ref has moved since.
func (r *Repo) fetch(ctx context.Context, depth string, refs []Ref) error {
	var wanted, ids []blob.ID
	for _, ref := range refs {
		wanted, ids = append(wanted, ref.ID), append(ids, ref.ID, ref.Commit)
	}
	err := r.request(ctx, wanted, depth)
	if gitcmd.CauseOf(err) == gitcmd.Damaged && !r.isEmpty() {
		if err = r.forget(); err == nil {
			err = r.request(ctx, wanted, depth)
		}
	}
	static := gitcmd.CauseOf(err) == gitcmd.Static
	if static {
		err = r.request(ctx, wanted)
	}
	if err != nil {
		return err
	}
	if err := r.keep(ids...); err != nil || !static {
		return err
	}
	return r.repack(ctx) // loose objects have arrived, and only packs are checked for damage
}

// request runs one git fetch.
func (r *Repo) request(ctx context.Context, wanted []blob.ID, options ...string) error {
	before := r.packs()
	_, err := r.remote(ctx, idLines(wanted), append([]string{
		"fetch", "--stdin", "--progress", "--keep",
		"--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules",
	}, options...))
	if err == nil {
		r.trustPacks(before)
		r.refresh(false)
	}
	return err
}

func idLines(ids []blob.ID) (lines []byte) {
	for _, id := range ids {
		lines = fmt.Appendln(lines, id)
	}
	return lines
}

// FetchCommit gets the commit with the given id, which is in lower case and may
// be abbreviated. The error wraps fs.ErrNotExist if the remote has none.
func (r *Repo) FetchCommit(ctx context.Context, hex string) (blob.ID, error) {
	id, err := blob.ParseID(hex)
	whole := err == nil
	if whole && (r.Has(id) || IsOffline(ctx) && r.isMarked(id)) {
		return r.peel(id), nil
	}
	refs, err := r.Refs(ctx)
	if err != nil {
		return blob.ID{}, err
	}
	if whole {
		err := r.Fetch(ctx, At(id))
		if _, failed := errors.AsType[*gitcmd.Failure](err); !failed || IsOutage(err) {
			return r.peel(id), err
		}
	}
	// An abbreviation means nothing to a server, and an old one sends only
	// what its refs name.
	history, err := r.History(ctx, slices.Concat(refs.Branches, refs.Tags)...)
	if err != nil {
		return blob.ID{}, err
	}
	history = slices.DeleteFunc(history, func(c Commit) bool { return !strings.HasPrefix(c.ID.String(), hex) })
	switch len(history) {
	case 0:
		return blob.ID{}, fmt.Errorf("commit %s of %s: %w", hex, r.location, fs.ErrNotExist)
	case 1:
		return history[0].ID, r.change(ctx, func() error { return r.keep(history[0].ID) })
	}
	return blob.ID{}, problem.New("%d commits of %s start with %s", len(history), r.location, hex).FlagHint("give --ref more digits")
}

// peel follows id if it names a tag object, as "git rev-parse TAG" prints.
func (r *Repo) peel(id blob.ID) blob.ID {
	if tag, err := r.Tag(id); err == nil {
		return r.peel(tag.Target)
	}
	return id
}
