// Package publish is the author's side of a distribution.
//
// [Init] starts a source directory and [Capture] fills one from a live profile.
// [Check] reads it strictly. [Prepare] plans a release, and [Plan.Apply] commits,
// tags and pushes it. All but Init scan for secrets, and refuse with an error
// that matches [distro.ErrRefused]. No result or error holds a secret's value.
package publish

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// source is a source directory as it would be committed now.
type source struct {
	home   *distro.Home
	dir    string
	git    gitstore.Git
	repo   *gitstore.WorkTree // nil outside a repository, and so is draft
	draft  *gitstore.Draft
	folder string // the directory's place in root

	objects blob.Objects
	root    blob.ID
	close   func() // removes the temporary folder
}

// locate finds the repository of a directory, which need not exist yet.
func locate(ctx context.Context, home *distro.Home, dir string) (*source, error) {
	s := &source{home: home, close: func() {}}
	s.dir, s.git = home.Locate(dir)
	info, err := os.Stat(s.dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s, nil
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, problem.Usage("%s is not a directory", s.dir).Hint("give the folder that holds %s", hermes.ManifestFile)
	}
	if s.repo, err = s.git.FindWorkTree(ctx, s.dir); err != nil || s.repo == nil {
		return s, err
	}
	// A repository of dotfiles around the whole home is not the one to publish.
	if s.repo.Folder != "" && sameFile(s.repo.Top, home.Hermes().UserHome) {
		s.repo = nil
	} else {
		s.folder = s.repo.Folder
	}
	return s, nil
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// open reads a directory that has a manifest. The source must be closed.
func open(ctx context.Context, home *distro.Home, dir string) (*source, error) {
	s, err := locate(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	if !s.hasManifest() {
		return nil, s.noManifest()
	}
	return s, s.load(ctx)
}

func (s *source) hasManifest() bool {
	entries, _ := os.ReadDir(s.dir) // what cannot be read has none
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), hermes.ManifestFile) })
}

func (s *source) noManifest() error {
	err := problem.New("%s has no %s", s.dir, hermes.ManifestFile)
	for _, pattern := range []string{"*/", "*/*/"} {
		if found, _ := fs.Glob(os.DirFS(s.dir), pattern+hermes.ManifestFile); len(found) > 0 {
			return err.Detail(found...).Hint("give the folder of one of these")
		}
	}
	return err.Hint("start a distribution with hermes-distro init or hermes-distro capture")
}

// load reads the files. It writes to a temporary folder only.
func (s *source) load(ctx context.Context) (err error) {
	if s.repo != nil {
		if s.draft, err = s.repo.Draft(ctx); err != nil {
			return err
		}
		s.objects, s.root, s.close = s.draft, s.draft.Tree, func() { s.draft.Close() }
		return nil
	}
	scratch, err := os.MkdirTemp("", "hermes-distro-")
	if err != nil {
		return err
	}
	store := gitstore.New(scratch, s.git)
	s.close = func() {
		store.Close()
		os.RemoveAll(scratch)
	}
	repo := store.Repo(s.dir, nil)
	id, err := repo.Snapshot(ctx, gitstore.Selection{
		Keep:     func(string) bool { return true },
		MaxFiles: payload.MaxFiles, MaxDepth: payload.MaxDepth, MaxFileSize: payload.MaxFileSize, MaxTotalSize: payload.MaxSize,
	})
	if err == nil {
		var commit gitstore.Commit
		commit, err = repo.Commit(id)
		s.objects, s.root = repo, commit.Tree
	}
	if err != nil {
		s.close()
	}
	return err
}

func (s *source) onDisk(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

// fromTop and fromFolder convert between paths in the repository and in the directory.
func (s *source) fromTop(name string) string    { return path.Join(s.folder, name) }
func (s *source) fromFolder(name string) string { return strings.TrimPrefix(name, s.folder+"/") }

// entries lists the files, links and submodules of a folder of the tree root.
func (s *source) entries(root blob.ID, folder string) (map[string]blob.Entry, error) {
	found := map[string]blob.Entry{}
	prefix := strings.TrimPrefix(folder+"/", "/")
	var walk func(tree blob.ID, dir string) error
	walk = func(tree blob.ID, dir string) error {
		entries, err := s.objects.List(tree)
		for _, e := range entries {
			name, inside := strings.CutPrefix(dir+e.Name, prefix)
			switch {
			case err != nil:
			case e.Kind == blob.Folder && (inside || strings.HasPrefix(prefix, dir+e.Name+"/")):
				err = walk(e.ID, dir+e.Name+"/")
			case inside:
				found[name] = e
			}
		}
		return err
	}
	return found, walk(root, "")
}

// edition is the distribution in one tree, read as install reads it.
type edition struct {
	*payload.Payload
	// written has the same selection of files, as the author wrote them.
	written *payload.Payload
}

// edition allows every name that any system does, whichever this one is.
func (s *source) edition(ctx context.Context, root blob.ID) (edition, error) {
	installed, err := payload.Render(ctx, s.objects, root, s.folder, payload.Options{System: "linux"})
	if err != nil {
		return edition{}, err
	}
	written, err := payload.Render(ctx, s.objects, root, s.folder, payload.Options{System: "linux", Verbatim: true, Known: installed.Files})
	return edition{installed, written}, err
}

// editionAt is edition for a revision. Its Payload is nil if the repository
// lacks that, or it holds no release that can be read.
func (s *source) editionAt(ctx context.Context, rev string) (edition, error) {
	tree, err := s.repo.Resolve(ctx, rev+"^{tree}")
	if err != nil || tree.IsZero() {
		return edition{}, err
	}
	if e, err := s.edition(ctx, tree); err == nil {
		return e, nil
	}
	return edition{}, ctx.Err()
}

// read returns a file of a payload, or nil if it has none.
func read(p *payload.Payload, name string) ([]byte, error) {
	if !p.Files[name].Exists() {
		return nil, nil
	}
	return blob.Read(p, p.Files[name].ID)
}

// scanOptions say whose keys are the author's, and which defaults are declared.
func (s *source) scanOptions() (secrets.Options, error) {
	profiles, err := secrets.ProfileDirs(s.home.Hermes())
	opts := secrets.Options{Profiles: profiles, Roots: []string{s.folder}}
	if s.folder != "" {
		opts.Profiles = append(opts.Profiles, s.repo.Top)
	}
	if _, err := os.Stat(s.dir); err == nil {
		opts.Source = s.dir
	}
	if s.objects != nil {
		if m, err := payload.ReadManifest(s.objects, s.root, s.folder); err == nil { // its faults are reported elsewhere
			for _, v := range m.EnvRequires {
				opts.Defaults = append(opts.Defaults, v.Default)
			}
		}
	}
	return opts, err
}

// waivers returns the waiver file among entries. One that git ignores does not count.
func (s *source) waivers(entries map[string]blob.Entry) ([]byte, error) {
	if e, ok := entries[secrets.WaiverFile]; ok {
		return blob.Read(s.objects, e.ID)
	}
	return nil, nil
}
