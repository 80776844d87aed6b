package registry

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/strict"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// list is the file of the user's registries.
type list struct {
	Format     int      `json:"format"`
	Registries []member `json:"registries"`
}

func (s *Set) listFile() string {
	return s.home.Hermes().DistroPath("registries.yaml")
}

func (s *Set) readList() ([]member, *strict.File, error) {
	data, err := os.ReadFile(s.listFile())
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte("format: " + strconv.Itoa(format) + "\n")
	} else if err != nil {
		return nil, nil, err
	}
	var l list
	d, err := fileKind.Decode(s.listFile(), data, &l)
	if err != nil {
		return nil, nil, err
	}
	for i, m := range l.Registries {
		at := keyed.Path{"registries", strconv.Itoa(i)}
		if l.Registries[i], err = s.newMember(m.Name, m.URL); err != nil {
			return nil, nil, d.At(at, "%w", err)
		}
		if find(l.Registries[:i], m.Name) >= 0 {
			return nil, nil, d.At(at, "registry %s is listed twice", m.Name)
		}
	}
	return l.Registries, d, nil
}

// editList saves what change makes of the file's items, which match members.
func (s *Set) editList(ctx context.Context, change func(members []member, items []any) ([]any, error)) error {
	if err := os.MkdirAll(filepath.Dir(s.listFile()), 0o700); err != nil {
		return err
	}
	unlock, err := txn.Lock(ctx, s.listFile()+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	members, d, err := s.readList()
	if err != nil {
		return err
	}
	data, editErr := d.Edit(func(root *keyed.Map) []keyed.Edit {
		var items []any
		items, err = change(members, keyed.As[[]any](root, d.Typed("registries")...))
		return []keyed.Edit{{Path: d.Typed("registries"), Value: append([]any{}, items...)}}
	})
	if err := cmp.Or(err, editErr); err != nil {
		return err
	}
	return txn.WriteFile(s.listFile(), data, 0o600)
}

// Status describes a registry by its local copy.
type Status struct {
	Name        string `json:"name"`
	URL         string `json:"url"`
	Description string `json:"description,omitempty"`
	// Profiles is the number of entries.
	Profiles int `json:"profiles"`
	// Fetched is when the copy was last known to be current; zero if there is none.
	Fetched time.Time `json:"fetched,omitzero"`
}

func (s *Set) status(m member) Status {
	status := Status{Name: m.Name, URL: m.URL}
	if tip, at, ok := s.repo(m).LastTip(); ok {
		if c, err := s.at(m, tip); err == nil {
			status.Description, status.Profiles, status.Fetched = c.info.Description, len(c.yamlFiles()), at.UTC().Truncate(time.Second)
		}
	}
	return status
}

// Add fetches a registry and puts it on the user's list. A login in the URL
// serves this Home only. Adding the same again changes nothing.
func (s *Set) Add(ctx context.Context, name, url string) (Status, error) {
	src, err := s.home.ParseSource(url)
	if err != nil {
		return Status{}, err
	}
	if src.Location == "" || src.Dir != "" || src.Ref != "" {
		return Status{}, problem.Usage("%s is not the address of a repository alone", src).
			Hint("a registry is the default branch of a git URL, of host/owner/repo or of a directory")
	}
	m, err := s.newMember(name, src.Location)
	if err != nil {
		return Status{}, problem.Usage("%w", err)
	}
	s.home.Repo(src) // hands a login to the store, for this run
	if err := s.refresh(ctx, m); err != nil {
		return Status{}, err
	}
	return s.status(m), s.editList(ctx, func(members []member, items []any) ([]any, error) {
		switch i := find(members, m.Name); {
		case i < 0:
			return append(items, keyed.Of("name", m.Name, "url", m.URL)), nil
		case members[i] != m:
			return nil, problem.New("there is a registry %s already, at %s", m.Name, members[i].URL).
				Hint("choose another name, or first run: hermes-distro registry remove %s", m.Name)
		}
		return items, nil
	})
}

// Remove takes a registry off the user's list. Profiles that were installed from
// it still update through it.
func (s *Set) Remove(ctx context.Context, name string) error {
	return s.editList(ctx, func(members []member, items []any) ([]any, error) {
		i := find(members, name)
		if i < 0 {
			return nil, unknown(name, members)
		}
		return slices.Delete(items, i, i+1), nil
	})
}

// List describes the registries, by name. It uses no network.
func (s *Set) List() ([]Status, error) {
	members, err := s.members()
	statuses := make([]Status, len(members))
	for i, m := range members {
		statuses[i] = s.status(m)
	}
	return statuses, err
}

// Refresh brings the local copy of a registry up to date.
func (s *Set) Refresh(ctx context.Context, name string) (Status, error) {
	members, err := s.members(name)
	if err != nil {
		return Status{}, err
	}
	err = s.refresh(ctx, members[0])
	return s.status(members[0]), err
}
