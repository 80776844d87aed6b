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
	Branch  string `json:"branch,omitempty"`
	Name    string `json:"name"`
	Version string `json:"version"`
	// Needed is false if the registry is as wanted already.
	Needed   bool     `json:"needed"`
	Warnings []string `json:"warnings,omitempty"`

	repo *gitstore.Repo
	edit gitstore.Edit
}

// Apply pushes the change. If somebody else pushes first, it is made again on
// top of theirs.
func (c *Change) Apply(ctx context.Context) error {
	if err := c.repo.Push(ctx, c.edit); err != nil {
		return err
	}
	_, _ = c.repo.Tip(ctx) // the change has landed; a later search can refresh the copy
	return nil
}

// plan completes c. The entry given to revise is nil if there is none yet, and
// revise returns nil if there is nothing to do.
func (s *Set) plan(ctx context.Context, m member, c *Change, revise func(*Entry) ([]byte, error)) (*Change, error) {
	c.Registry, c.URL, c.repo = m.Name, m.URL, s.repo(m)
	c.edit.Branch, c.edit.Path = c.Branch, entryFile(c.Name)
	c.edit.Content = func(tip gitstore.Commit) ([]byte, error) {
		now, err := s.at(m, tip)
		if err != nil {
			return nil, err
		}
		e, err := now.entry(c.Name)
		if err != nil {
			return nil, m.failed(err)
		}
		data, err := revise(e)
		if err == nil && data != nil {
			_, err = parseEntry(s.home, c.Name, data)
		}
		return data, err
	}
	data, err := c.repo.Preview(ctx, c.edit)
	if err != nil {
		return nil, err
	}
	c.Needed = data != nil
	return c, nil
}

// PlanYank plans to withdraw a version of REGISTRY/NAME. The change goes to
// branch or, if that is "", to the default branch.
func (s *Set) PlanYank(ctx context.Context, profile, version, branch string) (*Change, error) {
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
	c := &Change{Name: name, Version: v.String(), Branch: branch}
	c.edit.Message = "Yank " + name + " " + c.Version
	return s.plan(ctx, members[0], c, func(e *Entry) ([]byte, error) {
		if e == nil {
			return nil, notListed(registry, name)
		}
		switch i := e.index(v); {
		case i < 0:
			return nil, problem.New("%s/%s has no version %s", registry, name, v).Hint("to list them, run: hermes-distro versions %s/%s", registry, name)
		case e.Releases[i].Yanked:
			return nil, nil
		default:
			return e.file.Edit(func(*keyed.Map) []keyed.Edit {
				return []keyed.Edit{{Path: e.file.Typed(releasePath(i).Child("yanked")...), Value: true}}
			})
		}
	})
}
