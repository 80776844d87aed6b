package gitstore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// go-git's Storage would do this in a few calls, but it hashes every object that
// it reads, cannot be shared by goroutines, and holds the base of a delta in
// memory however large it is. So its index, scanner and patcher are used directly.

const (
	streamAbove = 1 << 20 // bytes; git reads a larger object, delta or base
	maxDeltas   = 10      // git, which caches bases, is faster for a longer chain
)

// errNeedsGit says that an object is there, but is for git cat-file to read.
var errNeedsGit = errors.New("the object has to be read by git")

// pack is an open pack file with its index. It is safe for concurrent use.
type pack struct {
	file  *os.File
	index *idxfile.MemoryIndex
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

var scanners = sync.Pool{New: func() any { return packfile.NewScanner(nil) }}

// scanner returns a scanner of the pack, which goes back to scanners after use.
func (p pack) scanner() *packfile.Scanner {
	s := scanners.Get().(*packfile.Scanner)
	s.Reset(io.NewSectionReader(p.file, 0, math.MaxInt64))
	return s
}

func (p pack) size(offset int64) (int64, error) {
	s := p.scanner()
	defer scanners.Put(s)
	header, err := s.SeekObjectHeader(offset)
	if err != nil {
		return 0, err
	}
	if !header.Type.IsDelta() {
		return header.Length, nil
	}
	_, data, err := p.load(offset, maxDeltas)
	return int64(len(data)), err
}

// load reads a small object, through at most that many deltas.
func (p pack) load(offset int64, deltas int) (plumbing.ObjectType, []byte, error) {
	s := p.scanner()
	defer scanners.Put(s)
	header, err := s.SeekObjectHeader(offset)
	if err != nil {
		return 0, nil, err
	}
	if header.Length > streamAbove || deltas < 0 {
		return 0, nil, errNeedsGit
	}
	data := bytes.NewBuffer(make([]byte, 0, header.Length))
	if _, _, err := s.NextObject(data); err != nil || !header.Type.IsDelta() {
		return header.Type, data.Bytes(), err
	}

	// A delta starts with the size of its base, and then that of its result.
	_, n := binary.Uvarint(data.Bytes())
	if size, _ := binary.Uvarint(data.Bytes()[max(n, 0):]); size > streamAbove {
		return 0, nil, errNeedsGit
	}
	if header.Type == plumbing.REFDeltaObject { // git stores a pack with all its bases
		if header.OffsetReference, err = p.index.FindOffset(header.Reference); err != nil {
			return 0, nil, err
		}
	}
	kind, base, err := p.load(header.OffsetReference, deltas-1)
	if err != nil {
		return 0, nil, err
	}
	patched, err := packfile.PatchDelta(base, data.Bytes())
	return kind, patched, err
}
