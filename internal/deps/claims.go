package deps

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

// without takes a skill and its files out of what is copied.
func (c *copied) without(s deplock.Skill) {
	if s.Folder == "" {
		return
	}
	c.pin.Skills = slices.DeleteFunc(slices.Clone(c.pin.Skills), func(other deplock.Skill) bool { return blob.Within(other.Folder, s.Folder) })
	maps.DeleteFunc(c.files, func(name string, _ blob.File) bool { return below(name, s.Folder) })
}

// rivals reports whether two skills cannot both be in a profile.
func rivals(a, b deplock.Skill) bool {
	x, y := strings.ToLower(a.Folder), strings.ToLower(b.Folder)
	return a.Name == b.Name || blob.Within(x, y) || blob.Within(y, x)
}

// settleClaims gives each skill's name and folder one owner. The author's own come
// first, then a dependency's, then the base's. A new skill of a dependency displaces nothing.
func (c *change) settleClaims(disk *reconcile.Disk) error {
	found, err := skill.Find(c.dir.OnDisk(hermes.SkillsDir))
	if err != nil {
		return err
	}
	var present []deplock.Skill
	for _, s := range found {
		present = append(present, deplock.Skill{Name: s.Name, Folder: path.Join(hermes.SkillsDir, s.Dir)})
	}
	// others returns the skills on disk that key did not copy, and those that other dependencies list.
	others := func(key string) []deplock.Skill {
		all := slices.DeleteFunc(slices.Clone(present), func(s deplock.Skill) bool { return skillAt(c.pins[key], s.Folder) != nil })
		for other, pin := range c.nextPins() {
			if other != key && other != baseKey {
				all = append(all, pin.Skills...)
			}
		}
		return all
	}

	for _, key := range slices.Sorted(maps.Keys(c.incoming)) {
		next, taken := c.incoming[key], others(key)
		if next == nil {
			continue
		}
		for _, s := range next.pin.Skills {
			adopted := c.adopts(disk, key, next, s)
			i := slices.IndexFunc(taken, func(other deplock.Skill) bool { return rivals(s, other) && (!adopted || other.Folder != s.Folder) })
			held := slices.ContainsFunc(c.pins[key].Skills, func(was deplock.Skill) bool { return was.Name == s.Name && was.Folder == s.Folder })
			switch {
			case key == baseKey && i >= 0 && (!held || !disk.Look(s.Folder).Folder):
				next.without(s)
				c.overridden = append(c.overridden, s.Folder)
			case key != baseKey && i >= 0 && !held:
				return c.clash(key, s, taken[i])
			case key != baseKey && !held:
				c.takeFromBase(s)
			}
		}
	}
	return disk.Err()
}

// adopts reports whether the folder of s holds a copy of it that no lock lists, as
// when the lock was lost or the author copied the skill by hand.
func (c *change) adopts(disk *reconcile.Disk, key string, next *copied, s deplock.Skill) bool {
	for other, pin := range c.nextPins() {
		if other != key && (skillAt(c.pins[other], s.Folder) != nil || other != baseKey && skillAt(pin, s.Folder) != nil) {
			return false
		}
	}
	for name, f := range next.files {
		if below(name, s.Folder) && disk.Look(name).Exists() && !disk.Holds(name, f) {
			return false
		}
	}
	return disk.Look(path.Join(s.Folder, hermes.SkillFile)).Exists()
}

func (c *change) clash(claimant string, s, other deplock.Skill) error {
	pins := c.nextPins()
	for _, key := range slices.Sorted(maps.Keys(pins)) {
		switch owned := skillAt(pins[key], other.Folder); {
		case owned == nil || key == claimant:
		case key == baseKey:
			return problem.New("skill %s clashes with %s, which comes from the base", s.Name, other.Folder).
				Hint("to use this one in its place, delete that folder first")
		default:
			return problem.New("skill %s clashes with %s, which comes from %s", s.Name, other.Folder, key).
				Hint("to use this one in its place, first run: %s", shell.Line("hermes-distro", "deps", "remove", key, "--skill", owned.Name))
		}
	}
	if other.Folder == s.Folder && slices.ContainsFunc(c.wanted[claimant].Skills, s.SelectedBy) {
		return problem.New("%s differs from the skill %s of %s, and %s has no record of a copy", s.Folder, s.Name, claimant, hermes.LockFile).
			Hint("if it is a copy, restore the lock from git; otherwise move that folder away")
	}
	return problem.New("skill %s clashes with your own skill in %s", s.Name, other.Folder).
		Hint("rename yours, in its frontmatter and its folder, or remove it")
}

