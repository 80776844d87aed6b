package reconcile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// Found is what lies at a path. At most one of File, Folder, Link and Blocker
// is set; with none, the path is free.
type Found struct {
	blob.File
	Perm    fs.FileMode
	Folder  bool
	Link    string // the path itself or the parent that is a link, junction or special file
	Blocker string // the parent that is a regular file
}

// Disk is a view of a directory that follows no link and looks at each path
// once. After a failed read its answers are void, and Err says why.
type Disk struct {
	dir    string
	absent bool
	mu     sync.Mutex
	seen   map[string]Found
	byID   map[blob.ID]string // one path for each content in seen
	err    error
	// stored, if set, holds the contents in place of dir.
	stored blob.Source
}

// NewDisk returns a view of dir, which need not exist.
func NewDisk(dir string) *Disk {
	_, err := os.Lstat(dir)
	return &Disk{dir: dir, absent: errors.Is(err, fs.ErrNotExist), seen: map[string]Found{}, byID: map[blob.ID]string{}}
}

// Err returns the first read that failed.
func (d *Disk) Err() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.err
}

func (d *Disk) fail(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.err = cmp.Or(d.err, err)
	}
}

func (d *Disk) abs(p string) string { return filepath.Join(d.dir, filepath.FromSlash(p)) }

// preload looks at many paths in parallel.
func (d *Disk) preload(ctx context.Context, paths []string) {
	d.fail(parallel.Each(ctx, parallel.CPUs(), len(paths), func(i int) error {
		d.Look(paths[i])
		return nil
	}))
}

// Look describes a slash-separated path.
func (d *Disk) Look(p string) Found {
	if d.absent {
		return Found{}
	}
	d.mu.Lock()
	found, ok := d.seen[p]
	d.mu.Unlock()
	if !ok {
		var err error
		found, err = d.inspect(p)
		d.fail(err)
		d.mu.Lock()
		d.seen[p] = found
		if found.Exists() && d.byID != nil {
			d.byID[found.ID] = p
		}
		d.mu.Unlock()
	}
	return found
}

func (d *Disk) inspect(p string) (Found, error) {
	if dir := path.Dir(p); dir != "." {
		switch parent := d.Look(dir); {
		case parent.Exists():
			return Found{Blocker: dir}, nil
		case !parent.Folder:
			return parent, nil
		}
	}
	info, err := os.Lstat(d.abs(p))
	switch {
	case err != nil:
		return Found{}, err
	case info.IsDir() && !txn.IsLink(info):
		return Found{Folder: true}, nil
	case txn.IsLink(info) || info.Mode().Type()&^fs.ModeIrregular != 0: // Windows calls cloud files irregular
		return Found{Link: p}, nil
	}
	f, err := os.OpenFile(d.abs(p), os.O_RDONLY|syscall.O_NONBLOCK, 0) // the flag spares package os four system calls
	if err != nil {
		return Found{}, err
	}
	defer f.Close()
	file, err := blob.Describe(f)
	return Found{File: file, Perm: info.Mode().Perm()}, err
}

// under lists the files and links below a folder, leaving out the files and
// whole folders for which skip is true.
func (d *Disk) under(dir string, skip func(p string) bool) []string {
	if !d.Look(dir).Folder {
		return nil
	}
	entries, err := os.ReadDir(d.abs(dir))
	d.fail(err)
	var paths []string
	for _, e := range entries {
		switch p := dir + "/" + e.Name(); {
		case skip(p):
		case d.Look(p).Folder:
			paths = append(paths, d.under(p, skip)...)
		default:
			paths = append(paths, p)
		}
	}
	return paths
}

// Read returns the content of a regular file, and nil for anything else.
func (d *Disk) Read(p string) []byte {
	if !d.Look(p).Exists() {
		return nil
	}
	if d.stored != nil {
		data, err := blob.Read(d.stored, d.Look(p).ID)
		d.err = cmp.Or(d.err, err)
		return data
	}
	data, err := os.ReadFile(d.abs(p))
	d.fail(err)
	return data
}

// Holds reports whether the file at p has f's content, line endings aside.
func (d *Disk) Holds(p string, f blob.File) bool {
	found := d.Look(p)
	if found.ID == f.ID {
		return true
	}
	return found.Exists() && f.Exists() && slices.Contains(d.Spellings(p), f.ID)
}

// Spellings returns the id of the file at p and, for a text, the ids that it has
// with either kind of line ending.
func (d *Disk) Spellings(p string) []blob.ID {
	found := d.Look(p)
	if found.Size > merge.MaxText {
		return []blob.ID{found.ID}
	}
	data := d.Read(p)
	if !merge.IsText(data) {
		return []blob.ID{found.ID}
	}
	lf := bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	crlf := bytes.ReplaceAll(lf, []byte("\n"), []byte("\r\n"))
	return []blob.ID{found.ID, blob.Sum(lf), blob.Sum(crlf)}
}

// Open implements blob.Source for the files that were looked at.
func (d *Disk) Open(id blob.ID) (io.ReadCloser, error) {
	d.mu.Lock()
	p, ok := d.byID[id]
	d.mu.Unlock()
	if !ok {
		return nil, fmt.Errorf("object %s: %w", id, fs.ErrNotExist)
	}
	return os.Open(d.abs(p))
}

// sameFile reports whether two paths name one file, as two spellings do on a
// file system that ignores letter case.
func (d *Disk) sameFile(a, b string) bool {
	x, errX := os.Lstat(d.abs(a))
	y, errY := os.Lstat(d.abs(b))
	return errX == nil && errY == nil && os.SameFile(x, y)
}
