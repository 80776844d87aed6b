package registry

import (
	"context"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Change is a commit to a registry that is yet to be pushed.
type Change struct {
	Registry string `json:"registry"`
	URL      string `json:"url"`
	// Branch is empty for the default branch.
	Branch string `json:"branch,omitempty"`
	// Name and Version are those of the release; a change of signers has neither.
	Name    string `json:"name"`
	Version string `json:"version"`
	// Reason is that of a revocation.
	Reason string `json:"reason,omitempty"`
	// Key is the fingerprint of the key that is added to Entries, or removed from them.
	Key     string   `json:"key,omitempty"`
	Entries []string `json:"entries,omitempty"`
	// Stranded are the releases, as "NAME VERSION", that lose their listed signer by that.
	Stranded []string `json:"stranded,omitempty"`
	// Needed is false if the registry is as wanted already.
	Needed   bool     `json:"needed"`
	Warnings []string `json:"warnings,omitempty"`

	repo   *gitstore.Repo
	edit   gitstore.Edit
	landed func(context.Context) error // if set, runs after the push
}

// Apply pushes the change. If somebody else pushes first, it is made again on
// top of theirs.
func (c *Change) Apply(ctx context.Context) error {
	if err := c.repo.Push(ctx, c.edit); err != nil {
		return err
	}
	_, _ = c.repo.Tip(ctx) // the change has landed; a later search can refresh the copy
	if c.landed != nil {
		return c.landed(ctx)
	}
	return nil
}

// planFiles completes c. revise returns the new text of each entry that changes, by name.
func (s *Set) planFiles(ctx context.Context, m member, c *Change, revise func(*contents) (map[string][]byte, error)) (*Change, error) {
	c.Registry, c.URL, c.repo, c.edit.Branch = m.Name, m.URL, s.repo(m), c.Branch
	c.edit.Files = func(tip gitstore.Commit) (map[string][]byte, error) {
		now, err := s.at(m, tip)
		if err != nil {
			return nil, err
		}
		entries, err := revise(now)
		if err != nil {
			return nil, err
		}
		files := map[string][]byte{}
		for name, data := range entries {
			if _, err := parseEntry(s.home, name, data); err != nil {
				return nil, err
			}
			files[entryFile(name)] = data
		}
		return files, nil
	}
	files, err := c.repo.Preview(ctx, c.edit)
	if err != nil {
		return nil, err
	}
	c.Needed = len(files) > 0
	return c, nil
}

// plan is planFiles for the entry of c.Name. The entry given to revise is nil if
// there is none yet, and revise returns nil if there is nothing to do.
func (s *Set) plan(ctx context.Context, m member, c *Change, revise func(*Entry) ([]byte, error)) (*Change, error) {
	name := c.Name
	return s.planFiles(ctx, m, c, func(now *contents) (map[string][]byte, error) {
		e, err := now.entry(name)
		if err != nil {
			return nil, m.failed(err)
		}
		data, err := revise(e)
		if data == nil {
			return nil, err
		}
		return map[string][]byte{name: data}, err
	})
}

// PlanYank plans to withdraw a version of REGISTRY/NAME. The change goes to
// branch or, if that is "", to the default branch.
func (s *Set) PlanYank(ctx context.Context, profile, version, branch string) (*Change, error) {
	return s.planMark(ctx, &Change{Branch: branch}, "Yank", profile, version, func(e *Entry, i int) []keyed.Edit {
		if e.Releases[i].Yanked {
			return nil
		}
		return []keyed.Edit{e.mark(i, "yanked", true)}
	})
}

// planMark completes c as a change to one listed release. edits is given its
// index, and returns nil if there is nothing to do.
func (s *Set) planMark(ctx context.Context, c *Change, verb, profile, version string, edits func(e *Entry, i int) []keyed.Edit) (*Change, error) {
	registry, name, _ := strings.Cut(strings.ToLower(profile), "/")
	if !hermes.ValidName(registry) || !hermes.ValidName(name) {
		return nil, problem.Usage("the profile has to be written REGISTRY/NAME")
	}
	v, err := parseVersion(version)
	if err != nil {
		return nil, problem.Usage("%w", err)
	}
	members, err := s.members(registry)
	if err != nil {
		return nil, err
	}
	c.Name, c.Version = name, v.String()
	c.edit.Message = verb + " " + name + " " + c.Version
	return s.plan(ctx, members[0], c, func(e *Entry) ([]byte, error) {
		if e == nil {
			return nil, notListed(registry, name)
		}
		i := e.index(v)
		if i < 0 {
			return nil, problem.New("%s/%s has no version %s", registry, name, v).Hint("to list them, run: hermes-distro versions %s/%s", registry, name)
		}
		return e.edited(edits(e, i))
	})
}

// mark sets a key of the release at index i.
func (e *Entry) mark(i int, key string, value any) keyed.Edit {
	return keyed.Edit{Path: e.file.Typed(releasePath(i).Child(key)...), Value: value}
}

// edited returns the entry's text with the edits made, or nil for no edits.
func (e *Entry) edited(edits []keyed.Edit) ([]byte, error) {
	if len(edits) == 0 {
		return nil, nil
	}
	return e.file.Edit(func(*keyed.Map) []keyed.Edit { return edits })
}
