package publish

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/share"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// CaptureOptions adjust [Capture].
type CaptureOptions struct {
	// Name is for a directory that is no distribution yet. It defaults to the
	// profile's, or for the default profile to the directory's.
	Name string
	// Installed is the release that the profile holds, if any. Where the directory's
	// repository has its commit, only what the profile changed since is copied.
	Installed *distro.Origin
	// Shipped are the paths that this release brought. They are shareable even
	// where the directory does not hold them.
	Shipped []string
	// Overrides are the settings that the profile has from its team, which are
	// no changes of its own. The field is not API.
	Overrides payload.Overrides
}

// capturer compares three states: base, which the profile started from; now,
// the directory without the uncommitted output of earlier captures; and the
// profile. Where no base is known, now stands in for it.
type capturer struct {
	*output
	result  *Result
	scanner *secrets.Scanner

	profileDir string
	profile    *share.Profile
	rawConfig  *keyed.Map // the profile's, before cleaning

	base, now edition
	overrides payload.Overrides // what a team laid over base
	related   bool              // base is a release that the profile was installed from
	tree      map[string]blob.Entry

	earlier map[string]blob.ID // the uncommitted output of earlier captures
	work    map[string]bool    // the author's uncommitted changes
	had     map[string]bool    // what the profile had at the last capture
	has     []string           // and what it has now
	uses    []any              // the settings that are written, for their variables
}

