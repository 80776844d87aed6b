package blob

import (
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
)

// File is the state of one regular file. The zero File means "absent".
type File struct {
	ID   ID    `json:"id"`
	Size int64 `json:"size"`
	Exec bool  `json:"exec,omitempty"`
}

// FileOf describes data as a plain file.
func FileOf(data []byte) File { return File{ID: Sum(data), Size: int64(len(data))} }

// Exists reports whether f stands for a file rather than for its absence.
func (f File) Exists() bool { return !f.ID.IsZero() }

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// Copy is io.Copy with a pooled buffer; thousands of small files would
// otherwise cost one allocation of 32 kB each.
func Copy(w io.Writer, r io.Reader) (int64, error) {
	buf := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buf)
	return io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, buf[:])
}

// Describe hashes an open regular file. Exec is always false on Windows.
func Describe(f *os.File) (File, error) {
	info, err := f.Stat()
	if err != nil {
		return File{}, err
	}
	h := NewHash(info.Size())
	if _, err := Copy(h, f); err != nil {
		return File{}, err
	}
	return File{ID: ID(h.Sum(nil)), Size: info.Size(), Exec: info.Mode()&0o100 != 0}, nil
}

// DescribePath is Describe for a file that is not open yet.
func DescribePath(name string) (File, error) {
	f, err := os.Open(name)
	if err != nil {
		return File{}, err
	}
	defer f.Close()
	return Describe(f)
}

// ReadPath is os.ReadFile for a path where anything may lie. It fails for what is
// not a file, since a pipe would never answer.
func ReadPath(name string) ([]byte, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, &os.PathError{Op: "read", Path: name, Err: errors.New("it is not a file")}
	}
	return os.ReadFile(name)
}

// Tree maps clean, relative, slash-separated paths to files.
type Tree map[string]File

// Paths returns the tree's paths in byte order.
func (t Tree) Paths() []string { return slices.Sorted(maps.Keys(t)) }

// Set puts f at path or, if f is absent, removes the path.
func (t Tree) Set(path string, f File) {
	if f.Exists() {
		t[path] = f
	} else {
		delete(t, path)
	}
}

// Kind is what an entry of a git tree stands for.
type Kind uint8

// The kinds of entry. A Link's blob holds its target.
const (
	Regular Kind = iota
	Executable
	Link
	Folder
	Submodule
)

// Entry is one name in a git tree. Name is as stored, and not checked.
type Entry struct {
	Name string
	Kind Kind
	ID   ID
}

// Objects is read access to git trees and blobs, safe for concurrent use.
type Objects interface {
	Source
	// List returns the entries of one tree object.
	List(tree ID) ([]Entry, error)
	// Size returns a blob's length without reading it.
	Size(id ID) (int64, error)
}
