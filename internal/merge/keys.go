package merge

import (
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// Rules says what the keys of a kind of file mean.
type Rules interface {
	// Whole reports whether a mapping that both sides changed is one value. The
	// root is asked about too, and any of the mappings may be nil.
	Whole(path keyed.Path, base, mine, theirs *keyed.Map) bool
	// Set reports whether a list is a set of names.
	Set(path keyed.Path) bool
	// Local reports whether a key always stays as mine has it.
	Local(path keyed.Path) bool
}

// Keys merges the changes that mine and theirs made to base. The edits turn mine
// into the result. Where both changed a value, mine stays and its path is in kept.
//
// A mapping that one side removed and the other changed stays as mine has it,
// since part of it may be of no use. Only a table, a mapping of mappings, is then
// still merged entry by entry.
func Keys(base, mine, theirs *keyed.Map, rules Rules) (edits []keyed.Edit, kept []keyed.Path) {
	k := keyMerge{rules: rules}
	changedByBoth := !keyed.Equal(base, mine) && !keyed.Equal(base, theirs)
	k.frozen = changedByBoth && rules.Whole(nil, base, mine, theirs)
	k.mapping(nil, base, mine, theirs)
	return k.edits, k.kept
}

type keyMerge struct {
	rules  Rules
	frozen bool // the root is one value, so no change of theirs is taken
	edits  []keyed.Edit
	kept   []keyed.Path
}

// absent stands for the value of a key that is not there.
type absent struct{}

func get(m *keyed.Map, key string) any {
	if v, ok := m.Get(key); ok {
		return v
	}
	return absent{}
}

func (k *keyMerge) mapping(path keyed.Path, base, mine, theirs *keyed.Map) {
	for key, t := range theirs.All() {
		k.value(path.Child(key), get(base, key), get(mine, key), t)
	}
	for key, b := range base.All() {
		if get(theirs, key) == (absent{}) {
			k.value(path.Child(key), b, get(mine, key), absent{})
		}
	}
}

func (k *keyMerge) value(path keyed.Path, base, mine, theirs any) {
	if keyed.Equal(base, theirs) || keyed.Equal(mine, theirs) || k.rules.Local(path) {
		return
	}
	b, _ := base.(*keyed.Map)
	m, _ := mine.(*keyed.Map)
	t, _ := theirs.(*keyed.Map)
	switch unedited := keyed.Equal(base, mine); {
	case k.frozen:
		k.kept = append(k.kept, path)
	case unedited && (m != nil && t != nil || k.holdsLocal(path, m)):
		k.mapping(path, b, m, t)
	case unedited && theirs == absent{}:
		k.edits = append(k.edits, keyed.Edit{Path: path, Delete: true})
	case unedited:
		k.edits = append(k.edits, keyed.Edit{Path: path, Value: k.withoutLocal(path, theirs)})
	case (m != nil && t != nil || isTable(base) && isTable(mine) && isTable(theirs)) && !k.rules.Whole(path, b, m, t):
		k.mapping(path, b, m, t)
	case isList(mine) && isList(theirs) && k.rules.Set(path):
		b, _ := base.([]any)
		set := mergeSet(b, mine.([]any), theirs.([]any))
		if !keyed.Equal(set, mine) {
			k.edits = append(k.edits, keyed.Edit{Path: path, Value: set})
		}
	default:
		k.kept = append(k.kept, path)
	}
}

func (k *keyMerge) holdsLocal(path keyed.Path, m *keyed.Map) bool {
	return m != nil && !keyed.Equal(m, k.withoutLocal(path, m))
}

// withoutLocal returns a copy of v without the local keys in its mappings.
func (k *keyMerge) withoutLocal(path keyed.Path, v any) any {
	m, ok := v.(*keyed.Map)
	if !ok {
		return keyed.Clone(v)
	}
	out := &keyed.Map{}
	for key, child := range m.All() {
		if p := path.Child(key); !k.rules.Local(p) {
			out.Set(key, k.withoutLocal(p, child))
		}
	}
	return out
}

// isTable reports whether v holds nothing but mappings, or nothing at all.
func isTable(v any) bool {
	m, ok := v.(*keyed.Map)
	if !ok {
		return v == nil || v == absent{}
	}
	return !slices.ContainsFunc(m.Keys(), func(key string) bool { return keyed.As[*keyed.Map](m, key) == nil })
}

func isList(v any) bool {
	_, ok := v.([]any)
	return ok
}

// mergeSet returns mine without what theirs removed, then what theirs added.
func mergeSet(base, mine, theirs []any) []any {
	id := func(v any) string { return string(keyed.JSON(v)) }
	index := func(list []any) map[string]bool {
		has := map[string]bool{}
		for _, v := range list {
			has[id(v)] = true
		}
		return has
	}
	inBase, inMine, inTheirs := index(base), index(mine), index(theirs)
	out := []any{}
	for _, v := range mine {
		if inTheirs[id(v)] || !inBase[id(v)] {
			out = append(out, v)
		}
	}
	for _, v := range theirs {
		if !inBase[id(v)] && !inMine[id(v)] {
			out, inMine[id(v)] = append(out, v), true
		}
	}
	return out
}
