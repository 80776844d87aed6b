package distro

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Release is one version of a distribution.
type Release struct {
	Origin
	// Notes is the message of an annotated tag. It is not looked up for the
	// commit that is installed already.
	Notes string
	// Newer is a higher version that a range or a pin holds back.
	Newer string
	// Warnings are single lines for the user, such as which tags were skipped.
	Warnings []string

	home    *Home
	leftOut []problem.Omission // of a directory: what never entered the commit
}

// Render returns the files to install, fetching them if need be. It is not API.
func (r *Release) Render(ctx context.Context, opts payload.Options) (*payload.Payload, error) {
	repo := r.home.store.Repo(r.Source, nil)
	id, err := r.home.restore(ctx, r.Origin, opts.Library)
	if err != nil {
		return nil, err
	}
	commit, err := repo.Commit(id)
	if err != nil {
		return nil, err
	}
	r.home.log.Info("reading the files of", "name", cmp.Or(r.Name, r.Source))
	p, err := payload.Render(ctx, repo, commit.Tree, r.Path, opts)
	if err != nil {
		return nil, err
	}
	p.LeftOut = append(p.LeftOut, r.leftOut...)
	slices.SortStableFunc(p.LeftOut, func(a, b problem.Omission) int { return strings.Compare(a.Path, b.Path) })
	return p, nil
}

// restore fetches or snapshots the commit of o again if the store lacks it.
func (h *Home) restore(ctx context.Context, o Origin, library bool) (blob.ID, error) {
	id, err := blob.ParseID(o.Commit)
	repo := h.store.Repo(o.Source, nil)
	if err != nil || repo.Has(id) {
		return id, err
	}
	if !o.fromDirectory() {
		h.log.Info("fetching", "source", o.Source)
		return repo.FetchCommit(ctx, o.Commit)
	}
	now, _, _, err := h.snapshot(ctx, o.Source, o.Path, library)
	if err == nil && now != id {
		err = problem.New("%s has changed since version %s, and the store has no copy of that", o.Source, o.Version).
			FlagHint("give --ref %s to take the directory as it is now", latest)
	}
	return id, err
}

// Blobs gives the contents of the files of o. With fetch, the first one that
// the store lacks has the commit fetched again; if that fails, the file counts
// as missing. It is not API.
func (h *Home) Blobs(ctx context.Context, o Origin, fetch bool) blob.Source {
	repo := h.store.Repo(o.Source, nil)
	if !fetch {
		return repo
	}
	return refetching{repo, sync.OnceValue(func() error {
		if _, err := h.restore(ctx, o, false); err != nil {
			h.log.Debug("cannot get the installed release again", "error", err)
		}
		return ctx.Err()
	})}
}

type refetching struct {
	repo  *gitstore.Repo
	fetch func() error
}

func (r refetching) Open(id blob.ID) (io.ReadCloser, error) {
	if content, err := r.repo.Open(id); !errors.Is(err, fs.ErrNotExist) {
		return content, err
	}
	if err := r.fetch(); err != nil {
		return nil, err
	}
	return r.repo.Open(id)
}
