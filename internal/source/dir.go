// Package source reads a distribution as its author wrote it: from a source
// directory as it would be committed now, or from any git tree.
package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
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
	"github.com/hermesdistro/hermes-distro/internal/worktree"

	"github.com/Masterminds/semver/v3"
)

// Dir is a source directory as it would be committed now. Its Tree can be read
// after Load.
type Dir struct {
	Tree
	Path  string // absolute
	Home  *distro.Home
	Git   gitstore.Git
	Repo  *worktree.WorkTree // nil outside a repository, and so is Draft
	Draft *worktree.Draft

	cleanUp func()
}

// Close removes what Load made.
func (d *Dir) Close() { d.cleanUp() }

// Locate finds the repository of a directory, which need not exist yet.
func Locate(ctx context.Context, home *distro.Home, dir string) (*Dir, error) {
	d := &Dir{Home: home, cleanUp: func() {}}
	d.Path, d.Git = home.Locate(dir)
	info, err := os.Stat(d.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return d, nil
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, problem.Usage("%s is not a directory", d.Path).Hint("give the folder that holds %s", hermes.ManifestFile)
	}
	if d.Repo, err = worktree.Find(ctx, d.Git, d.Path); err != nil || d.Repo == nil {
		return d, err
	}
	// A repository of dotfiles around the whole home is not the one to publish.
	if d.Repo.Folder != "" && SameFile(d.Repo.Top, home.Hermes().UserHome) {
		d.Repo = nil
	} else {
		d.Folder = d.Repo.Folder
	}
	return d, nil
}

// SameFile reports whether two paths lead to one existing file.
func SameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// RelativeTo returns an absolute path from the folder top, if it lies there.
// Either may be spelt through a link.
func RelativeTo(top, name string) (rel string, inside bool) {
	for dir := filepath.Clean(name); filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if SameFile(dir, top) {
			rel, err := filepath.Rel(dir, name)
			return rel, err == nil
		}
	}
	return "", false
}

// Open reads a directory that has a manifest. The Dir must be closed.
func Open(ctx context.Context, home *distro.Home, dir string) (*Dir, error) {
	d, err := Locate(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	if !d.HasManifest() {
		return nil, d.noManifest()
	}
	return d, d.Load(ctx)
}

// HasManifest reports whether the directory is a distribution.
func (d *Dir) HasManifest() bool {
	entries, _ := os.ReadDir(d.Path) // what cannot be read has none
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), hermes.ManifestFile) })
}

const startHint = "start a distribution with hermes-distro init or hermes-distro capture"

func (d *Dir) noManifest() error {
	err := problem.New("%s has no %s", d.Path, hermes.ManifestFile)
	var found []string
	for _, pattern := range []string{"*/", "*/*/"} {
		matches, _ := fs.Glob(os.DirFS(d.Path), pattern+hermes.ManifestFile) // the pattern is valid
		found = append(found, matches...)
	}
	if len(found) > 0 {
		return err.Detail(problem.Abridge(found)...).Hint("give the folder of one of these; check and publish also take --recursive for all of them")
	}
	return err.Hint(startHint)
}

// Distributions returns the folders at or below the directory that hold a
// distribution, relative to it and sorted. It needs Load, and fails if there is none.
func (d *Dir) Distributions() ([]string, error) {
	tree := d.Root
	for name := range strings.FieldsFuncSeq(d.Folder, func(r rune) bool { return r == '/' }) {
		entries, err := d.Objects.List(tree)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(entries, func(e blob.Entry) bool { return e.Name == name && e.Kind == blob.Folder })
		if i < 0 {
			return nil, d.noDistributions()
		}
		tree = entries[i].ID
	}
	folders, err := payload.FindManifests(d.Objects, tree)
	if err == nil && len(folders) == 0 {
		return nil, d.noDistributions()
	}
	return folders, err
}

func (d *Dir) noDistributions() error {
	return problem.New("there is no %s in or below %s, among the files that git would commit", hermes.ManifestFile, d.Path).Hint(startHint)
}

// Load reads the files. It writes to a temporary folder only.
func (d *Dir) Load(ctx context.Context) (err error) {
	if d.Repo != nil {
		if d.Draft, err = d.Repo.Draft(ctx); err != nil {
			return err
		}
		d.Objects, d.Root, d.cleanUp = d.Draft, d.Draft.Tree, func() { d.Draft.Close() }
		return nil
	}
	scratch, err := os.MkdirTemp("", "hermes-distro-")
	if err != nil {
		return err
	}
	store := gitstore.New(scratch, d.Git)
	d.cleanUp = func() {
		store.Close()
		os.RemoveAll(scratch)
	}
	repo := store.Repo(d.Path, nil)
	id, err := repo.Snapshot(ctx, gitstore.Selection{
		Keep:     func(string) bool { return true },
		MaxFiles: payload.MaxFiles, MaxDepth: payload.MaxDepth, MaxFileSize: payload.MaxFileSize, MaxTotalSize: payload.MaxSize,
	})
	if err == nil {
		var commit gitstore.Commit
		commit, err = repo.Commit(id)
		d.Objects, d.Root = repo, commit.Tree
	}
	if err != nil {
		d.Close()
	}
	return err
}

// Address returns that of the directory's repository, or "". It can hold a password.
func (d *Dir) Address(ctx context.Context) (string, error) {
	if d.Repo == nil {
		return "", nil
	}
	return d.Repo.Address(ctx)
}

// OnDisk returns the absolute form of a path in the directory.
func (d *Dir) OnDisk(name string) string { return filepath.Join(d.Path, filepath.FromSlash(name)) }

// ReleaseAt is Render for a revision. Its Payload is nil if the repository
// lacks that, or it holds no release that can be read.
func (d *Dir) ReleaseAt(ctx context.Context, rev string) (Release, error) {
	tree, err := d.Repo.Resolve(ctx, rev+"^{tree}")
	if err != nil || tree.IsZero() {
		return Release{}, err
	}
	if e, err := (Tree{d.Objects, tree, d.Folder}).Render(ctx); err == nil {
		return e, nil
	}
	return Release{}, ctx.Err()
}

// ScanOptions add to the tree's options whose keys are the author's.
func (d *Dir) ScanOptions() (opts secrets.Options, err error) {
	if d.Objects != nil {
		opts = d.Tree.ScanOptions()
	}
	opts.Profiles, err = secrets.ProfileDirs(d.Home.Hermes())
	if d.Folder != "" {
		opts.Profiles = append(opts.Profiles, d.Repo.Top)
	}
	if _, err := os.Stat(d.Path); err == nil {
		opts.Source = d.Path
	}
	return opts, err
}

// TagOf returns the local tag of a version of the distribution called name, if any.
func (d *Dir) TagOf(ctx context.Context, name, version string) (gitstore.Ref, error) {
	want := StrictVersion(version)
	if want == nil {
		return gitstore.Ref{}, nil
	}
	tags, err := d.Repo.Tags(ctx)
	for _, tag := range tags {
		if v := distro.VersionOf(tag, d.Folder, name); v != nil && v.Equal(want) {
			return tag, nil
		}
	}
	return gitstore.Ref{}, err
}

// StrictVersion returns nil for text that a tag cannot carry as a version.
func StrictVersion(text string) *semver.Version {
	version, _ := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	return version
}
