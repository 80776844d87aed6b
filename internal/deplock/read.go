package deplock

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Read returns the lock among a distribution's files, or nil if there is none.
func Read(files blob.Tree, src blob.Source) (*Lock, error) {
	f, ok := files[hermes.LockFile]
	if !ok {
		return nil, nil
	}
	return readSized(f.Size, func() ([]byte, error) { return blob.Read(src, f.ID) })
}

// ReadFolder is [Read] for a folder on disk.
func ReadFolder(dir string) (*Lock, error) {
	file := filepath.Join(dir, hermes.LockFile)
	info, _ := os.Stat(file) // what cannot be reached counts as absent
	if info == nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	return readSized(info.Size(), func() ([]byte, error) { return os.ReadFile(file) })
}

// readSized also refuses a lock with an entry that names no commit of a source.
func readSized(size int64, read func() ([]byte, error)) (*Lock, error) {
	if size > keyed.MaxSize {
		return nil, problem.At(hermes.LockFile, 0, "is larger than 8 MiB")
	}
	data, err := read()
	if err != nil {
		return nil, err
	}
	l, err := Parse(hermes.LockFile, data)
	if err != nil {
		return nil, err
	}
	pins := l.ByName()
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		if _, err := blob.ParseID(pins[name].Commit); err != nil || pins[name].Source == "" {
			return nil, problem.At(hermes.LockFile, 0, "%s lacks its source or its full commit id", cmp.Or(name, "the base"))
		}
	}
	return l, nil
}

// ByName returns the dependencies, and any base under "".
func (l *Lock) ByName() map[string]Pin {
	pins := maps.Collect(maps.All(l.Dependencies))
	delete(pins, "")
	if l.Extends.Source != "" || l.Extends.Commit != "" {
		pins[""] = l.Extends
	}
	return pins
}
