package gitstore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
)

const (
	maxReaders   = 4 // each holds its own copy of the pack indexes
	streamAbove  = 1 << 20
	deltaCache   = 4 * cache.MiByte
	maxParseSize = 32 << 20 // of a tree, commit or tag, which are read whole
)

// readers lends out go-git storages, because one that goroutines share returns
// corrupt data.
type readers struct {
	start sync.Once
	slots chan struct{}

	mu         sync.Mutex
	idle       []*filesystem.Storage
	generation int
}

func (p *readers) use(dir string, read func(*filesystem.Storage) error) error {
	p.start.Do(func() { p.slots = make(chan struct{}, maxReaders) })
	p.slots <- struct{}{}
	defer func() { <-p.slots }()

	var storage *filesystem.Storage
	p.mu.Lock()
	generation := p.generation
	if last := len(p.idle) - 1; last >= 0 {
		storage, p.idle = p.idle[last], p.idle[:last]
	}
	p.mu.Unlock()
	if storage == nil {
		storage = filesystem.NewStorageWithOptions(osfs.New(dir), cache.NewObjectLRU(deltaCache),
			filesystem.Options{ExclusiveAccess: true, KeepDescriptors: true, LargeObjectThreshold: streamAbove})
	}

	err := read(storage)

	p.mu.Lock()
	defer p.mu.Unlock()
	// A storage that failed may have loaded only some of its indexes.
	if generation == p.generation && (err == nil || errors.Is(err, plumbing.ErrObjectNotFound)) {
		p.idle = append(p.idle, storage)
	} else {
		storage.Close()
	}
	return err
}

// reset closes the storages, so that later reads see the packs that exist now.
func (p *readers) reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, storage := range p.idle {
		storage.Close()
	}
	p.idle = nil
	p.generation++
}

// refresh has later reads see the packs that exist now. With closing, no stream
// may be open: the files are about to be removed, or the Store is done with.
func (r *Repo) refresh(closing bool) {
	r.readers.reset()
	r.direct.forget(closing)
}

// read runs f on a storage of its own. A missing object gives fs.ErrNotExist.
func (r *Repo) read(id blob.ID, f func(*filesystem.Storage, plumbing.Hash) error) error {
	use := func(s *filesystem.Storage) error { return f(s, plumbing.Hash(id)) }
	err := r.readers.use(r.dir, use)
	if err != nil && !errors.Is(err, plumbing.ErrObjectNotFound) {
		r.readers.reset() // another process may have pruned the packs
		err = r.readers.use(r.dir, use)
	}
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return fmt.Errorf("object %s: %w", id, err)
	}
	return nil
}

// contains asks for the size, because with ExclusiveAccess go-git's
// HasEncodedObject does not look in packs.
func (r *Repo) contains(id blob.ID) bool {
	_, err := r.Size(id)
	return err == nil
}

func (r *Repo) decode(id blob.ID, into object.Object) error {
	if o, ok := r.packed(id); ok && o.kind == into.Type() && o.size <= maxParseSize {
		encoded, err := o.load(r.dir)
		if err != nil {
			return fmt.Errorf("object %s: %w", id, err)
		}
		return into.Decode(encoded)
	}
	return r.read(id, func(s *filesystem.Storage, hash plumbing.Hash) error {
		encoded, err := s.EncodedObject(into.Type(), hash)
		if err != nil {
			return err
		}
		if encoded.Size() > maxParseSize {
			return fmt.Errorf("a %s of more than %d MiB is over the limit", into.Type(), maxParseSize>>20)
		}
		return into.Decode(encoded)
	})
}

// Open implements blob.Source. A large blob streams.
func (r *Repo) Open(id blob.ID) (content io.ReadCloser, err error) {
	if o, ok := r.packed(id); ok && o.kind == plumbing.BlobObject {
		return openChain(r.dir, o.chain)
	}
	err = r.read(id, func(s *filesystem.Storage, hash plumbing.Hash) error {
		encoded, err := s.EncodedObject(plumbing.BlobObject, hash)
		if err == nil {
			content, err = encoded.Reader()
		}
		return err
	})
	return content, err
}

// Size implements blob.Objects.
func (r *Repo) Size(id blob.ID) (size int64, err error) {
	if o, ok := r.packed(id); ok {
		return o.size, nil
	}
	err = r.read(id, func(s *filesystem.Storage, hash plumbing.Hash) (err error) {
		size, err = s.EncodedObjectSize(hash)
		return err
	})
	return size, err
}

// List implements blob.Objects.
func (r *Repo) List(tree blob.ID) ([]blob.Entry, error) {
	var decoded object.Tree
	if err := r.decode(tree, &decoded); err != nil {
		return nil, err
	}
	return gitcmd.Entries(&decoded), nil
}

// Folder returns the tree at a slash-separated path under root, which is root
// itself for "". The error wraps fs.ErrNotExist if there is none.
func (r *Repo) Folder(root blob.ID, dir string) (blob.ID, error) {
	for name := range strings.FieldsFuncSeq(dir, func(c rune) bool { return c == '/' }) {
		entries, err := r.List(root)
		if err != nil {
			return blob.ID{}, err
		}
		i := slices.IndexFunc(entries, func(e blob.Entry) bool { return e.Name == name && e.Kind == blob.Folder })
		if i < 0 {
			return blob.ID{}, fmt.Errorf("folder %s: %w", dir, fs.ErrNotExist)
		}
		root = entries[i].ID
	}
	return root, nil
}
