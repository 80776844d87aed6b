package deps

import (
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

const requiresKey = "hermes_requires"

// namedLists are the lists of a manifest whose entries go by their names.
var namedLists = []string{"env_requires", "command_requires"}

// heritable returns the entries of a manifest that pass from a base, by keys such as
// "env_requires/API_KEY". They are in one spelling, however they were written.
func heritable(m *manifest.Manifest) (*keyed.Map, error) {
	entries := &keyed.Map{}
	if m == nil {
		return entries, nil
	}
	root, err := yamldoc.ParseMap(m.Marshal())
	if err != nil {
		return nil, err
	}
	for _, key := range []string{requiresKey, "next_steps"} {
		if v, ok := root.Get(key); ok {
			entries.Set(key, v)
		}
	}
	for _, list := range namedLists {
		for _, item := range keyed.As[[]any](root, list) {
			entries.Set(list+"/"+nameOf(item), item)
		}
	}
	for _, table := range []string{"parameters", "renamed/env", "renamed/config"} {
		for name, v := range keyed.As[*keyed.Map](root, strings.Split(table, "/")...).All() {
			entries.Set(table+"/"+name, v)
		}
	}
	return entries, nil
}

// nameOf returns the name of an entry of a named list, which may be the name alone.
func nameOf(item any) string {
	if fields, ok := item.(*keyed.Map); ok {
		item = fields.At("name")
	}
	return strings.TrimSpace(keyed.Text(item))
}

// digest stands for an entry in the lock, so that merging needs no earlier manifest.
// It is "" for an absent one.
func digest(v any) string {
	if v == nil {
		return ""
	}
	return blob.Sum(keyed.JSON(v)).String()[:12]
}

// inherit merges the entries of a base's manifest, nil if the base is removed, into
// ours. An entry that the author wrote, edited or deleted stays so. It returns what
// the lock is to record.
func (c *change) inherit(base *manifest.Manifest) (record []string, err error) {
	mine, err := heritable(c.manifest)
	if err != nil {
		return nil, err
	}
	theirs, err := heritable(base)
	if err != nil {
		return nil, err
	}
	before, keys := map[string]string{}, slices.Clone(theirs.Keys())
	for _, line := range c.pins[baseKey].Inherited {
		sum, key, _ := strings.Cut(line, " ")
		before[key] = sum
		if theirs.At(key) == nil {
			keys = append(keys, key)
		}
	}
	// Without its lock, an entry that equals the base's is taken to have come from there.
	unrecorded := c.wanted[baseKey].Source != "" && c.pins[baseKey].Source == ""
	for _, key := range keys {
		was, have, now := before[key], digest(mine.At(key)), digest(theirs.At(key))
		own := was == "" && have != "" && (!unrecorded || have != now)
		switch {
		case now == was || now == have:
		case key == requiresKey && now == "": // the author's files may need it as much
		case have == was || key == requiresKey && asksMore(base, c.manifest):
			own = false
			c.setInherited(key, theirs.At(key))
		case have != "":
			c.notes = append(c.notes, key+" differs in the base; yours stays")
		}
		if now != "" && !own {
			record = append(record, now+" "+key)
		}
	}
	return record, nil
}

// asksMore reports whether both manifests name a least version of Hermes, and base a higher one.
func asksMore(base, ours *manifest.Manifest) bool {
	least, ok := strings.CutPrefix(ours.HermesRequires, ">=")
	accepted, err := base.Accepts(least)
	return ok && err == nil && !accepted && strings.HasPrefix(base.HermesRequires, ">=")
}

// setInherited sets an entry of our manifest or, for nil, deletes it.
func (c *change) setInherited(key string, v any) {
	at := keyed.Path(strings.SplitN(key, "/", 2))
	if at[0] == "renamed" {
		at = strings.SplitN(key, "/", 3)
	}
	if v == nil {
		c.notes = append(c.notes, key+" came from the base, and is removed")
	} else {
		c.notes = append(c.notes, key+" is taken from the base")
	}
	if slices.Contains(namedLists, at[0]) {
		c.editor.setItem(at[:1], func(item any) bool { return nameOf(item) == at[1] }, v)
	} else {
		c.editor.set(at, v)
	}
}
