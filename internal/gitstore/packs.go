package gitstore

import (
	"errors"
	"io/fs"
	"os"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// errNeedsGit says that an object is there, but is for git cat-file to read.
var errNeedsGit = errors.New("the object has to be read by git")

// pack is an open pack file with its index. It is safe for concurrent use.
type pack struct {
	file  *os.File
	index *idxfile.MemoryIndex
	bases *cache.BufferLRU // by offset: the content of a delta's base, and then its kind
}

// packs returns the names of the packs, relative to the repository.
func (r *Repo) packs() []string {
	names, _ := fs.Glob(os.DirFS(r.dir), packDir+"/*.pack")
	return names
}

// openPacks returns the packs. A repository with any damage has none, since a
// commit's files may lie in any of them: all of it is to be fetched again.
func (r *Repo) openPacks() ([]pack, error) {
	r.opening.Lock()
	defer r.opening.Unlock()
	if r.opened == nil {
		opened, err := r.checkedPacks()
		if errors.Is(err, ErrDamaged) { // or another process has just repacked
			opened, err = r.checkedPacks()
		}
		if err != nil && !errors.Is(err, ErrDamaged) {
			return nil, err
		}
		r.opened, r.damage = append([]pack{}, opened...), err
	}
	return r.opened, nil
}

// refresh has later reads see the packs that exist now. With closing, no read
// may be under way: the files are about to be removed, or the Store is done with.
// Without it, the garbage collector closes the packs once no read uses them.
func (r *Repo) refresh(closing bool) {
	r.opening.Lock()
	defer r.opening.Unlock()
	if closing {
		r.catFile.Stop()
		for _, p := range r.opened {
			p.file.Close()
		}
	}
	r.opened = nil
}

// find returns where an object is packed.
func (r *Repo) find(id blob.ID) (p pack, offset int64, err error) {
	packs, err := r.openPacks()
	if err != nil {
		return p, 0, err
	}
	for _, p := range packs {
		if offset, err := p.index.FindOffset(plumbing.Hash(id)); err == nil {
			return p, offset, nil
		}
	}
	if r.isLoose(id) {
		return p, 0, errNeedsGit
	}
	return p, 0, fs.ErrNotExist
}

// isLoose reports whether an object has a file of its own, as from Push or a static host.
func (r *Repo) isLoose(id blob.ID) bool {
	hex := id.String()
	return exists(r.path("objects/" + hex[:2] + "/" + hex[2:]))
}
