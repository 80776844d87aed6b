package deps

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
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
	c.address, err = p.dir.Address(ctx)
	return c, err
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
		want.Skills = slices.DeleteFunc(want.Skills, p.sameSkill(key, selector))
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
	next, err := u.copyBase(ctx, want)
	if err != nil {
		return nil, err
	}
	return next, c.refuseCycle(u, next)
}

func (c *change) drop(key string) (err error) {
	if err := c.refuseOtherUse(key); err != nil {
		return err
	}
	c.editor.set(c.editor.placeOf(key), nil)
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
	at, root := c.editor.placeOf(key), c.doc.Root()
	if _, isMapping := root.At(at[0]).(*keyed.Map); !isMapping {
		at = at[:1]
	}
	if _, understood := c.wanted[key]; understood || keyed.IsBlank(root.At(at...)) {
		return nil
	}
	return problem.At(c.manifestFile, c.doc.Line(at...), "%s is not in the form that hermes-distro reads", at).
		Hint("correct it as hermes-distro check says, or move it to another key")
}
