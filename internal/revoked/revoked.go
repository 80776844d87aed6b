// Package revoked remembers the releases that registries have revoked, so that a
// revocation holds without the network and after a registry has dropped it.
package revoked

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

const format = 1

// Record is one revocation, as it was first seen.
type Record struct {
	Registry string `json:"registry"`
	URL      string `json:"url"`
	Name     string `json:"name"` // of the entry
	Version  string `json:"version"`
	Commit   string `json:"commit"`
	Path     string `json:"path,omitempty"` // the distribution's folder; "" or "." for the top
	Reason   string `json:"reason"`
	// Carried says that a bundle told of it. Nothing shows that the commit is one of
	// the entry's, so it holds only for what is installed under the entry's name.
	Carried bool `json:"carried,omitempty"`
}

// String says what is revoked, and why.
func (r Record) String() string {
	return "version " + r.Version + " of " + r.Registry + "/" + r.Name + " is revoked: " + r.Reason
}

// Error makes a Record the cause of a refusal, for errors.As to find.
func (r Record) Error() string { return r.String() }

// StillHeld adds to a failure that it leaves a profile on a revoked release.
func StillHeld(err error, profile, reason string) error {
	held := problem.New("%w", err).Inherit(err).Detail(profile + " still holds a revoked release: " + reason)
	if errors.Is(err, problem.ErrConflict) {
		return held.Hint("--on-conflict=theirs completes the recall, and saves your versions in history")
	}
	return held
}

// Memory is every revocation that a home has seen.
type Memory []Record

// IsFrom reports whether the registry of this name and URL made r. Either
// identifies it, since it may be renamed or moved.
func (r Record) IsFrom(registry, url string) bool { return r.Registry == registry || r.URL == url }

// Binding returns the revocations that bind a profile which follows a registry, or
// none if that is "", and holds a commit. Another registry can keep a commit out,
// since this one may be its rewound copy, but cannot recall the one that is held.
func (m Memory) Binding(registry, url, held string) Memory {
	if registry == "" {
		return m
	}
	return slices.DeleteFunc(slices.Clone(m), func(r Record) bool { return r.Commit == held && !r.IsFrom(registry, url) })
}

// Find returns the revocation of the distribution in a folder of a commit, or nil.
// entry is its name in a registry, or "". That counts too, because an entry gives
// only the folder of its highest version.
func (m Memory) Find(commit, folder, entry string) *Record {
	for _, r := range m {
		if r.Commit == commit && (r.Name == entry || !r.Carried && path.Clean(r.Path) == path.Clean(folder)) {
			return &r
		}
	}
	return nil
}

type stored struct {
	Format  int    `json:"format"`
	Revoked Memory `json:"revoked"`
}

// File returns the path of the memory under a Hermes root.
func File(root string) string { return hermes.Home{Root: root}.DistroPath("revoked.json") }

// Load reads the memory. Without it nothing can be known to be safe, so an error
// wraps [problem.ErrRefused].
func Load(root string) (Memory, error) {
	name := File(root)
	data, err := blob.ReadPath(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, problem.Refused("cannot read the list of revoked releases: %w", err)
	}
	var s stored
	err = json.Unmarshal(text.Decode(data), &s)
	switch {
	case s.Format > format:
		return nil, problem.Refused("%s has format %d, and this hermes-distro knows only format %d", name, s.Format, format).Hint("upgrade hermes-distro")
	case err == nil && (s.Format < 1 || s.Revoked == nil || slices.ContainsFunc(s.Revoked, Record.incomplete)):
		err = errors.New("a field is missing or wrong")
	}
	if err != nil {
		return nil, problem.Refused("the list of revoked releases, %s, is damaged: %w", name, err).
			Hint("restore it; or delete it and run: hermes-distro outdated, which relearns what the registries still list")
	}
	return s.Revoked, nil
}

func (r Record) incomplete() bool {
	id, err := blob.ParseID(r.Commit)
	return err != nil || id.String() != r.Commit || r.Name == "" || r.Reason == ""
}

// Remember adds to the memory, and writes only if something is new. Several
// processes may do so at once.
func Remember(ctx context.Context, root string, seen []Record) error {
	if len(seen) == 0 {
		return nil
	}
	if _, grown, err := merged(root, seen); err != nil || !grown {
		return err
	}
	unlock, err := txn.Lock(ctx, File(root)+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	all, _, err := merged(root, seen)
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(stored{format, all}, "", "  ")
	if err != nil {
		return err
	}
	return txn.WriteFile(File(root), append(data, '\n'), 0o644)
}

func merged(root string, seen []Record) (all Memory, grown bool, err error) {
	all, err = Load(root)
	for _, r := range seen {
		known := func(k Record) bool {
			return k.Commit == r.Commit && path.Clean(k.Path) == path.Clean(r.Path) && k.Name == r.Name &&
				k.Registry == r.Registry && k.URL == r.URL && (!k.Carried || r.Carried)
		}
		if !slices.ContainsFunc(all, known) {
			all, grown = append(all, r), true
		}
	}
	return all, grown, err
}
