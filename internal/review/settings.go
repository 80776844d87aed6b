package review

import (
	"cmp"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/setting"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// The rules of kind Config that no table gives.
const (
	notReviewed    = "not-reviewed"
	ControlsHermes = "controls-hermes"
	setsVariable   = "sets-variable"
	sendsElsewhere = "sends-elsewhere"
	runsCommands   = "runs-commands"
	Unparsed       = "unparsed"
)

// value is a key's value on one side of a change, where it may not be set.
type value struct {
	v   any
	set bool
}

func valueAt(m *keyed.Map, path ...string) value {
	v, set := m.Get(path...)
	return value{v, set}
}

func (v value) mapping() *keyed.Map {
	m, _ := v.v.(*keyed.Map)
	return m
}

// edit is a key that was set, changed or removed.
type edit struct {
	path     keyed.Path
	old, new value // not masked
}

// verdict is what an edit lets Hermes do. The zero verdict means nothing.
type verdict struct{ level, rule, effect string }

// judge compares structured values by a table of settings.
type judge struct {
	table         *setting.Table
	before, after *keyed.Map // config.yaml, which gives some values their meaning
	first         bool       // nothing is installed yet, so a default changes nothing
}

// edits returns the keys at and below path that differ, in the order of the new
// file and then of the old. It goes as deep as the table tells keys apart.
func (j judge) edits(path keyed.Path, old, now value) (edits []edit) {
	if old.set == now.set && keyed.Equal(old.v, now.v) {
		return nil
	}
	isSection := j.table.IsSection(path)
	level := j.table.Lookup(path).Level
	opens := isSection || level == "" || level == setting.Harmless
	// rest is what a side has besides keys. An empty section is as good as none.
	rest := func(v value) value {
		m, isMap := v.v.(*keyed.Map)
		if opens && m.Len() > 0 || isSection && (isMap || v.v == nil) {
			return value{}
		}
		return v
	}
	if rest(old).set || rest(now).set {
		edits = append(edits, edit{path, rest(old), rest(now)})
	}
	if !opens {
		return edits
	}
	for _, key := range keysOf(now.mapping(), old.mapping()) {
		edits = append(edits, j.edits(path.Child(key), valueAt(old.mapping(), key), valueAt(now.mapping(), key))...)
	}
	return edits
}

// keysOf returns the keys of a, and then those that only b has.
func keysOf(a, b *keyed.Map) []string {
	keys := slices.Clone(a.Keys())
	for _, key := range b.Keys() {
		if _, shared := a.Get(key); !shared {
			keys = append(keys, key)
		}
	}
	return keys
}

func (j judge) verdict(e edit) verdict {
	entry := j.table.Lookup(e.path)
	if entry.Allows(e.old.v, j.before) && entry.Allows(e.new.v, j.after) {
		return verdict{}
	}
	stock := valueAt(j.table.Defaults(), e.path...)
	switch {
	case j.first && j.table.IsDefault(e.path, e.new.v):
		return verdict{}
	case isEmptyByDefault(e.old, stock) && isEmptyByDefault(e.new, stock):
		return verdict{}
	case (hermes.ConfigRules{}).Set(e.path) && sameItems(e.old.v, e.new.v):
		return verdict{}
	case entry.Level == setting.Harmless:
		return j.ofUnusualValue(entry, e)
	case entry.Level == "":
		return verdict{Review, notReviewed, NotReviewed}
	}
	c := setting.Change{Path: e.path, Old: orDefault(e.old, stock), New: orDefault(e.new, stock), Removed: !e.new.set, Config: j.after}
	if entry.Narrows(c) {
		return verdict{Narrows, entry.Rule, "only restricts"}
	}
	return verdict{entry.Level, entry.Rule, entry.Effect}
}

// ofUnusualValue judges a key that would be harmless with another value.
func (j judge) ofUnusualValue(entry setting.Entry, e edit) verdict {
	parent := j.table.Covering(e.path)
	switch {
	case setting.Expands(e.new.v):
		return verdict{High, sendsElsewhere, "fills in a variable, which may hold a key"}
	case entry.IsModel():
		return verdict{High, sendsElsewhere, "names a model in a way that can change the provider"}
	}
	return verdict{cmp.Or(parent.Level, Review), cmp.Or(parent.Rule, notReviewed), cmp.Or(parent.Effect, NotReviewed)}
}

// isEmptyByDefault reports whether v leaves a key whose default is empty as it is.
// One empty value cannot stand for another: "" may mean all where [] means none.
func isEmptyByDefault(v, stock value) bool {
	return stock.set && keyed.IsBlank(stock.v) && (v.v == nil || keyed.Equal(v.v, stock.v))
}

func orDefault(v, stock value) any {
	if v.set {
		return v.v
	}
	return stock.v
}

// sameItems reports whether two lists of names differ only in order.
func sameItems(a, b any) bool {
	sorted := func(v any) (items []string) {
		list, _ := v.([]any)
		for _, item := range list {
			items = append(items, string(keyed.JSON(item)))
		}
		slices.Sort(items)
		return items
	}
	return sorted(a) != nil && slices.Equal(sorted(a), sorted(b))
}
