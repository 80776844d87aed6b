package gitstore

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
)

// snapshotCommit has no parent, clock or person, so that the same files always
// give the same commit.
const snapshotCommit = `tree %s
author hermes-distro <> 0 +0000
committer hermes-distro <> 0 +0000

Snapshot of a directory
`

// Snapshot stores files of the directory that is the repository's location as a
// commit. It runs no git, and writes nothing if the store has that commit.
func (r *Repo) Snapshot(ctx context.Context, sel Selection) (blob.ID, error) {
	s, err := scan(ctx, r.location, sel)
	if err != nil {
		return blob.ID{}, err
	}
	err = parallel.Each(ctx, parallel.CPUs(), len(s.files), func(i int) error { return s.hash(s.files[i]) })
	if err != nil {
		return blob.ID{}, err
	}
	objects := s.encode(s.root, nil)
	commit := inMemory(plumbing.CommitObject, fmt.Appendf(nil, snapshotCommit, s.root.id))
	if r.Has(commit.id) {
		return commit.id, nil
	}
	return commit.id, r.change(ctx, func() error {
		seen := make(map[blob.ID]bool, len(objects))
		objects = slices.DeleteFunc(append(objects, commit), func(o packObject) bool {
			again := seen[o.id]
			seen[o.id] = true
			return again || r.contains(o.id)
		})
		if err := r.writePack(ctx, objects); err != nil {
			return err
		}
		return r.keep(commit.id)
	})
}

func (s *scanner) hash(n *node) error {
	file, err := blob.DescribePath(s.abs(n.path))
	n.id, n.size = file.ID, file.Size
	if file.Exec {
		n.kind = blob.Executable
	}
	return err
}

// encode gives folder and the folders under it their ids, and appends all their
// objects. As in git, a folder without files is left out of its parent.
func (s *scanner) encode(folder *node, objects []packObject) []packObject {
	type sortable struct {
		key string // git sorts a folder as if its name ended in a slash
		*node
	}
	children := make([]sortable, 0, len(folder.children))
	for name, child := range folder.children {
		if child.kind == blob.Folder {
			name += "/"
		}
		children = append(children, sortable{name, child})
	}
	slices.SortFunc(children, func(a, b sortable) int { return strings.Compare(a.key, b.key) })

	for _, child := range children {
		switch child.kind {
		case blob.Folder:
			objects = s.encode(child.node, objects)
			if len(child.data) == 0 {
				continue
			}
		case blob.Link:
			objects = append(objects, inMemory(plumbing.BlobObject, child.data))
		default:
			objects = append(objects, packObject{id: child.id, kind: plumbing.BlobObject, size: child.size, file: s.abs(child.path)})
		}
		folder.data = fmt.Appendf(folder.data, "%o %s\x00%s", uint32(gitcmd.Modes[child.kind]), path.Base(child.path), child.id[:])
	}
	tree := inMemory(plumbing.TreeObject, folder.data)
	folder.id = tree.id
	return append(objects, tree)
}
