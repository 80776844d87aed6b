// Package capture writes an author's source directory: from the starter files,
// or from the shareable part of a live profile. It commits nothing.
package capture

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/share"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// Options are publish.CaptureOptions.
type Options struct {
	Name      string
	Installed *distro.Origin
	Shipped   []string
	Overrides payload.Overrides
	Answers   []map[string]string
	Paths     []string
}

// Result is publish.Result.
type Result struct {
	Dir, Name, Hook     string
	Files               []Change
	LeftOut, Cleaned    []problem.Omission
	Variables, Warnings []string
	External            []External
	HasRemote, Tagged   bool
}

// Change is a path that was "added", "changed" or "removed".
type Change struct{ Path, Kind string }

// capturer compares three states: base, which the profile started from; now,
// the directory without the uncommitted output of earlier captures; and the
// profile. Where no base is known, now stands in for it.
type capturer struct {
	*output
	scanner *secrets.Scanner

	profileName string
	profileDir  string
	env         hermes.Home // with the profile's variables
	scope       scope
	profile     *share.Profile
	rawConfig   *keyed.Map // the profile's, before cleaning
	rawJobs     []byte     // likewise

	base, now source.Release
	overrides payload.Overrides // what a team laid over base
	answers   map[string]string // those in force, by parameter
	answered  *payload.Answered // base with the answers in it
	hasBase   bool              // base is the release that the profile was installed from
	tree      map[string]blob.Entry

	earlier map[string]blob.ID // the uncommitted output of earlier captures
	work    map[string]bool    // the author's uncommitted changes
	had     map[string]bool    // the profile's files, jobs and servers at the last capture
	has     []string           // the same, now
	uses    []any              // the settings that are written, for their variables

	rerouted []cron.Job // those that bring a provider which their source lacks
}

