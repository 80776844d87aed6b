package distro

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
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
	// Newer is a higher version that a range, a pin or NoMajor holds back.
	Newer string
	// Standing is this release's, and Replaces that of the installed one. Where
	// [Home.Locked] asks no registry, both are zero.
	Standing
	Replaces Standing
	// Warnings are single lines for the user, such as which tags were skipped.
	Warnings []string

	home     *Home
	resolver *resolver          // of an update from a repository, for PassedNotes
	leftOut  []problem.Omission // of a directory: what never entered the commit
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
	opts.LeftOut = r.leftOut
	return payload.Render(ctx, repo, commit.Tree, r.Path, opts)
}

// restore fetches or snapshots the commit of o again if the store lacks it.
func (h *Home) restore(ctx context.Context, o Origin, library bool) (blob.ID, error) {
	id, err := blob.ParseID(o.Commit)
	repo := h.store.Repo(o.Source, nil)
	if err != nil || repo.Part(o.Path).Has(id) {
		return id, err
	}
	if !o.fromDirectory() {
		h.log.Info("fetching", "source", o.Source)
		return repo.FetchCommit(ctx, o.Commit)
	}
	now, _, _, err := h.snapshot(ctx, o.Source, o.Path, library)
	if err == nil && now != id {
		err = problem.New("%s %w since version %s, and the store has no copy of that", o.Source, errDirectoryChanged, o.Version).
			FlagHint("give --ref %s to take the directory as it is now", latest)
	}
	return id, err
}

// Blobs gives the contents of the files of o. With fetch, the first one that
// the store lacks has the commit fetched again. The file counts as missing only
// if the source no longer has it. It is not API.
func (h *Home) Blobs(ctx context.Context, o Origin, fetch bool) blob.Source {
	repo := h.store.Repo(o.Source, nil)
	if !fetch {
		return repo
	}
	return refetching{repo, sync.OnceValue(func() error {
		_, err := h.restore(ctx, o, false)
		if err == nil || ctx.Err() != nil || goneForGood(o, err) {
			return ctx.Err()
		}
		return problem.New("cannot fetch the installed version %s again: %w", o.Version, err).Inherit(err)
	})}
}

// errDirectoryChanged marks a release from a directory that is different now.
var errDirectoryChanged = errors.New("has changed")

// goneForGood reports whether a failure of restore says that the source no longer
// has the release, as opposed to not answering.
func goneForGood(o Origin, err error) bool {
	if _, err := os.Stat(o.Source); filepath.IsAbs(o.Source) && errors.Is(err, fs.ErrNotExist) {
		return true
	}
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, errDirectoryChanged) || gitcmd.CauseOf(err) == gitcmd.NotFound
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
