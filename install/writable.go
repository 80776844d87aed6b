package install

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// checkFolders refuses a change that could be made only in part: one that writes
// in a read-only folder or in another user's, or that a mounted file is in the way of.
func (p *Plan) checkFolders() error {
	disk, folders := reconcile.NewDisk(p.profile.Dir), map[string]bool{}
	for _, s := range p.result.Steps {
		if !s.Writes() {
			continue
		}
		if err := p.checkMount(s); err != nil {
			return err
		}
		for _, name := range []string{s.Path, cmp.Or(s.From, s.Path)} {
			dir := path.Dir(name)
			for dir != "." && !disk.Look(dir).Folder {
				dir = path.Dir(dir)
			}
			folders[p.profile.path(dir)] = true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		err := writable(folder)
		if errors.Is(err, syscall.EROFS) {
			return p.readOnlyMount(folder)
		}
		if err != nil {
			return problem.New("cannot write in %s: %w; nothing was changed", folder, err).
				Hint("make the folder writable for this user, and run the command again")
		}
	}
	return nil
}

// checkMount refuses a step on a mounted file, unless it only writes into it.
func (p *Plan) checkMount(s reconcile.Step) error {
	file := p.profile.path(cmp.Or(s.From, s.Path))
	if !s.Old.Exists() || !txn.IsMount(file) {
		return nil
	}
	if !s.New.Exists() || s.From != "" {
		return problem.New("%s is a mount, and so cannot be removed; nothing was changed", file).Hint("unmount it, and run the command again")
	}
	err := writable(file)
	if errors.Is(err, syscall.EROFS) {
		return p.readOnlyMount(file)
	}
	if err != nil {
		return problem.New("cannot write into the mount %s: %w; nothing was changed", file, err).
			Hint("make the file writable for this user, and run the command again")
	}
	return nil
}

// readOnlyMount names the mount that holds a path.
func (p *Plan) readOnlyMount(path string) error {
	for at := path; at != filepath.Dir(at); at = filepath.Dir(at) {
		if txn.IsMount(at) {
			path = at
			break
		}
	}
	err := problem.New("%s is a read-only mount; nothing was changed", path).Hint("mount it writable, and run the command again")
	if p.installsRelease && path == p.profile.path(hermes.ConfigFile) {
		return err.Hint("or leave the file as it is, with update --keep-config")
	}
	return err
}
