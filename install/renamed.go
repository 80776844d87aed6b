package install

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// followRenames has the user's values move to their new keys, ahead of any other edit.
func (p *Plan) followRenames(renamed map[string]string) {
	renames := p.profile.pendingRenames(renamed)
	if len(renames) == 0 {
		return
	}
	edits := map[string]reconcile.Edit{}
	maps.Copy(edits, p.compare.Edits)
	move := moveSettings(renames, p.compare.Base[hermes.ConfigFile], p.profile.blobs(p.profile.state))
	edits[hermes.ConfigFile] = move.Then(edits[hermes.ConfigFile])
	p.compare.Edits = edits
}

// pendingRenames returns those of a release's renamed keys that the profile has
// not been through, each with its last name.
func (p *Profile) pendingRenames(renamed map[string]string) map[string]string {
	pending := maps.Clone(renamed)
	if p.Manifest != nil && p.state != nil && !p.state.Unsettled && !p.state.Adopted {
		maps.DeleteFunc(pending, func(from, to string) bool { return p.Manifest.Renamed.Config[from] == to })
	}
	last := map[string]string{}
	for from, to := range pending {
		for range len(pending) { // a circle has no end
			if next, again := pending[to]; again {
				to = next
			}
		}
		if _, circle := pending[to]; !circle {
			last[from] = to
		}
	}
	return last
}

// moveSettings returns the edit that moves the user's own values to their new
// keys. A value as it was shipped is the author's to move.
func moveSettings(renames map[string]string, shipped blob.File, blobs blob.Source) reconcile.Edit {
	return func(local []byte) ([]byte, []string, error) {
		doc, err := yamldoc.Parse(local)
		if err != nil {
			return local, nil, nil //nolint:nilerr // the merge reports it, and waits
		}
		base, err := readConfig(blobs, shipped)
		if err != nil {
			return nil, nil, err
		}
		mine := doc.Root()
		var edits []keyed.Edit
		var notes []string
		for _, name := range slices.Sorted(maps.Keys(renames)) {
			from, to := strings.Split(name, "."), strings.Split(renames[name], ".")
			value, has := mine.Get(from...)
			switch {
			case !has || keyed.Equal(value, base.At(from...)):
			case !isFree(mine, base, to, from):
				notes = append(notes, fmt.Sprintf("%s is now %s, which you have set too; both stay", name, renames[name]))
			case !keyed.Equal(secrets.Mask(from, value), value) && keyed.Equal(secrets.Mask(to, value), value):
				notes = append(notes, fmt.Sprintf("%s is now %s, which is no place for a secret; your value is not moved", name, renames[name]))
			default:
				move := []keyed.Edit{vacate(mine, base, from), {Path: to, Value: value}}
				mine.Apply(move...)
				edits = append(edits, move...)
				notes = append(notes, fmt.Sprintf("your value of %s moves to %s", name, renames[name]))
			}
		}
		data, err := doc.Edit(nil, edits...)
		return data, notes, err
	}
}

// isFree reports whether a value can move to a key without displacing another of the user's.
func isFree(mine, base *keyed.Map, to, from keyed.Path) bool {
	for i := 1; i <= len(to); i++ {
		v := mine.At(to[:i]...)
		if slices.Equal(to[:i], from) {
			return true
		}
		if _, isMap := v.(*keyed.Map); v != nil && (!isMap || i == len(to)) {
			return keyed.Equal(v, base.At(to[:i]...))
		}
	}
	return true
}

// vacate returns the edit that leaves a key as if the user had never set it.
func vacate(mine, base *keyed.Map, path keyed.Path) keyed.Edit {
	if value, shipped := base.Get(path...); shipped {
		return keyed.Edit{Path: path, Value: value}
	}
	for len(path) > 1 {
		parent := path[:len(path)-1]
		if keyed.As[*keyed.Map](mine, parent...).Len() > 1 || base.At(parent...) != nil {
			break
		}
		path = parent
	}
	return keyed.Edit{Path: path, Delete: true}
}