// Capture copies the shareable part of a live profile into the source directory
// dir, which it sets up as [Init] does if it is new. It commits nothing.
//
// Nothing is written if the secret scan refuses, or if uncommitted work would be
// lost; the latter error matches install.ErrConflict.
func Capture(ctx context.Context, home *distro.Home, profile, dir string, opts CaptureOptions) (*Result, error) {
	s, err := locate(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	defer func() { s.close() }() // loading sets it
	c := &capturer{output: newOutput(s), result: newResult(s.dir), work: map[string]bool{}, had: map[string]bool{}}
	c.overrides = opts.Overrides
	if err := c.findProfile(profile); err != nil {
		return nil, err
	}
	if profile != hermes.DefaultProfile {
		opts.Name = cmp.Or(opts.Name, profile)
	}
	if err := c.capture(ctx, opts); err != nil {
		return nil, c.scanner.RedactError(err)
	}
	r := c.result
	for i, o := range r.LeftOut {
		r.LeftOut[i].Path = c.scanner.Redact(o.Path)
	}
	slices.SortStableFunc(r.LeftOut, func(a, b Omission) int { return cmp.Compare(a.Path, b.Path) })
	r.Warnings = c.scanner.RedactAll(r.Warnings)
	return r, nil
}

func (c *capturer) leaveOut(name, why string) {
	c.result.LeftOut = append(c.result.LeftOut, Omission{name, why})
}

func (c *capturer) warn(format string, args ...any) {
	c.result.Warnings = append(c.result.Warnings, fmt.Sprintf(format, args...))
}

func (c *capturer) findProfile(name string) error {
	names, err := c.home.Hermes().Profiles()
	if err != nil {
		return err
	}
	if !slices.Contains(names, name) {
		return problem.New("profile %s does not exist", name).Hint("list the profiles with: hermes-distro list")
	}
	c.profileDir = c.home.Hermes().ProfileDir(name)
	rel, err := filepath.Rel(c.profileDir, c.dir)
	inside := err == nil && filepath.IsLocal(rel) && hermes.Classify(filepath.ToSlash(rel)) == hermes.Shippable
	if inside || slices.ContainsFunc(names, func(name string) bool { return sameFile(c.home.Hermes().ProfileDir(name), c.dir) }) {
		return problem.Usage("%s is part of a live profile", c.dir).Hint("keep the source in a folder of its own, such as ~/src/%s", name)
	}
	return nil
}

func (c *capturer) capture(ctx context.Context, opts CaptureOptions) error {
	if err := c.readDirectory(ctx, opts.Name); err != nil {
		return err
	}
	if err := c.findBase(ctx, opts.Installed); err != nil {
		return err
	}
	if err := c.readProfile(ctx, opts.Shipped); err != nil {
		return err
	}
	for _, step := range []func() error{c.takeFiles, c.takeConfig, c.takeJobs, c.writeManifest} {
		if err := step(); err != nil {
			return err
		}
	}
	c.undoEarlier()
	if err := c.skipUnwanted(ctx); err != nil {
		return err
	}
	src := blob.Sources{c.made, c.profile}
	if c.objects != nil {
		src = append(src, c.objects)
	}
	if err := c.scan(ctx, src); err != nil {
		return err
	}
	if err := c.protectWork(); err != nil {
		return err
	}
	var err error
	slices.Sort(c.has)
	if c.result.Files, err = c.write(ctx, src, record{Wrote: c.earlier, Had: c.has}); err != nil {
		return err
	}
	return c.lookAhead(ctx, c.result, c.now.Manifest.Version)
}

// readDirectory sets now, and sorts what is uncommitted into earlier and work.
func (c *capturer) readDirectory(ctx context.Context, name string) (err error) {
	if c.repo != nil || c.hasManifest() {
		if err := c.load(ctx); err != nil {
			return err
		}
	}
	if c.repo != nil {
		if err := c.setEarlierAside(ctx); err != nil {
			return err
		}
	}
	if c.objects != nil {
		if c.tree, err = c.entries(c.root, c.folder); err != nil {
			return err
		}
	}
	if c.hasManifest() {
		if c.now, err = c.edition(ctx, c.root); err != nil {
			return problem.New("%w", err).Hint("correct that in %s first", c.dir)
		}
	} else {
		if name, err = c.newName(name); err != nil {
			return err
		}
		empty := &payload.Payload{Manifest: &manifest.Manifest{Name: name}}
		c.now = edition{empty, empty}
	}
	c.result.Name, c.base = c.now.Manifest.Name, c.now
	return nil
}

func (c *capturer) setEarlierAside(ctx context.Context) error {
	last, err := c.readRecord()
	if err != nil {
		return err
	}
	for _, name := range last.Had {
		c.had[name] = true
	}
	uncommitted, err := c.draft.Uncommitted(ctx)
	if err != nil {
		return err
	}
	c.earlier = map[string]blob.ID{}
	var ours []string
	for _, full := range uncommitted {
		name := c.fromFolder(full)
		if id, ok := last.Wrote[name]; ok && c.current(name).ID == id {
			c.earlier[name], ours = id, append(ours, full)
		} else {
			c.work[name] = true
		}
	}
	err = c.draft.Revert(ctx, ours)
	c.root = c.draft.Tree
	return err
}

// findBase looks for the release that the profile was installed from: by its
// commit, or where Hermes installed it by the tag of its version.
func (c *capturer) findBase(ctx context.Context, installed *distro.Origin) error {
	if c.repo == nil || !c.hasManifest() {
		return nil
	}
	var commit string
	if installed != nil {
		commit = installed.Commit
	} else if m := c.profileManifest(); m.InstalledAt != "" && m.Name == c.now.Manifest.Name {
		tag, err := c.tagOf(ctx, m.Name, m.Version)
		if err != nil || !tag.Exists() {
			return err
		}
		commit = tag.Commit.String()
	}
	if commit == "" {
		return nil
	}
	base, err := c.editionAt(ctx, commit)
	if c.related = base.Payload != nil; c.related {
		c.base = base
	} else if installed != nil && installed.Name == c.now.Manifest.Name && !installed.Snapshot {
		c.warn("the repository lacks commit %.7s, which the profile was installed from, so the diff may hold more than the profile's own changes", commit)
	}
	return err
}

// profileManifest is empty if the profile has none that can be read.
func (c *capturer) profileManifest() *manifest.Manifest {
	data, _ := os.ReadFile(filepath.Join(c.profileDir, hermes.ManifestFile))
	if m, err := manifest.Parse(data); err == nil {
		return m
	}
	return &manifest.Manifest{}
}

func (c *capturer) readProfile(ctx context.Context, shipped []string) error {
	opts, err := c.scanOptions()
	if err != nil {
		return err
	}
	opts.Roots = nil
	for _, v := range c.profileManifest().EnvRequires {
		opts.Defaults = append(opts.Defaults, v.Default)
	}
	if opts.Waivers, err = os.ReadFile(c.onDisk(secrets.WaiverFile)); err != nil && !os.IsNotExist(err) {
		return err
	}
	if c.scanner, err = secrets.New(opts); err != nil {
		return err
	}
	also := slices.Concat(shipped, c.now.Files.Paths(), c.base.Files.Paths(), c.now.Manifest.DistributionOwned)
	if c.profile, err = share.Select(ctx, c.home.Hermes(), c.profileDir, share.Options{Also: also}); err != nil {
		return err
	}
	delete(c.profile.Files, hermes.ManifestFile) // it holds the installer's stamps, not the author's words
	if c.rawConfig, _, err = c.profileConfig(); err != nil {
		c.rawConfig = nil // Clean names the fault
	}
	if err := c.profile.Clean(c.scanner); err != nil {
		return err
	}
	for _, o := range c.profile.LeftOut {
		c.leaveOut(o.Path, o.Reason)
	}
	for _, o := range c.profile.Changes {
		c.result.Cleaned = append(c.result.Cleaned, Omission{o.Path, c.scanner.Redact(o.Reason)})
	}
	return nil
}

// undoEarlier takes back what an earlier capture wrote and this one does not.
// The README and SOUL.md of Init stay until something replaces them.
func (c *capturer) undoEarlier() {
	for name := range c.earlier {
		e, committed := c.tree[name]
		if _, again := c.files[name]; !again && (committed || name != readmeFile && name != hermes.SoulFile) {
			c.files[name] = blob.File{ID: e.ID, Exec: e.Kind == blob.Executable}
		}
	}
}
