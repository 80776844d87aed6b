package gitstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
)

// arguments makes a git command work on the repository. With --git-dir, even one
// that does not exist yet, git ignores a repository around the working directory.
func (r *Repo) arguments(args ...string) []string {
	return slices.Concat([]string{"--git-dir=" + r.dir}, settings, args)
}

func (s *Store) newRepo(location, dir string) *Repo {
	r := &Repo{location: location, dir: dir, git: s.git, changing: make(chan struct{}, 1)}
	r.catFile = gitcmd.NewCatFile(context.Background(), func(ctx context.Context, args ...string) (*exec.Cmd, error) {
		return gitcmd.Runner(r.git).Command(ctx, r.arguments(args...)...)
	})
	return r
}

// object opens an object of any kind. The error wraps fs.ErrNotExist if it is missing.
func (r *Repo) object(id blob.ID) (gitcmd.Object, error) {
	p, offset, err := r.find(id)
	if err == nil {
		var o gitcmd.Object
		var data []byte
		o.Kind, data, err = p.load(offset, maxDeltas)
		if err == nil {
			o.Size, o.ReadCloser = int64(len(data)), io.NopCloser(bytes.NewReader(data))
			return o, nil
		}
	}
	if errors.Is(err, errNeedsGit) {
		return r.catFile.Object(id)
	}
	return gitcmd.Object{}, fmt.Errorf("object %s: %w", id, err)
}

// Open implements blob.Source. A large blob streams.
func (r *Repo) Open(id blob.ID) (io.ReadCloser, error) {
	o, err := gitcmd.OpenAs(r.object, id, plumbing.BlobObject)
	return o.ReadCloser, err
}

// Size implements blob.Objects.
func (r *Repo) Size(id blob.ID) (size int64, err error) {
	p, offset, err := r.find(id)
	if err == nil {
		size, err = p.size(offset)
	}
	switch {
	case errors.Is(err, errNeedsGit):
		return r.catFile.Size(id)
	case err != nil:
		return 0, fmt.Errorf("object %s: %w", id, err)
	}
	return size, nil
}

func (r *Repo) contains(id blob.ID) bool {
	_, err := r.Size(id)
	return err == nil
}

// List implements blob.Objects.
func (r *Repo) List(tree blob.ID) ([]blob.Entry, error) { return gitcmd.List(r.object, tree) }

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
