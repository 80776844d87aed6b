package txn

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// folder is an open directory that no name can lead out of.
type folder struct {
	*os.Root
	file *os.File // opened on demand, for the system calls that os.Root lacks

	owner    sync.Once // looks up uid and gid, for handOver
	uid, gid int

	sharing sync.Once // looks up group, for withGroup
	group   fs.FileMode
}

// GroupAccess returns the group's permission bits if a group shares the folder
// that info describes, which the setgid bit says, and otherwise 0.
func GroupAccess(info fs.FileInfo) fs.FileMode {
	if info.Mode()&fs.ModeSetgid == 0 {
		return 0
	}
	return info.Mode() & 0o070
}

// withGroup gives a group that shares the folder the owner's bits of perm, as
// far as it has them on the folder.
func (f *folder) withGroup(perm fs.FileMode) fs.FileMode {
	if perm&0o070 != 0 {
		return perm
	}
	f.sharing.Do(func() {
		if info, err := f.Stat("."); err == nil {
			f.group = GroupAccess(info)
		}
	})
	return perm | perm>>3&f.group
}

func openFolder(dir string) (*folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return asFolder(os.OpenRoot(dir))
}

func (f *folder) sub(name string) (*folder, error) { return asFolder(f.OpenRoot(name)) }

func asFolder(root *os.Root, err error) (*folder, error) {
	if err != nil {
		return nil, err
	}
	return &folder{Root: root}, nil
}

// path returns the absolute path of name.
func (f *folder) path(name string) string { return filepath.Join(f.Name(), name) }

// close may be called twice, and on nil.
func (f *folder) close() error {
	if f == nil {
		return nil
	}
	if f.file != nil {
		f.file.Close()
	}
	return f.Close()
}

// IsLink reports whether info, from Lstat, is a symbolic link or a junction.
func IsLink(info fs.FileInfo) bool { return info.Mode()&fs.ModeSymlink != 0 || isJunction(info) }

type kind int

const (
	absent kind = iota
	regular
	directory
	other // a link, a device, or a file that may not be read
)

// entry is what a name holds. The fields after kind describe a regular file.
type entry struct {
	kind kind
	blob.File
	perm   fs.FileMode
	shared bool // it has other hard links
}

// look examines name without following a link.
func (f *folder) look(name string) (entry, error) {
	info, err := f.Lstat(name)
	switch {
	case err != nil:
		return entry{}, ignore(err, fs.ErrNotExist)
	case IsLink(info):
		return entry{kind: other}, nil
	case info.IsDir():
		return entry{kind: directory}, nil
	case info.Mode().Type()&^fs.ModeIrregular != 0: // Windows calls cloud files irregular.
		return entry{kind: other}, nil
	}
	file, err := f.OpenFile(name, os.O_RDONLY|noBlock, 0)
	if err != nil {
		return entry{kind: other}, ignore(err, fs.ErrPermission, fs.ErrNotExist)
	}
	defer file.Close()
	content, err := blob.Describe(file)
	return entry{regular, content, info.Mode().Perm(), isShared(file, info)}, err
}

// holds reports whether e is the regular file that want describes.
func (e entry) holds(want blob.File) bool {
	return e.kind == regular && e.ID == want.ID && (e.Exec == want.Exec || runtime.GOOS == "windows")
}

// isNew tells the file that was staged for op from any that it displaced. It
// goes by the x bit only where it must, as not every file system keeps one.
func (e entry) isNew(op Op) bool {
	if op.Old.ID == op.New.ID {
		return e.holds(op.New)
	}
	return e.kind == regular && e.ID == op.New.ID
}

var (
	errLink      = errors.New("a link is in the way")
	errNotFolder = errors.New("a file is in the way")
)

// cursor keeps the folders that lead to one path open, so that going through
// sorted paths opens each once. It never follows a link.
type cursor struct {
	disk  disk
	root  *folder
	fresh bool // the tree is ours alone, so its folders need no checking
	names []string
	open  []*folder
}

// enter returns the folder dir, which stays open until the next call.
func (c *cursor) enter(dir string, create bool) (*folder, error) {
	var names []string
	if dir != "." {
		names = strings.Split(dir, "/")
	}
	for len(c.names) > len(names) || !slices.Equal(c.names, names[:len(c.names)]) {
		c.leave()
	}
	at := c.root
	if len(c.open) > 0 {
		at = c.open[len(c.open)-1]
	}
	for _, name := range names[len(c.names):] {
		err := c.prepare(at, name, create)
		if err == nil {
			at, err = at.sub(name)
		}
		if err != nil {
			return nil, err
		}
		c.names, c.open = append(c.names, name), append(c.open, at)
	}
	return at, nil
}

// prepare checks that name is a real folder, and with create makes a missing one.
func (c *cursor) prepare(in *folder, name string, create bool) error {
	if c.fresh {
		return ignore(c.disk.mkdir(in, name, 0o777), fs.ErrExist)
	}
	info, err := in.Lstat(name)
	if create && errors.Is(err, fs.ErrNotExist) {
		err = c.disk.mkdir(in, name, 0o777)
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		info, err = in.Lstat(name)
	}
	switch {
	case err != nil:
		return err
	case IsLink(info):
		return errLink
	case !info.IsDir():
		return errNotFolder
	}
	return nil
}

func (c *cursor) leave() {
	last := len(c.open) - 1
	_ = c.open[last].close()
	c.names, c.open = c.names[:last], c.open[:last]
}

func (c *cursor) close() {
	for len(c.open) > 0 {
		c.leave()
	}
}

// folderSet holds slash-separated folders; "." is the top.
type folderSet map[string]bool

// addParents adds every folder above p.
func (s folderSet) addParents(p string) {
	for p != "." {
		p = path.Dir(p)
		s[p] = true
	}
}

// ignore returns nil if err is one of kinds.
func ignore(err error, kinds ...error) error {
	if slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }) {
		return nil
	}
	return err
}
