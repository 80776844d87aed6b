package deps

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// AddOptions say what to take from a source.
type AddOptions struct {
	Choice
	Extends bool
	// Path is the folder of the source to look in.
	Path string
	// As names the dependency. The default is the repository's name.
	As string
	// Skills are names or paths. Where there are none, Pick is asked.
	Skills []string
	// Pick chooses among the skills that the source has. It may choose none.
	Pick func(distro.Origin, []Offer) ([]string, error)
	// Placeholders are the texts of a new distribution, which give way to a base's.
	Placeholders map[string][]byte
}

// Add plans a new base or dependency, or more skills of one that is there. That one
// stays at its locked commit, unless a ref is given. The plan is nil if no skill is picked.
func (p *Project) Add(ctx context.Context, typed string, opts AddOptions) (*Plan, error) {
	c, err := p.begin(ctx)
	if err != nil {
		return nil, err
	}
	c.placeholders = opts.Placeholders
	src, err := p.dir.Home.ParseSource(typed)
	if err != nil {
		return nil, err
	}
	if src.Ref != "" && opts.Ref != "" && src.Ref != opts.Ref {
		return nil, problem.Usage("the source names the ref %q, and --ref %q", src.Ref, opts.Ref).Hint("give only one of them")
	}
	opts.Ref, src.Dir = cmp.Or(opts.Ref, src.Ref), cmp.Or(opts.Path, src.Dir)
	if opts.Extends && c.isSelf(src.Location, src.Dir) {
		return nil, c.selfAsBase()
	}
	key, err := p.keyFor(src, opts)
	if err != nil {
		return nil, err
	}

	var u *upstream
	want, known := p.wanted[key]
	if known {
		pin := p.pins[key]
		want.Ref = cmp.Or(opts.Ref, want.Ref)
		u, err = p.next(ctx, key, want, opts.Choice, pin.Source == want.Source && pin.Ref == want.Ref)
	} else {
		src.Ref = opts.Ref
		var release *distro.Release
		if release, err = p.resolve(ctx, key, src, opts.Choice, false); err != nil {
			return nil, err
		}
		want = manifest.Dependency{Source: p.spell(typed, release.Origin), Ref: release.Ref}
		if filepath.IsAbs(release.Source) && !p.inRepository(release.Source) {
			c.warnings = append(c.warnings, want.Source+" is a folder on this machine: that path will be published, and "+
				"another clone can update from it only if it has the same folder")
		}
		u, err = p.fetch(ctx, release)
	}
	if err != nil {
		return nil, err
	}
	if !opts.Extends && len(opts.Skills) == 0 {
		offers, err := u.offers()
		if err == nil && len(offers) == 0 {
			err = u.noSkills()
		}
		if err == nil {
			opts.Skills, err = opts.Pick(u.Origin, offers)
		}
		if err != nil || len(opts.Skills) == 0 {
			return nil, err
		}
	}
	for _, selector := range opts.Skills {
		if !slices.ContainsFunc(want.Skills, p.sameSkill(key, selector)) {
			want.Skills = append(slices.Clip(want.Skills), selector)
		}
		// Asking again for a skill whose folder was deleted brings it back.
		was := lockedSkill(p.pins[key], selector)
		if _, err := os.Lstat(p.dir.OnDisk(was.Folder)); errors.Is(err, fs.ErrNotExist) {
			maps.DeleteFunc(p.files[key], func(name string, _ blob.File) bool { return below(name, was.Folder) })
		}
	}
	if err := c.take(ctx, key, want, u); err != nil {
		return nil, err
	}
	return c.plan(ctx)
}

// sameSkill returns a test for the names and paths that select what selector does.
func (p *Project) sameSkill(key, selector string) func(string) bool {
	was := lockedSkill(p.pins[key], selector)
	return func(other string) bool { return other == selector || was.Name != "" && was.SelectedBy(other) }
}

// keyFor returns the key under which a source is added.
func (p *Project) keyFor(src distro.Source, opts AddOptions) (string, error) {
	same := func(key string) bool {
		have, err := p.parse(p.wanted[key].Source)
		sameFolder := have.Dir == src.Dir || key == baseKey && src.Dir == ""
		return err == nil && sameRepository(have.Location, src.Location) && sameFolder && have.Name == src.Name && (src.Registry == "" || have.Registry == src.Registry)
	}
	if opts.Extends {
		if base, ok := p.wanted[baseKey]; ok && !same(baseKey) {
			return "", problem.New("%s extends %s already, and a distribution has one base", p.Name(), secrets.WithoutLogin(base.Source)).
				Hint("take single skills with --skill, or first run: hermes-distro deps remove %s", p.label(baseKey))
		}
		return baseKey, nil
	}
	key := opts.As
	if key != "" && (key != plainName(key) || key == BaseName) {
		return "", problem.Usage("%q cannot name a dependency", key).Hint("give --as lower-case letters, digits and hyphens, other than %q", BaseName)
	}
	if key == "" {
		for _, key := range p.keys() {
			if key != baseKey && same(key) {
				return key, nil
			}
		}
		key = cmp.Or(src.Name, plainName(repositoryName(src.Location)), "skills")
		// Many repositories are called "skills".
		if owner := ownerOf(src.Location); owner != "" && (key == hermes.SkillsDir || p.wanted[key].Source != "") {
			key = plainName(path.Base(owner)) + "-" + key
		}
	}
	if other, taken := p.wanted[key]; taken && !same(key) {
		return "", problem.New("the dependency %s comes from %s", key, secrets.WithoutLogin(other.Source)).Hint("give this one another name with --as")
	}
	return key, nil
}
