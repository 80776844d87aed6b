package deps

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// editor collects edits of a YAML file, each as small as can be, so that the
// comments and the layout around it stay.
type editor struct {
	values *keyed.Map // with the edits so far
	edits  []keyed.Edit
}

// set puts a value at a path. For nil it deletes the path, and what that leaves empty.
func (e *editor) set(at keyed.Path, v any) {
	switch {
	case keyed.Equal(e.values.At(at...), v):
	case v == nil:
		e.remove(at)
	default:
		e.make(keyed.Edit{Path: at, Value: v})
	}
}

func (e *editor) remove(at keyed.Path) {
	for len(at) > 1 && keyed.As[*keyed.Map](e.values, at[:len(at)-1]...).Len() == 1 {
		at = at[:len(at)-1]
	}
	e.make(keyed.Edit{Path: at, Delete: true})
}

func (e *editor) make(edit keyed.Edit) {
	e.values.Apply(edit)
	e.edits = append(e.edits, edit)
}

// setItem is set for the item of a list that matches, or else for a new last one.
func (e *editor) setItem(at keyed.Path, matches func(any) bool, v any) {
	list := keyed.As[[]any](e.values, at...)
	i := slices.IndexFunc(list, matches)
	switch {
	case i < 0 && v == nil:
	case len(list) == 0:
		e.set(at, []any{v})
	case len(list) == 1 && v == nil:
		e.set(at, nil)
	case i < 0:
		e.make(keyed.Edit{Path: at.Child(strconv.Itoa(len(list))), Value: v})
	default:
		e.make(keyed.Edit{Path: at.Child(strconv.Itoa(i)), Value: v, Delete: v == nil})
	}
}

// placeOf returns where the manifest has a key, in whatever letter case, or is to have it.
func (e *editor) placeOf(key string) keyed.Path {
	spelt := func(in *keyed.Map, key string) string {
		if i := slices.IndexFunc(in.Keys(), func(k string) bool { return strings.EqualFold(k, key) }); i >= 0 {
			return in.Keys()[i]
		}
		return key
	}
	if key == baseKey {
		return keyed.Path{spelt(e.values, "extends")}
	}
	top := spelt(e.values, "dependencies")
	return keyed.Path{top, spelt(keyed.As[*keyed.Map](e.values, top), key)}
}

// setDependency turns the entry that was into now.
func (e *editor) setDependency(key string, was, now manifest.Dependency) {
	at := e.placeOf(key)
	if now.Source != was.Source {
		e.set(at.Child("source"), now.Source)
	}
	switch now.Ref {
	case was.Ref:
	case "":
		e.set(at.Child("ref"), nil)
	default:
		e.set(at.Child("ref"), now.Ref)
	}
	skills := at.Child("skills")
	if one, ok := e.values.At(skills...).(string); ok && !slices.Equal(was.Skills, now.Skills) {
		e.set(skills, []any{one})
	}
	for _, name := range slices.Concat(now.Skills, was.Skills) {
		named := func(item any) bool { return nameOf(item) == name }
		if !slices.Contains(was.Skills, name) {
			e.setItem(skills, named, name)
		} else if !slices.Contains(now.Skills, name) {
			e.setItem(skills, named, nil)
		}
	}
}

// own makes a distribution_owned list cover the paths that arrive, and takes off it
// the entries for which gone is true.
func (e *editor) own(listed, arriving []string, gone func(entry string) bool) {
	if len(listed) == 0 {
		return
	}
	at := keyed.Path{"distribution_owned"}
	all := slices.Clone(listed)
	for _, name := range arriving {
		covers := func(entry string) bool {
			return entry == "." || blob.Within(strings.ToLower(name), strings.ToLower(entry))
		}
		if !slices.ContainsFunc(all, covers) {
			all = append(all, name)
			e.setItem(at, func(any) bool { return false }, name)
		}
	}
	for _, entry := range listed {
		// Without a list, everything would be installed.
		if gone(entry) && len(keyed.As[[]any](e.values, at...)) > 1 {
			e.setItem(at, func(item any) bool { return path.Clean(strings.Trim(nameOf(item), "/")) == entry }, nil)
		}
	}
}