// Run is publish.Capture.
func Run(ctx context.Context, home *distro.Home, profile, dir string, opts Options) (*Result, error) {
	s, err := source.Locate(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	c := &capturer{output: newOutput(s), overrides: opts.Overrides, work: map[string]bool{}, had: map[string]bool{}}
	if err := c.findProfile(profile); err != nil {
		return nil, err
	}
	if err := c.setScope(opts.Paths); err != nil {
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
	slices.SortStableFunc(r.LeftOut, func(a, b problem.Omission) int { return cmp.Compare(a.Path, b.Path) })
	r.Warnings = c.scanner.RedactAll(r.Warnings)
	return r, nil
}

func (c *capturer) findProfile(name string) error {
	names, err := c.Home.Hermes().Profiles()
	if err != nil {
		return err
	}
	if !slices.Contains(names, name) {
		return problem.New("profile %s does not exist", name).Hint("list the profiles with: hermes-distro list")
	}
	c.profileName, c.profileDir = name, c.Home.Hermes().ProfileDir(name)
	c.env = c.Home.Hermes().Load(name, hermes.ReadHead(filepath.Join(c.profileDir, hermes.EnvFile), keyed.MaxSize))
	rel, err := filepath.Rel(c.profileDir, c.Path)
	inside := err == nil && filepath.IsLocal(rel) && hermes.Classify(filepath.ToSlash(rel)) == hermes.Shippable
	if inside || slices.ContainsFunc(names, func(name string) bool { return source.SameFile(c.Home.Hermes().ProfileDir(name), c.Path) }) {
		return problem.Usage("%s is part of a live profile", c.Path).Hint("keep the source in a folder of its own, such as ~/src/%s", name)
	}
	return nil
}

func (c *capturer) capture(ctx context.Context, opts Options) (err error) {
	if err := c.readDirectory(ctx, opts.Name); err != nil {
		return err
	}
	if err := c.findBase(ctx, opts.Installed); err != nil {
		return err
	}
	if len(opts.Answers) > 0 {
		c.answers = opts.Answers[0]
	}
	if c.answered, err = c.base.Answer(c.answers); err != nil {
		return err
	}
	if err := c.readProfile(ctx, opts.Shipped); err != nil {
		return err
	}
	if err := c.findExternal(ctx); err != nil {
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
	if c.Objects != nil {
		src = append(src, c.Objects)
	}
	if err := c.scan(ctx, src); err != nil {
		return err
	}
	if err := c.warnOfAnswers(src, opts.Answers); err != nil {
		return err
	}
	if err := c.protectWork(); err != nil {
		return err
	}
	c.has = slices.Compact(slices.Sorted(slices.Values(c.has)))
	if err := c.write(ctx, src, record{Wrote: c.earlier, Had: c.has}); err != nil {
		return err
	}
	return c.notePublishState(ctx, c.now.Manifest.Version)
}

// readDirectory sets now, and sorts what is uncommitted into earlier and work.
func (c *capturer) readDirectory(ctx context.Context, name string) (err error) {
	if c.Repo != nil || c.HasManifest() {
		if err := c.Load(ctx); err != nil {
			return err
		}
	}
	if c.Repo != nil {
		if err := c.setEarlierAside(ctx); err != nil {
			return err
		}
	}
	if c.Objects != nil {
		if c.tree, err = c.List(); err != nil {
			return err
		}
	}
	if c.HasManifest() {
		if c.now, err = c.Render(ctx); err != nil {
			return problem.New("%w", err).Hint("correct that in %s first", c.Path)
		}
	} else {
		if name, err = c.newName(name); err != nil {
			return err
		}
		empty := &payload.Payload{Manifest: &manifest.Manifest{Name: name}}
		c.now = source.Release{Payload: empty, Written: empty}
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
	uncommitted, err := c.Draft.Uncommitted(ctx)
	if err != nil {
		return err
	}
	c.earlier = map[string]blob.ID{}
	var ours []string
	for _, full := range uncommitted {
		name := c.FromFolder(full)
		if id, ok := last.Wrote[name]; ok && c.current(name).ID == id {
			c.earlier[name], ours = id, append(ours, full)
		} else {
			c.work[name] = true
		}
	}
	err = c.Draft.Revert(ctx, ours)
	c.Root = c.Draft.Tree
	return err
}

// findBase looks for the release that the profile was installed from: by its
// commit, or where Hermes installed it by the tag of its version.
func (c *capturer) findBase(ctx context.Context, installed *distro.Origin) error {
	if c.Repo == nil || !c.HasManifest() {
		return nil
	}
	var commit string
	if installed != nil {
		commit = installed.Commit
	} else if m := c.profileManifest(); m.InstalledAt != "" && m.Name == c.now.Manifest.Name {
		tag, err := c.TagOf(ctx, m.Name, m.Version)
		if err != nil || !tag.Exists() {
			return err
		}
		commit = tag.Commit.String()
	}
	if commit == "" {
		return nil
	}
	base, err := c.ReleaseAt(ctx, commit)
	if base.Payload != nil {
		c.base, c.hasBase = base, true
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
	opts, err := c.ScanOptions()
	if err != nil {
		return err
	}
	opts.Roots = nil // the scanned paths start at the directory
	for _, v := range c.profileManifest().EnvRequires {
		opts.Defaults = append(opts.Defaults, v.Default)
	}
	if opts.Waivers, err = os.ReadFile(c.OnDisk(secrets.WaiverFile)); err != nil && !os.IsNotExist(err) {
		return err
	}
	if c.scanner, err = secrets.New(opts); err != nil {
		return err
	}
	also := slices.Concat(shipped, c.now.Files.Paths(), c.base.Files.Paths(), c.now.Manifest.DistributionOwned, c.scope)
	if c.profile, err = share.Select(ctx, c.Home.Hermes(), c.profileDir, share.Options{Also: also}); err != nil {
		return err
	}
	delete(c.profile.Files, hermes.ManifestFile) // it holds the installer's stamps, not the author's words
	c.profile.IsOwnSkillDir = c.isOwnSkillDir
	if doc, err := readConfig(c.profile.Read); err == nil { // Clean names a fault
		c.rawConfig = doc.Root()
	}
	c.rawJobs, _ = c.profile.Read(hermes.JobsFile) // as above
	if err := c.narrow(); err != nil {
		return err
	}
	if err := c.profile.Clean(c.scanner); err != nil {
		return err
	}
	c.result.LeftOut = append(c.result.LeftOut, c.profile.LeftOut...)
	for _, o := range c.profile.Changes {
		c.result.Cleaned = append(c.result.Cleaned, problem.Omission{Path: o.Path, Reason: c.scanner.Redact(o.Reason)})
	}
	return nil
}

// undoEarlier takes back what an earlier capture wrote and this one does not.
// The README and SOUL.md of Init stay until something replaces them.
func (c *capturer) undoEarlier() {
	for name := range c.earlier {
		if !c.scope.covers(c.holder(name)) {
			continue
		}
		e, committed := c.tree[name]
		if _, again := c.files[name]; !again && (committed || name != readmeFile && name != hermes.SoulFile) {
			c.files[name] = blob.File{ID: e.ID, Exec: e.Kind == blob.Executable}
		}
	}
}
