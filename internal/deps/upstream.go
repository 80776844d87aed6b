package deps

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// upstream is one commit of a source.
type upstream struct {
	*distro.Release
	repo *gitstore.Repo
	root blob.ID
	// entries are the files and links of the whole commit, by path from its top.
	entries map[string]blob.Entry
	legal   map[string][]string // licence and notice files by folder, on first use
}

// Offer is a skill that a source has.
type Offer struct {
	Name        string `json:"name"`
	Path        string `json:"path"` // its folder, from the top of the repository; "." for the top
	Description string `json:"description,omitempty"`
	License     string `json:"license,omitempty"`
}

// fetch gets the whole of a release's commit, since a licence may lie above its folder.
func (p *Project) fetch(ctx context.Context, release *distro.Release) (*upstream, error) {
	u := &upstream{Release: release, repo: p.dir.Home.Repo(distro.Source{Location: release.Source}), entries: map[string]blob.Entry{}}
	id, err := u.repo.FetchCommit(ctx, release.Commit)
	if err != nil {
		return nil, err
	}
	commit, err := u.repo.Commit(id)
	if err != nil {
		return nil, err
	}
	u.root = commit.Tree
	return u, u.list(u.root, "", 0, new(int))
}

func (u *upstream) list(tree blob.ID, dir string, depth int, seen *int) error {
	entries, err := u.repo.List(tree)
	if err != nil {
		return err
	}
	*seen += len(entries)
	if *seen > 2*payload.MaxFiles {
		return problem.New("%s has too many files to search for skills", u.Source)
	}
	for _, e := range entries {
		if e.Kind != blob.Folder {
			u.entries[dir+e.Name] = e
		} else if depth < payload.MaxDepth && !hermes.IsCache(e.Name) {
			if err := u.list(e.ID, dir+e.Name+"/", depth+1, seen); err != nil {
				return err
			}
		}
	}
	return nil
}

// text returns a plain file of the commit, or nil if there is none or it is too large.
func (u *upstream) text(name string) ([]byte, error) {
	e, ok := u.entries[name]
	if !ok || e.Kind != blob.Regular && e.Kind != blob.Executable {
		return nil, nil
	}
	size, err := u.repo.Size(e.ID)
	if err != nil || size > keyed.MaxSize {
		return nil, err
	}
	return blob.Read(u.repo, e.ID)
}

// offers lists the skills in the release's folder, by name. A link to a skill is
// not a second one.
func (u *upstream) offers() (offers []Offer, err error) {
	for _, name := range slices.Sorted(maps.Keys(u.entries)) {
		if path.Base(name) != hermes.SkillFile || !below(name, u.Path) {
			continue
		}
		data, err := u.text(name)
		if err != nil {
			return nil, err
		}
		if data == nil {
			continue
		}
		dir := path.Dir(name)
		o := Offer{Name: skill.Name(path.Join(repositoryName(u.Source), dir), data), Path: dir, Description: skill.Description(data)}
		if o.License, err = u.license(dir, skill.License(data)); err != nil {
			return nil, err
		}
		offers = append(offers, o)
	}
	slices.SortStableFunc(offers, func(a, b Offer) int { return cmp.Compare(a.Name, b.Name) })
	return offers, nil
}

// at names the commit in a message.
func (u *upstream) at() string {
	if u.Snapshot {
		return u.Source
	}
	return u.Source + " at " + cmp.Or(u.Tag, u.Commit[:7])
}
