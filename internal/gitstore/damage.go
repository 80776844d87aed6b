package gitstore

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// Git works out each object's id as a pack arrives, and ties the index to the
// pack by checksums. So where those hold, every content matches its id. They are
// checked before a process first reads from a repository, rather than object by
// object, so that damage never surfaces midway as a fault of a release.

// ErrDamaged matches the error of Check for a repository that has to be fetched again.
var ErrDamaged = errors.New("damaged")

// Check reads the whole repository, and changes nothing. One that is absent is sound.
func (r *Repo) Check() error {
	if _, err := r.openPacks(); err != nil {
		return err
	}
	r.opening.Lock()
	defer r.opening.Unlock()
	return r.damage
}

// Dir returns the repository's folder in the store.
func (r *Repo) Dir() string { return r.dir }

// checkedPacks opens all the packs or none.
func (r *Repo) checkedPacks() (packs []pack, err error) {
	kept := r.listed(keptRefs, partMarks) // first, since a ref is written after its pack
	for _, name := range r.packs() {
		p, openErr := r.openPack(r.path(name))
		if openErr == nil {
			packs = append(packs, p)
		} else if !errors.Is(openErr, fs.ErrNotExist) { // a pack may be on its way in or out
			err = openErr
		}
	}
	for _, id := range kept {
		packed := slices.ContainsFunc(packs, func(p pack) bool {
			_, err := p.index.FindOffset(plumbing.Hash(id))
			return err == nil
		})
		if err == nil && !packed && !r.isLoose(id) {
			err = fmt.Errorf("%w: the pack that held %.12s is gone", ErrDamaged, id)
		}
	}
	if err != nil {
		for _, p := range packs {
			p.file.Close()
		}
		return nil, err
	}
	return packs, nil
}

func (r *Repo) openPack(name string) (p pack, err error) {
	index, err := os.ReadFile(strings.TrimSuffix(name, ".pack") + ".idx")
	if err != nil {
		return p, err
	}
	if p.file, err = os.Open(name); err != nil {
		return p, err
	}
	if _, sound := r.sound.Load(name); sound || isSound(p.file, index) {
		p.index, p.bases = idxfile.NewMemoryIndex(), cache.NewBufferLRU(cachedBases)
		if idxfile.NewDecoder(bytes.NewReader(index)).Decode(p.index) == nil {
			r.sound.Store(name, true)
			return p, nil
		}
	}
	p.file.Close()
	return pack{}, fmt.Errorf("%w: %s does not match its checksum", ErrDamaged, filepath.Base(name))
}

// isSound checks the sum that ends a pack, and the two that end its index: the
// pack's again, and its own.
func isSound(pack *os.File, index []byte) bool {
	info, err := pack.Stat()
	if err != nil || info.Size() < sha1.Size || len(index) < 2*sha1.Size {
		return false
	}
	end, indexEnd := info.Size()-sha1.Size, len(index)-sha1.Size
	sum, stated := sha1.New(), make([]byte, sha1.Size)
	_, errBody := blob.Copy(sum, io.NewSectionReader(pack, 0, end))
	_, errEnd := pack.ReadAt(stated, end)
	return errBody == nil && errEnd == nil && bytes.Equal(sum.Sum(nil), stated) &&
		bytes.HasSuffix(index[:indexEnd], stated) && sha1.Sum(index[:indexEnd]) == [sha1.Size]byte(index[indexEnd:])
}

// trustPacks spares the check of the packs that git has just received.
func (r *Repo) trustPacks(before []string) {
	for _, name := range r.packs() {
		if !slices.Contains(before, name) {
			r.sound.Store(r.path(name), true)
		}
	}
}

// heal drops unfinished refs, and empties a damaged repository. It runs under the lock.
func (r *Repo) heal() error {
	kept, _ := os.ReadDir(r.path(keptRefs))
	for _, ref := range kept {
		if _, err := blob.ParseID(ref.Name()); err != nil || !r.isKept(ref.Name()) {
			if os.Remove(r.path(keptRefs+"/"+ref.Name())) != nil {
				return r.empty()
			}
		}
	}
	err := r.Check()
	if errors.Is(err, ErrDamaged) {
		return r.empty()
	}
	return err
}

// forget drops git's record of what is here, so that the next fetch relies on
// none of it. The packs stay, for those who are reading them.
func (r *Repo) forget() error {
	if err := errors.Join(os.RemoveAll(r.path(keptRefs)), os.RemoveAll(r.path("shallow"))); err != nil {
		return err
	}
	return r.tidy()
}
