package deps

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// copied is what one source gives the author's folder.
type copied struct {
	pin      deplock.Pin // without its files
	files    blob.Tree
	contents blob.Sources
	warnings []string
	manifest *manifest.Manifest // a base's
}

func (c *copied) warn(format string, args ...any) {
	c.warnings = append(c.warnings, fmt.Sprintf(format, args...))
}

// copySkills selects the skills that want lists, and renames in that list one that
// the source has renamed.
func (u *upstream) copySkills(ctx context.Context, key string, want *manifest.Dependency, old deplock.Pin) (*copied, error) {
	offers, err := u.offers()
	if err != nil {
		return nil, err
	}
	c := &copied{pin: pinOf(*want, u.Origin), files: blob.Tree{}}
	want.Skills = slices.Clone(want.Skills)
	for i, selector := range want.Skills {
		was := lockedSkill(old, selector)
		offer, err := u.choose(offers, key, selector, was)
		if err != nil {
			return nil, err
		}
		s := deplock.Skill{Name: offer.Name, Path: offer.Path, License: offer.License, Folder: cmp.Or(was.Folder, folderFor(offer.Name))}
		if was.Name != "" && was.Name != s.Name {
			c.warn("skill %s is now named %s; it stays in %s, and a job that uses it needs the new name", was.Name, s.Name, s.Folder)
			if selector == was.Name {
				want.Skills[i] = s.Name
			}
		}
		if j := slices.IndexFunc(c.pin.Skills, func(o deplock.Skill) bool { return o.Name == s.Name || o.Folder == s.Folder }); j >= 0 {
			if other := c.pin.Skills[j]; other.Path != s.Path {
				return nil, problem.New("%s and %s would both be the skill %s", other.Path, s.Path, s.Name).Hint("choose one of them")
			}
			continue
		}
		c.pin.Skills = append(c.pin.Skills, s)
		if err := u.copySkill(ctx, c, s); err != nil {
			return nil, fmt.Errorf("skill %s of %s: %w", s.Name, u.at(), err)
		}
	}
	slices.SortFunc(c.pin.Skills, func(a, b deplock.Skill) int { return cmp.Compare(a.Name, b.Name) })
	for _, s := range c.pin.Skills {
		if err := u.warnOfReferences(c, s); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// lockedSkill returns the skill of a pin that a name or a path selected, or the zero Skill.
func lockedSkill(pin deplock.Pin, selector string) deplock.Skill {
	for _, s := range pin.Skills {
		if s.SelectedBy(selector) {
			return s
		}
	}
	return deplock.Skill{}
}

// choose finds the skill that a name or a path selects. Was is what it selected last time.
func (u *upstream) choose(offers []Offer, key, selector string, was deplock.Skill) (Offer, error) {
	var names, paths []string
	var named, inPlace Offer
	for _, o := range offers {
		names = append(names, o.Name)
		if o.Name == selector {
			named, paths = o, append(paths, o.Path)
		}
		if o.Path == cmp.Or(was.Path, deplock.SelectedPath(selector)) {
			inPlace = o
		}
	}
	switch {
	case len(paths) == 1:
		return named, nil
	case inPlace.Path != "" && (len(paths) == 0 || was.Path != "" && inPlace.Name == selector):
		return inPlace, nil
	case len(paths) > 1:
		return Offer{}, problem.New("%s has %d skills named %s", u.at(), len(paths), selector).Detail(paths...).
			Hint("choose one by its path in place of the name, as in: --skill ./%s", paths[0])
	case was.Name != "":
		return Offer{}, problem.New("%s no longer has the skill %s", u.at(), selector).
			Hint("to stay at the version that has it, leave %s out of the update", key).
			Hint("to let it go, which keeps it if you edited it, run: %s", shell.Line("hermes-distro", "deps", "remove", key, "--skill", selector))
	case len(offers) == 0:
		return Offer{}, u.noSkills()
	}
	near := problem.DidYouMean(strings.ToLower(selector), names)
	if i := slices.IndexFunc(offers, func(o Offer) bool { return path.Base(o.Path) == selector }); i >= 0 {
		near = fmt.Sprintf("; the one in %s is named %q", offers[i].Path, offers[i].Name)
	}
	return Offer{}, problem.New("%s has no skill %q%s", u.at(), selector, near).Hint("to list its skills, run deps add without --skill")
}

func (u *upstream) noSkills() error {
	return problem.New("%s has no skills", u.at()).Hint("a skill is a folder with a %s", hermes.SkillFile)
}

var notInName = lazy.Regexp(`[^\pL\pN_]+`)

// plainName makes a name safe for a folder or a key.
func plainName(name string) string {
	return strings.Trim(notInName().ReplaceAllString(strings.ToLower(name), "-"), "-")
}

func folderFor(name string) string {
	return path.Join(hermes.SkillsDir, cmp.Or(plainName(name), "skill"))
}

func (u *upstream) copySkill(ctx context.Context, c *copied, s deplock.Skill) error {
	files, err := payload.Render(ctx, u.repo, u.root, s.Path, payload.Options{Library: true})
	if err != nil {
		return err
	}
	if !files.Files[hermes.SkillFile].Exists() {
		return problem.New("the %s beside it leaves out its %s", hermes.ManifestFile, hermes.SkillFile)
	}
	c.contents = append(c.contents, files)
	for name, f := range files.Files {
		c.files[path.Join(s.Folder, name)] = f
	}
	for _, f := range files.Findings {
		c.warn("skill %s: %s", s.Name, f)
	}
	for _, o := range files.LeftOut {
		if o.Reason != payload.GitFile {
			c.warn("skill %s: %s is left out (%s)", s.Name, o.Path, o.Reason)
		}
	}
	return u.copyLicense(c, s.Path, func(name string) string { return path.Join(s.Folder, name) })
}
