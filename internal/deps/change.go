package deps

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// change gathers what a command wants of each source, to make one Plan of it.
type change struct {
	*Project
	address string // of the author's repository, or ""
	editor  *editor
	notes   []string // on the edits of the manifest

	incoming map[string]*copied // by key; nil for one that is removed
	moves    []Move
	warnings []string
	// placeholders are files that the author has not written, if they still have this text.
	placeholders map[string][]byte
	replace      map[string]bool // those of them that a base replaces
	overridden   []string        // the files and skills of the base that give way to others
}

func (p *Project) begin(ctx context.Context) (c *change, err error) {
	c = &change{Project: p, editor: &editor{values: p.doc.Root()}, incoming: map[string]*copied{}, replace: map[string]bool{}}
	if p.dir.Repo != nil {
		c.address, err = p.dir.Repo.Address(ctx)
	}
	return c, err
}

// AddOptions say what to take from a source.
type AddOptions struct {
	Choice
	Extends bool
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
	opts.Ref = cmp.Or(opts.Ref, src.Ref)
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
		was := lockedSkill(p.pins[key], selector)
		if !slices.ContainsFunc(want.Skills, func(s string) bool { return s == selector || was.Name != "" && lockedSkill(p.pins[key], s) == was }) {
			want.Skills = append(slices.Clip(want.Skills), selector)
		}
	}
	if err := c.take(ctx, key, want, u); err != nil {
		return nil, err
	}
	return c.plan(ctx)
}

// keyFor returns the key under which a source is added.
func (p *Project) keyFor(src distro.Source, opts AddOptions) (string, error) {
	same := func(key string) bool {
		have, err := p.parse(p.wanted[key].Source)
		sameRepository := have.Location == src.Location || hosted(src.Location) != "" && hosted(have.Location) == hosted(src.Location)
		sameFolder := have.Dir == src.Dir || key == baseKey && src.Dir == ""
		return err == nil && sameRepository && sameFolder && have.Name == src.Name && (src.Registry == "" || have.Registry == src.Registry)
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

// Update plans the newest versions of the named sources, or of all. It also carries
// out what the author added to the manifest, or took out of it, by hand.
func (p *Project) Update(ctx context.Context, names []string, choice Choice) (*Plan, error) {
	c, err := p.begin(ctx)
	if err != nil {
		return nil, err
	}
	keys := p.keys()
	if len(names) > 0 {
		keys = make([]string, len(names))
		for i, name := range names {
			if keys[i], err = p.key(name); err != nil {
				return nil, err
			}
		}
		slices.Sort(keys)
		keys = slices.Compact(keys)
	}
	if choice.Ref != "" && len(keys) != 1 {
		return nil, problem.Usage("--ref is for one dependency").Hint("name it: hermes-distro deps update NAME --ref REF")
	}
	for _, key := range keys {
		if err := c.update(ctx, key, choice); err != nil {
			return nil, fmt.Errorf("%s: %w", p.label(key), err)
		}
	}
	return c.plan(ctx)
}

func (c *change) update(ctx context.Context, key string, choice Choice) error {
	want, ok := c.wanted[key]
	if !ok {
		return c.drop(key)
	}
	want.Ref = cmp.Or(choice.Ref, want.Ref)
	if choice.Ref == latest {
		want.Ref = ""
	}
	u, err := c.next(ctx, key, want, choice, false)
	if err != nil {
		return err
	}
	return c.take(ctx, key, want, u)
}

// Remove plans the removal of a base or a dependency, or of some of the latter's
// skills. What the author edited stays, as the author's own.
func (p *Project) Remove(ctx context.Context, name string, skills []string) (*Plan, error) {
	c, err := p.begin(ctx)
	if err != nil {
		return nil, err
	}
	key, err := p.key(name)
	if err != nil {
		return nil, err
	}
	if key == baseKey && len(skills) > 0 {
		return nil, problem.Usage("a base comes whole").Hint("to drop one of its skills, delete the folder; it stays deleted")
	}
	want, rest := p.wanted[key], &copied{pin: p.pins[key], files: maps.Clone(p.files[key])}
	want.Skills = slices.Clone(want.Skills)
	for _, selector := range skills {
		was := lockedSkill(p.pins[key], selector)
		if was.Name == "" && !slices.Contains(p.wanted[key].Skills, selector) {
			return nil, problem.New("%s has no skill %q%s", key, selector, problem.DidYouMean(selector, want.Skills)).Hint("list them with: hermes-distro deps")
		}
		want.Skills = slices.DeleteFunc(want.Skills, func(s string) bool { return s == selector || was.Name != "" && lockedSkill(p.pins[key], s) == was })
		rest.without(was)
	}
	if len(skills) == 0 || len(want.Skills) == 0 {
		if err := c.drop(key); err != nil {
			return nil, err
		}
		return c.plan(ctx)
	}
	c.editor.setDependency(key, p.wanted[key], want)
	if pin, ok := p.pins[key]; ok {
		origin := p.originOf(pin)
		c.incoming[key], c.moves = rest, []Move{{Name: key, From: &origin, To: &origin, key: key}}
	}
	return c.plan(ctx)
}

// take has key come from u.
func (c *change) take(ctx context.Context, key string, want manifest.Dependency, u *upstream) (err error) {
	if err := c.refuseOtherUse(key); err != nil {
		return err
	}
	var next *copied
	if key == baseKey {
		next, err = c.takeBase(ctx, want, u)
	} else {
		next, err = u.copySkills(ctx, key, &want, c.pins[key])
	}
	if err != nil {
		return err
	}
	c.editor.setDependency(key, c.wanted[key], want)
	c.incoming[key], c.warnings = next, append(c.warnings, u.Warnings...)
	move := Move{Name: labelOf(key, next.pin), Base: key == baseKey, To: &u.Origin, Notes: u.Notes, Newer: u.Newer, key: key}
	if pin, ok := c.pins[key]; ok {
		move.From = new(c.originOf(pin))
	}
	c.moves = append(c.moves, move)
	return nil
}

func (c *change) takeBase(ctx context.Context, want manifest.Dependency, u *upstream) (*copied, error) {
	next, base, err := u.copyBase(ctx, want)
	if err != nil {
		return nil, err
	}
	if err := c.refuseCycle(u, next.pin, base); err != nil {
		return nil, err
	}
	next.pin.Inherited, err = c.inherit(base)
	return next, err
}

func (c *change) drop(key string) (err error) {
	if err := c.refuseOtherUse(key); err != nil {
		return err
	}
	c.editor.set(placeOf(key), nil)
	if pin, ok := c.pins[key]; ok {
		c.incoming[key] = nil
		c.moves = append(c.moves, Move{Name: c.label(key), Base: key == baseKey, From: new(c.originOf(pin)), key: key})
	}
	if key == baseKey {
		_, err = c.inherit(nil)
	}
	return err
}

// refuseOtherUse refuses a key at which the manifest has something that was not
// understood: a slip, or the author's own use of that word.
func (c *change) refuseOtherUse(key string) error {
	at, root := placeOf(key), c.doc.Root()
	if _, isMapping := root.At(at[0]).(*keyed.Map); !isMapping {
		at = at[:1]
	}
	if _, understood := c.wanted[key]; understood || keyed.IsBlank(root.At(at...)) {
		return nil
	}
	return problem.At(c.manifestFile, c.doc.Line(at...), "%s is not in the form that hermes-distro reads", at).
		Hint("correct it as hermes-distro check says, or move it to another key")
}
