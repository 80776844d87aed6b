package gitstore

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
)

// maxSteps bounds the following of links, which may loop or multiply. Past it,
// the folder counts as needing every file.
const maxSteps = 100_000

var errTangled = errors.New("too many folders and links")

// needs collects the files of a commit that a folder needs.
type needs struct {
	repo    *Repo
	present bool // also those that the store has
	files   map[blob.ID]bool
	seen    map[blob.ID]bool // trees, in everywhere
	steps   int
}

// lacking lists the absent files of a commit or tag that are in dir or that its
// links lead to, and the manifests and git's own files wherever they are.
func (r *Repo) lacking(id blob.ID, dir string) ([]blob.ID, error) {
	n, err := r.survey(id, dir, false)
	if err != nil {
		return nil, err
	}
	return slices.Collect(maps.Keys(n.files)), nil
}

func (r *Repo) survey(id blob.ID, dir string, present bool) (*needs, error) {
	commit, err := r.Commit(r.peel(id))
	if err != nil {
		return nil, err
	}
	n := &needs{repo: r, present: present, files: map[blob.ID]bool{}, seen: map[blob.ID]bool{}}
	all := dir == ""
	if !all {
		err = n.follow([]blob.ID{commit.Tree}, strings.Split(dir, "/"))
		all = errors.Is(err, errTangled)
	}
	if all || err == nil {
		err = n.everywhere(commit.Tree, all)
	}
	return n, err
}

func (n *needs) add(e blob.Entry) error {
	_, _, err := n.repo.find(e.ID)
	if n.present || errors.Is(err, fs.ErrNotExist) {
		n.files[e.ID] = true
	} else if !errors.Is(err, errNeedsGit) {
		return err
	}
	return nil
}

func (n *needs) everywhere(tree blob.ID, all bool) error {
	if n.seen[tree] {
		return nil
	}
	n.seen[tree] = true
	entries, err := n.repo.List(tree)
	for i := 0; err == nil && i < len(entries); i++ {
		switch e := entries[i]; {
		case e.Kind == blob.Folder:
			err = n.everywhere(e.ID, all)
		case e.Kind == blob.Submodule:
		case all || e.Name == hermes.ManifestFile || strings.HasPrefix(e.Name, ".git"):
			err = n.add(e)
		}
	}
	return err
}

// follow adds all that lies at a path. The path starts in the last of folders,
// which lead down from the root. One that leads nowhere needs nothing.
func (n *needs) follow(folders []blob.ID, path []string) error {
	n.steps += 1 + len(path) + len(folders)/64
	switch {
	case n.steps > maxSteps:
		return errTangled
	case len(folders) == 0:
		return nil
	case len(path) > 0 && (path[0] == "" || path[0] == "."):
		return n.follow(folders, path[1:])
	case len(path) > 0 && path[0] == "..":
		return n.follow(folders[:len(folders)-1], path[1:])
	}
	entries, err := n.repo.List(folders[len(folders)-1])
	if len(path) > 0 {
		entries = slices.DeleteFunc(entries, func(e blob.Entry) bool { return e.Name != path[0] })
		path = path[1:]
	}
	for i := 0; err == nil && i < len(entries); i++ {
		switch e := entries[i]; e.Kind {
		case blob.Folder:
			err = n.follow(append(slices.Clip(folders), e.ID), path)
		case blob.Link:
			err = n.followLink(folders, e, path)
		case blob.Regular, blob.Executable:
			err = n.add(e)
		}
	}
	return err
}

func (n *needs) followLink(folders []blob.ID, link blob.Entry, rest []string) error {
	if size, err := n.repo.Size(link.ID); err != nil || size > 4096 { // longer than any path
		return n.add(link)
	}
	if err := n.add(link); err != nil {
		return err
	}
	target, err := blob.Read(n.repo, link.ID)
	if err != nil {
		return err
	}
	return n.follow(folders, append(strings.Split(string(target), "/"), rest...))
}
