package deps

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// Entry is a base or a dependency, as it is in the author's folder.
type Entry struct {
	Name string `json:"name"`
	Base bool   `json:"base,omitempty"`
	// Source and Ref are the manifest's, or else the lock's.
	Source string `json:"source"`
	Ref    string `json:"ref,omitempty"`
	// Locked is what was copied; nil if nothing is yet.
	Locked *distro.Origin  `json:"locked"`
	Skills []deplock.Skill `json:"skills"`
	// Edited are the copied files that differ, and those added to a copied skill.
	Edited  []string `json:"edited"`
	Deleted []string `json:"deleted"`
	// Stale says that the manifest asks for something else than the lock has.
	Stale bool `json:"stale,omitempty"`
	// Update is the release that an update would take, if that changes anything but the commit.
	Update *distro.Origin `json:"update,omitempty"`
	// Newer is a higher version that the ref holds back.
	Newer string `json:"newer,omitempty"`
	// Unchecked says that the source was not asked, or that an update would fail.
	Unchecked bool `json:"unchecked,omitempty"`
}

// List describes the base and the dependencies. Unless offline it asks each source,
// and returns the failures of that beside the entries.
func (p *Project) List(ctx context.Context, offline bool) (entries []Entry, failed, err error) {
	entries = []Entry{}
	var failures []error
	for _, key := range p.keys() {
		e, err := p.entry(ctx, key)
		if err != nil {
			return nil, nil, err
		}
		if !offline && !e.Stale {
			if err := p.ask(ctx, key, &e); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", e.Name, err))
			}
		}
		entries = append(entries, e)
	}
	return entries, problem.Join(failures...), ctx.Err()
}

func (p *Project) entry(ctx context.Context, key string) (Entry, error) {
	want, pin := p.wanted[key], p.pins[key]
	e := Entry{
		Name: p.label(key), Base: key == baseKey, Source: secrets.WithoutLogin(cmp.Or(want.Source, pin.Source)), Ref: want.Ref,
		Skills: append([]deplock.Skill{}, pin.Skills...), Edited: []string{}, Deleted: []string{}, Unchecked: true,
	}
	e.Stale = Disagreement(want, pin) != ""
	if pin.Source != "" {
		e.Locked = new(p.originOf(pin))
	}
	steps, err := reconcile.Drift(ctx, reconcile.NewDisk(p.dir.Path), p.files[key], blob.Memory{}, nil)
	for _, s := range steps {
		if s.Kind == reconcile.Deleted {
			e.Deleted = append(e.Deleted, s.Path)
		} else {
			e.Edited = append(e.Edited, s.Path)
		}
	}
	return e, err
}

// ask fills in what an update of key would bring.
func (p *Project) ask(ctx context.Context, key string, e *Entry) error {
	want, pin := p.wanted[key], p.pins[key]
	u, err := p.next(ctx, key, want, Choice{}, false)
	if err != nil {
		return err
	}
	differs := u.Version != pin.Version || key == baseKey && u.Commit != pin.Commit
	if !differs && u.Commit != pin.Commit {
		// Most commits of a large collection are about other skills.
		next, err := u.copySkills(ctx, key, &want, pin)
		if err != nil {
			return err
		}
		differs = !maps.EqualFunc(next.files, p.files[key], func(a, b blob.File) bool { return a.ID == b.ID && a.Exec == b.Exec })
	}
	if differs {
		e.Update = &u.Origin
	}
	e.Newer, e.Unchecked = u.Newer, false
	return nil
}

// Trace says where a file or folder came from.
type Trace struct {
	// Path is from the distribution's folder.
	Path string `json:"path"`
	// From is nil for the author's own.
	From *Entry `json:"from"`
	// Skill is the copied skill that it belongs to, if any.
	Skill *deplock.Skill `json:"skill,omitempty"`
}

// Trace finds the origin of a path that the user typed. Of the entry's edits it keeps those at or below the path.
func (p *Project) Trace(ctx context.Context, typed string) (*Trace, error) {
	full, _ := p.dir.Home.Locate(typed)
	rel, err := filepath.Rel(p.dir.Path, full)
	if err != nil || !filepath.IsLocal(rel) {
		return nil, problem.Usage("%s is outside the distribution in %s", typed, p.dir.Path)
	}
	found := &Trace{Path: filepath.ToSlash(rel)}
	for _, key := range p.keys() {
		s := skillAt(p.pins[key], found.Path)
		if s == nil && !p.files[key][found.Path].Exists() {
			continue
		}
		e, err := p.entry(ctx, key)
		elsewhere := func(name string) bool { return !blob.Within(name, found.Path) }
		e.Edited, e.Deleted = slices.DeleteFunc(e.Edited, elsewhere), slices.DeleteFunc(e.Deleted, elsewhere)
		if err != nil || p.files[key][found.Path].Exists() || p.holdsCopies(key, found.Path) {
			found.From, found.Skill = &e, s
			return found, err
		}
	}
	if _, err := os.Lstat(full); err != nil {
		return nil, problem.New("%s has no file %s", p.Name(), found.Path).Hint("deps takes a path, or one of add, update and remove; with nothing after it, it lists the dependencies")
	}
	for _, key := range p.keys() {
		if found.Path == "." || p.holdsCopies(key, found.Path) {
			return nil, problem.Usage("the files in %s may have several origins", found.Path).Hint("give one file or one skill's folder, or list all with: hermes-distro deps")
		}
	}
	return found, nil
}

func (p *Project) holdsCopies(key, dir string) bool {
	return slices.ContainsFunc(p.files[key].Paths(), func(name string) bool { return below(name, dir) })
}
