// Package deps copies skills and a base distribution from other repositories into
// an author's folder, and keeps the copies up to date.
//
// The manifest says what is wanted, and distribution.lock what was copied. Every
// command makes a [Plan] from the same three-way comparison as an update of a
// profile: the lock's files, the folder as it is, and the files that are wanted.
package deps

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// baseKey stands for the base where dependencies go by their names.
const baseKey = ""

// BaseName is what commands call the base, besides the name in its manifest.
const BaseName = "extends"

// Project is an author's distribution with its dependencies. It must be closed.
type Project struct {
	dir      *source.Dir
	manifest *manifest.Manifest
	doc      *yamldoc.Doc // the manifest's text
	// manifestFile is the manifest's name as the folder spells it.
	manifestFile string
	texts        map[string][]byte // the manifest and the lock as they were read

	wanted map[string]manifest.Dependency
	pins   map[string]deplock.Pin
	files  map[string]blob.Tree // of each pin

	history blob.Source // the objects of the author's repository
	close   func()
}

// Open reads the distribution that holds the working directory. It first finishes
// a change that was interrupted.
func Open(ctx context.Context, home *distro.Home) (*Project, error) {
	dir, err := nearest(ctx, home)
	if err != nil {
		return nil, err
	}
	p := &Project{dir: dir, texts: map[string][]byte{}, history: blob.Memory{}, close: func() {}}
	if _, err := os.Lstat(dir.OnDisk(stateDir)); err == nil {
		if err := p.locked(ctx, func(*txn.Dir) error { return nil }); err != nil {
			return nil, err
		}
	}
	if err := p.readManifest(); err != nil {
		return nil, err
	}
	if err := p.readLock(); err != nil {
		return nil, err
	}
	if dir.Repo != nil {
		objects := dir.Repo.Objects(ctx)
		p.history, p.close = objects, objects.Stop
	}
	return p, nil
}

// Close ends the use of the project and of its plans.
func (p *Project) Close() { p.close() }

// Name returns the name in the manifest.
func (p *Project) Name() string { return p.manifest.Name }

// nearest looks for a manifest from the working directory up to the top of its repository.
func nearest(ctx context.Context, home *distro.Home) (*source.Dir, error) {
	start, err := source.Locate(ctx, home, ".")
	if err != nil {
		return nil, err
	}
	for dir := start; err == nil; dir, err = source.Locate(ctx, home, filepath.Dir(dir.Path)) {
		if dir.HasManifest() {
			return dir, nil
		}
		if dir.Folder == "" {
			return nil, problem.New("%s has no %s", start.Path, hermes.ManifestFile).
				Hint("run this in a distribution's folder, or start one with hermes-distro init")
		}
	}
	return nil, err
}

func (p *Project) readManifest() error {
	entries, err := os.ReadDir(p.dir.Path)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if strings.EqualFold(e.Name(), hermes.ManifestFile) {
			p.manifestFile = e.Name()
		}
	}
	data, err := p.read(p.manifestFile)
	if err != nil {
		return err
	}
	if p.manifest, _, err = manifest.Read(p.manifestFile, data); err != nil {
		return err
	}
	if p.doc, err = yamldoc.Parse(data); err != nil {
		return hermes.InFile(p.manifestFile, err)
	}
	p.wanted = Declared(p.manifest)
	return nil
}

func (p *Project) readLock() error {
	p.pins, p.files = map[string]deplock.Pin{}, map[string]blob.Tree{}
	data, err := p.read(hermes.LockFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	contents := blob.Memory{}
	lock, err := deplock.Read(blob.Tree{hermes.LockFile: contents.Add(data)}, contents)
	if err != nil {
		return err
	}
	p.pins = lock.ByName()
	for _, key := range slices.Sorted(maps.Keys(p.pins)) {
		if p.files[key], err = filesOf(key, p.pins[key]); err != nil {
			return problem.At(hermes.LockFile, 0, "%s: %w", p.label(key), err).Hint("restore the file from git; it is not meant to be edited")
		}
	}
	return nil
}

// read returns the manifest or the lock, and remembers it for the plan.
func (p *Project) read(name string) ([]byte, error) {
	info, err := os.Lstat(p.dir.OnDisk(name))
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, problem.At(name, 0, "is not a plain file, so it cannot be rewritten").Hint("put the file itself in its place")
	}
	p.texts[name], err = os.ReadFile(p.dir.OnDisk(name))
	return p.texts[name], err
}

// keys lists what the manifest or the lock has, the base first.
func (p *Project) keys() []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(p.wanted)), maps.Keys(p.pins))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// label is the name by which the user knows a key.
func (p *Project) label(key string) string { return labelOf(key, p.pins[key]) }

func labelOf(key string, pin deplock.Pin) string { return cmp.Or(key, pin.Name, BaseName) }

// Names lists the base and the dependencies as commands take them.
func (p *Project) Names() (names []string) {
	for _, key := range p.keys() {
		names = append(names, p.label(key))
	}
	return names
}

// key finds the base or dependency that the user named.
func (p *Project) key(name string) (string, error) {
	keys, name := p.keys(), strings.ToLower(name)
	switch {
	case name != baseKey && slices.Contains(keys, name):
		return name, nil
	case slices.Contains(keys, baseKey) && (name == BaseName || name == p.label(baseKey)):
		return baseKey, nil
	}
	err := problem.New("%s has no dependency %q%s", p.Name(), name, problem.DidYouMean(name, p.Names()))
	for _, key := range keys {
		if slices.ContainsFunc(p.pins[key].Skills, func(s deplock.Skill) bool { return s.Name == name }) {
			return "", err.Hint("%s is a skill of %s; give that name", name, p.label(key))
		}
	}
	return "", err.Hint("list them with: hermes-distro deps")
}
