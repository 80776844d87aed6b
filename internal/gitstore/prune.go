package gitstore

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

const (
	// prunedFile has the time at which the store was last pruned.
	prunedFile = "pruned"
	// maxPacks is how many fetches a repository takes before it is pruned.
	maxPacks = 16
	// grace is how long a commit is kept for a plan that may yet be applied.
	grace = 24 * time.Hour
)

// PruneIsDue reports whether a day has passed since the last Prune, or the
// repository of a location has had many fetches.
func (s *Store) PruneIsDue(location string) bool {
	info, err := os.Stat(filepath.Join(s.dir, prunedFile))
	return err != nil || time.Since(info.ModTime()) > grace || len(s.Repo(location, nil).packs()) >= maxPacks
}

// Prune drops all but the needed commits, given by location, and repositories
// that are left with none. It also spares what this Store has used, the last
// tip of a branch, and what another process may have fetched for a plan.
func (s *Store) Prune(ctx context.Context, needed map[string][]blob.ID) error {
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for location := range needed {
		s.Repo(location, nil)
	}
	known := map[string]*Repo{}
	s.mu.Lock()
	for _, r := range s.repos {
		known[r.dir] = r
	}
	s.mu.Unlock()

	for _, entry := range entries {
		dir := filepath.Join(s.dir, entry.Name())
		r := known[dir]
		if r == nil {
			r = s.newRepo("", dir)
		}
		if entry.IsDir() {
			err = errors.Join(err, r.prune(ctx, needed[r.location]))
		}
		r.refresh(known[dir] == nil)
	}
	return errors.Join(err, os.WriteFile(filepath.Join(s.dir, prunedFile), nil, 0o600))
}

func (r *Repo) prune(ctx context.Context, needed []blob.ID) error {
	if tip, _, ok := r.LastTip(); ok {
		needed = append(slices.Clip(needed), tip.ID)
	}
	if len(r.unneeded(needed)) == 0 && len(r.packs()) < maxPacks {
		return nil
	}
	return r.change(ctx, func() error {
		for _, id := range r.unneeded(needed) {
			name := "/" + id.String()
			if err := errors.Join(os.RemoveAll(r.path(keptRefs+name)), os.RemoveAll(r.path(partMarks+name))); err != nil {
				return err
			}
		}
		if r.isEmpty() {
			return nil // change removes the repository
		}
		return r.repack(ctx)
	})
}

// repack leaves only what the kept refs and the marks need. It runs under the lock.
func (r *Repo) repack(ctx context.Context) error {
	r.refresh(runtime.GOOS == "windows") // which removes no open file
	defer r.refresh(false)
	args := r.arguments("repack", "-a", "-d", "-n", "-q", "--window=0", "--no-write-bitmap-index")
	if marked := r.listed(partMarks); len(marked) > 0 {
		pack, err := r.packMarked(ctx, marked)
		if err != nil {
			return err
		}
		args = append(args, "--keep-pack="+pack)
	}
	_, err := r.git.Run(ctx, nil, args...)
	return err
}

// unneeded lists the kept commits and tags that can go. One that arrived after any
// needed one has its day of grace: another process may be planning with it.
func (r *Repo) unneeded(needed []blob.ID) []blob.ID {
	arrived := map[blob.ID]time.Time{}
	var neededSince []time.Time
	refs, _ := os.ReadDir(r.path(keptRefs))
	marks, _ := os.ReadDir(r.path(partMarks))
	for _, ref := range append(refs, marks...) {
		id, errID := blob.ParseID(ref.Name())
		info, errInfo := ref.Info()
		switch _, used := r.complete.Load(id); {
		case errID != nil || errInfo != nil:
		case slices.Contains(needed, id) || slices.Contains(needed, r.peel(id)):
			neededSince = append(neededSince, info.ModTime())
		case !used:
			arrived[id] = info.ModTime()
		}
	}
	cutOff := time.Now().Add(-grace)
	if len(neededSince) > 0 {
		if first := slices.MinFunc(neededSince, time.Time.Compare); first.After(cutOff) {
			cutOff = first
		}
	}
	var unneeded []blob.ID
	for id, at := range arrived {
		if at.Before(cutOff) {
			unneeded = append(unneeded, id)
		}
	}
	return unneeded
}