// takeFromBase has the base's pin forget a skill that the author deleted to make room for s.
func (c *change) takeFromBase(s deplock.Skill) {
	for _, old := range c.pins[baseKey].Skills {
		if !rivals(s, old) {
			continue
		}
		rest := &copied{pin: c.pins[baseKey], files: c.files[baseKey]}
		rest.without(old)
		c.pins[baseKey] = rest.pin.WithFiles(rest.files)
	}
}

// keepOwnFiles leaves out of a base each file that would arrive where the author
// has one. Settings and jobs are merged instead.
func (c *change) keepOwnFiles(disk *reconcile.Disk, base *copied) {
	for _, name := range base.files.Paths() {
		text, isPlaceholder := c.placeholders[name]
		switch {
		case c.files[baseKey][name].Exists() || !disk.Look(name).Exists() || formats.Of(name).ByValue():
		case isPlaceholder && disk.Holds(name, blob.FileOf(text)):
			c.replace[name] = true
		case !disk.Holds(name, base.files[name]):
			delete(base.files, name)
			c.overridden = append(c.overridden, name)
		}
	}
}

// skipIgnored leaves out the new files that git would not commit, since every other
// clone would take them for deleted.
func (c *change) skipIgnored(ctx context.Context, disk *reconcile.Disk) error {
	if c.dir.Repo == nil || len(c.nextPins()) == 0 {
		return nil
	}
	paths := []string{c.dir.FromTop(hermes.LockFile)}
	owners := map[string]*copied{}
	for key, next := range c.incoming {
		if next == nil {
			continue
		}
		for name := range next.files {
			if !c.files[key][name].Exists() && disk.Look(name).Link == "" {
				paths, owners[name] = append(paths, c.dir.FromTop(name)), next
			}
		}
	}
	ignored, err := c.dir.Repo.Ignored(ctx, paths)
	if err != nil || len(ignored) == 0 {
		return err
	}
	slices.Sort(ignored)
	for i, full := range ignored {
		name := c.dir.FromFolder(full)
		if base := path.Base(name); owners[name] == nil || base == hermes.SkillFile || licenseFile().MatchString(base) {
			return problem.New("git ignores %s, so it would never be published", name).
				Hint("narrow the rule that this shows: %s", c.dir.Repo.Typed("check-ignore", "-v", full))
		}
		ignored[i] = name
		delete(owners[name].files, name)
	}
	c.warnings = append(c.warnings, "not copied, because git ignores them here: "+strings.Join(problem.Abridge(ignored), ", ")+
		"; to have them, change .gitignore and run hermes-distro deps update")
	return nil
}

// refuseSecrets scans the files that are new or changed, as publish would.
func (c *change) refuseSecrets(ctx context.Context, in reconcile.Input) error {
	opts, err := c.dir.ScanOptions()
	if err != nil {
		return err
	}
	opts.Roots = []string{c.dir.Folder}
	if opts.Waivers, err = os.ReadFile(c.dir.OnDisk(secrets.WaiverFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	scanner, err := secrets.New(opts)
	if err != nil {
		return err
	}
	files, made := blob.Tree{}, blob.Memory{}
	for name, f := range in.Incoming {
		if in.Base[name].ID != f.ID {
			files[c.dir.FromTop(name)] = f
		}
	}
	if len(c.notes) > 0 { // a base's variable may have a key as its default
		text, err := c.doc.Edit(nil, c.editor.edits...)
		if err != nil {
			return err
		}
		files[c.dir.FromTop(c.manifestFile)] = made.Add(text)
	}
	found, err := scanner.Tree(ctx, files, blob.Sources{made, in.Blobs})
	if err != nil {
		return scanner.RedactError(err)
	}
	for i := range found { // the usual remedies are for the owner of a file
		found[i].Hint = "nothing was copied; tell the source's owner, or choose another version with --ref"
	}
	return secrets.Refusal(found)
}
