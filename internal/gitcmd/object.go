package gitcmd

import (
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

const maxParseSize = 32 << 20 // of a tree, commit or tag, which are read whole

// Object is an open git object.
type Object struct {
	Kind plumbing.ObjectType
	Size int64
	io.ReadCloser
}

// Opener opens an object of any kind. Its error wraps fs.ErrNotExist for a missing one.
type Opener func(blob.ID) (Object, error)

// OpenAs takes an object of another kind as missing.
func OpenAs(open Opener, id blob.ID, kind plumbing.ObjectType) (Object, error) {
	o, err := open(id)
	if err == nil && o.Kind != kind {
		o.Close()
		return Object{}, fmt.Errorf("object %s: %w", id, fs.ErrNotExist)
	}
	return o, err
}

// Decode reads a tree, commit or tag.
func Decode(open Opener, id blob.ID, into object.Object) error {
	o, err := OpenAs(open, id, into.Type())
	if err != nil {
		return err
	}
	defer o.Close()
	if o.Size > maxParseSize {
		return fmt.Errorf("object %s: a %s of more than %d MiB is over the limit", id, o.Kind, maxParseSize>>20)
	}
	var encoded plumbing.MemoryObject
	encoded.SetType(o.Kind)
	if _, err := blob.Copy(&encoded, o); err != nil {
		return fmt.Errorf("object %s: %w", id, err)
	}
	return into.Decode(&encoded)
}

// Modes gives git's mode for each blob.Kind.
var Modes = [...]filemode.FileMode{
	blob.Regular:    filemode.Regular,
	blob.Executable: filemode.Executable,
	blob.Link:       filemode.Symlink,
	blob.Folder:     filemode.Dir,
	blob.Submodule:  filemode.Submodule,
}

// List returns the entries of a tree.
func List(open Opener, id blob.ID) ([]blob.Entry, error) {
	var tree object.Tree
	if err := Decode(open, id, &tree); err != nil {
		return nil, err
	}
	entries := make([]blob.Entry, len(tree.Entries))
	for i, entry := range tree.Entries {
		// Early versions of git wrote other permissions for regular files.
		kind := max(slices.Index(Modes[:], entry.Mode), int(blob.Regular))
		entries[i] = blob.Entry{Name: entry.Name, Kind: blob.Kind(kind), ID: blob.ID(entry.Hash)}
	}
	return entries, nil
}
