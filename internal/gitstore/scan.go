package gitstore

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// Selection says which part of a directory a snapshot holds. Paths are
// slash-separated and relative to the directory.
type Selection struct {
	// Folder is stored, or everything for "". So is whatever its links point to
	// elsewhere in the directory.
	Folder string
	// Listed is what git would commit, if the directory is in a checkout. It
	// decides in each folder that it reaches into; .gitignore files decide elsewhere.
	Listed []string
	// Keep is asked about each file and folder that is not ignored.
	Keep func(path string) bool

	MaxFiles, MaxDepth        int
	MaxFileSize, MaxTotalSize int64
}

// node is a file, link or folder of a snapshot.
type node struct {
	path     string
	kind     blob.Kind
	id       blob.ID
	size     int64
	data     []byte           // of a link or, once encoded, a folder
	children map[string]*node // of a folder
	ignore   []ignoreRule
	scanned  bool
}

type scanner struct {
	Selection
	dir     string
	root    *node
	listed  map[string]bool // by listingKey; true for a folder with listed entries
	files   []*node         // regular ones
	size    int64           // of files
	links   int
	targets []string // of links, still to be added
}

// scan lists what sel selects, and reads no file but .gitignore.
func scan(ctx context.Context, dir string, sel Selection) (*scanner, error) {
	s := &scanner{Selection: sel, dir: dir, root: newFolder("", nil), listed: map[string]bool{}}
	for _, name := range sel.Listed {
		name = listingKey(name)
		if !s.listed[name] {
			s.listed[name] = false
		}
		for dir := path.Dir(name); !s.listed[dir]; dir = path.Dir(dir) {
			s.listed[dir] = true
		}
	}
	err := s.readIgnore(s.root)
	if err == nil {
		err = s.addPath(ctx, sel.Folder, true)
	}
	for i := 0; err == nil && i < len(s.targets); i++ {
		err = s.addPath(ctx, s.targets[i], false)
	}
	return s, err
}

func (s *scanner) abs(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

func newFolder(name string, inherited []ignoreRule) *node {
	return &node{path: name, kind: blob.Folder, children: map[string]*node{}, ignore: inherited}
}

// readIgnore adds the patterns of a folder's own .gitignore, which like git it
// does not read through a link.
func (s *scanner) readIgnore(folder *node) error {
	name := path.Join(folder.path, ".gitignore")
	file := s.abs(name)
	if info, _ := os.Lstat(file); info == nil || !info.Mode().IsRegular() {
		return nil
	}
	data, err := os.ReadFile(file)
	folder.ignore = slices.Concat(folder.ignore, parseIgnore(data, strings.Count(name, "/")))
	return err
}

func (s *scanner) selects(parent *node, name string, isDir bool) bool {
	_, wanted := s.listed[listingKey(name)]
	if !s.listed[listingKey(parent.path)] {
		wanted = !ignored(parent.ignore, name, isDir)
	}
	return wanted && !strings.EqualFold(path.Base(name), ".git") && s.Keep(name)
}

// listingKey is the same for git's spelling of a path and the file system's.
func listingKey(name string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		name = strings.ToLower(norm.NFC.String(name))
	}
	return path.Clean(name)
}

// addPath adds target with all that is under it, and the folders on the way. A
// target that is missing or not selected leaves its link dangling.
func (s *scanner) addPath(ctx context.Context, target string, always bool) error {
	at := s.root
	for name := range strings.FieldsFuncSeq(target, func(c rune) bool { return c == '/' }) {
		if at.scanned || at.kind != blob.Folder {
			return nil
		}
		if at.children[name] == nil {
			child := path.Join(at.path, name)
			info, _ := os.Lstat(s.abs(child))
			if info == nil || !always && !s.selects(at, child, info.IsDir()) {
				return nil
			}
			if err := s.add(at, fs.FileInfoToDirEntry(info), child); err != nil {
				return err
			}
		}
		at = at.children[name]
		if at == nil {
			return nil
		}
	}
	return s.walk(ctx, at)
}

func (s *scanner) walk(ctx context.Context, folder *node) error {
	if folder.scanned || folder.kind != blob.Folder {
		return ctx.Err()
	}
	folder.scanned = true
	entries, err := os.ReadDir(s.abs(folder.path))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder.path, entry.Name())
		if folder.children[entry.Name()] == nil && s.selects(folder, name, entry.IsDir()) {
			if err := s.add(folder, entry, name); err != nil {
				return err
			}
		}
		if child := folder.children[entry.Name()]; child != nil {
			if err := s.walk(ctx, child); err != nil {
				return err
			}
		}
	}
	return nil
}

// add makes entry a child of parent, unless it is a socket, pipe or device.
func (s *scanner) add(parent *node, entry fs.DirEntry, name string) error {
	if strings.Count(strings.TrimPrefix(name, s.Folder+"/"), "/") >= s.MaxDepth {
		return overLimit("%s is more than %d levels deep", name, s.MaxDepth)
	}
	child := &node{path: name}
	switch {
	case entry.Type().IsRegular():
		if err := s.checkSize(entry, name); err != nil {
			return err
		}
		s.files = append(s.files, child)
	case entry.Type() == fs.ModeDir:
		child = newFolder(name, parent.ignore)
		if err := s.readIgnore(child); err != nil {
			return err
		}
	default:
		if info, err := entry.Info(); err != nil || !txn.IsLink(info) {
			return err
		}
		target, err := os.Readlink(s.abs(name))
		if err != nil {
			return err
		}
		child.kind, child.data = blob.Link, []byte(filepath.ToSlash(target))
		child.id = blob.Sum(child.data)
		s.links++
		if inside := path.Join(parent.path, string(child.data)); !filepath.IsAbs(target) && filepath.IsLocal(inside) && inside != "." {
			s.targets = append(s.targets, inside)
		}
	}
	if len(s.files)+s.links > s.MaxFiles {
		return overLimit("%s holds more than %d files", s.abs(s.Folder), s.MaxFiles)
	}
	parent.children[path.Base(name)] = child
	return nil
}

// checkSize holds a file to the size limits before any is read.
func (s *scanner) checkSize(entry fs.DirEntry, name string) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	if info.Size() > s.MaxFileSize {
		return overLimit("%s is larger than %d MiB", name, s.MaxFileSize>>20)
	}
	s.size += info.Size()
	if s.size > s.MaxTotalSize {
		return overLimit("%s holds more than %d MiB", s.abs(s.Folder), s.MaxTotalSize>>20)
	}
	return nil
}

func overLimit(format string, args ...any) error {
	return problem.New(format+", which is over the limit", args...).Hint("name what is no part of the distribution in .gitignore")
}
