package install

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// objectsDir is the folder of a state's objects.
var objectsDir = path.Dir(txn.ObjectName(blob.ID{}))

// keySearch finds what the secret scan would block in a profile's state. Waivers
// do not count: to hide a false alarm costs nothing.
type keySearch struct {
	profile *Profile
	scanner *secrets.Scanner
}

// move is a file that holds a key and where it belongs, by their names in the state.
type move struct{ from, to string }

func (p *Profile) newKeySearch() (*keySearch, error) {
	scanner, err := secrets.New(secrets.Options{Profiles: []string{p.Dir}, KeysOnly: true})
	return &keySearch{p, scanner}, err
}

// holdsKey judges content by the rules for the path. What cannot be read may hold one.
func (s *keySearch) holdsKey(ctx context.Context, path string, content io.Reader) bool {
	found, err := s.scanner.File(ctx, path, content)
	return err != nil || slices.ContainsFunc(found, func(f problem.Finding) bool { return f.Blocks })
}

// inFile is holdsKey for a file of the state.
func (s *keySearch) inFile(ctx context.Context, name, path string) bool {
	f, err := os.Open(s.profile.path(stateDir + "/" + name))
	if err != nil {
		return true
	}
	defer f.Close()
	return s.holdsKey(ctx, path, f)
}

func (s *keySearch) inOverrides(ctx context.Context, r *receipt) bool {
	return r != nil && r.Overrides.Config != nil && s.holdsKey(ctx, hermes.ConfigFile, bytes.NewReader(keyed.JSON(r.Overrides.Config)))
}

// objects returns all the objects that hold keys, and the moves of those that
// are not in privateDir yet. It reads none that an earlier search has passed.
func (s *keySearch) objects(ctx context.Context, entries []*entry) (hidden map[blob.ID]bool, moves []move, err error) {
	p := s.profile
	hidden = map[blob.ID]bool{}
	for _, name := range p.stateFiles(private(objectsDir)) {
		if id, err := blob.ParseID(path.Base(name)); err == nil {
			hidden[id] = true
		}
	}
	names := p.stateFiles(objectsDir)
	ids, found := make([]blob.ID, len(names)), make([]bool, len(names))
	for i, name := range names {
		if id, err := blob.ParseID(path.Base(name)); err == nil {
			ids[i] = id
		}
	}
	paths, passed := s.describe(entries, ids)
	err = parallel.Each(ctx, parallel.CPUs(), len(names), func(i int) error {
		if id := ids[i]; !id.IsZero() {
			found[i] = hidden[id] || !passed[id] && s.inFile(ctx, names[i], cmp.Or(paths[id], hermes.ConfigFile))
		}
		return nil
	})
	for i, name := range names {
		if found[i] {
			hidden[ids[i]] = true
			moves = append(moves, move{name, private(name)})
		}
	}
	return hidden, moves, cmp.Or(err, ctx.Err())
}

// describe returns the path that each object of the new changes had, and the
// objects that need no scan. An object without a path is judged as a config,
// for which the rules are the strictest.
func (s *keySearch) describe(entries []*entry, saved []blob.ID) (paths map[blob.ID]string, passed map[blob.ID]bool) {
	paths, passed = map[blob.ID]string{}, map[blob.ID]bool{}
	done := s.profile.scannedUpTo()
	var receipts []*receipt
	for _, e := range entries {
		if e.Number <= done {
			for _, id := range e.needs() {
				passed[id] = true
			}
			continue
		}
		for _, f := range e.Files {
			paths[f.Before.ID], paths[f.After.ID] = f.Path, f.Path
		}
		for _, r := range []*receipt{e.Before, e.After} {
			if r != nil {
				passed[r.Bases] = true
				receipts = append(receipts, r)
			}
		}
	}
	// Bases list a whole release, and so are read only while a path is wanted.
	lacksPath := func(id blob.ID) bool { return !passed[id] && paths[id] == "" }
	for _, r := range slices.Backward(receipts) {
		if !slices.ContainsFunc(saved, lacksPath) {
			break
		}
		bases, _ := s.profile.bases(r) // without them, the objects have no path
		for name, f := range bases {
			paths[f.ID] = cmp.Or(paths[f.ID], name)
		}
	}
	return paths, passed
}

// rescued returns the moves of the rescued files that hold keys. They stay
// under their folder, which doctor reports.
func (s *keySearch) rescued(ctx context.Context) (moves []move, err error) {
	for _, name := range s.profile.stateFiles(txn.RescuedDir) {
		if !s.inFile(ctx, name, hermes.ConfigFile) {
			continue
		}
		f, err := blob.DescribePath(s.profile.path(stateDir + "/" + name))
		if err != nil {
			return nil, err
		}
		moves = append(moves, move{name, txn.RescuedDir + "/" + private(f.ID.String())})
	}
	return moves, ctx.Err()
}
