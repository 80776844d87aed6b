package keyed

import (
	"slices"
	"strconv"
	"strings"
)

// Path leads to a value through mapping keys and decimal list indexes.
type Path []string

// String joins the path with dots, for messages.
func (p Path) String() string { return strings.Join(p, ".") }

// Child returns a longer path that shares no memory with p.
func (p Path) Child(key string) Path { return append(slices.Clip(p), key) }

// In reports whether p is one of paths.
func (p Path) In(paths []Path) bool {
	return slices.ContainsFunc(paths, func(other Path) bool { return slices.Equal(p, other) })
}

// Within reports whether a dotted key is outer, or lies under it.
func Within(key, outer string) bool { return strings.HasPrefix(key+".", outer+".") }

// Leaves lists the paths of the values that are not mappings, in order. A list is one value.
func Leaves(m *Map) (paths []Path) {
	Walk(m, func(path Path, v any) bool {
		_, isMap := v.(*Map)
		if !isMap {
			paths = append(paths, path)
		}
		return isMap
	})
	return paths
}

// Edit sets or deletes the value at a path.
type Edit struct {
	Path   Path
	Value  any
	Delete bool
}

// Apply makes the edits in order, with copies of their values. Setting creates
// missing parents, in place of any other value that is in the way, and the
// index just past a list's end appends. Deleting what is absent does nothing,
// and neither does an empty path.
func (m *Map) Apply(edits ...Edit) {
	for _, e := range edits {
		if len(e.Path) > 0 {
			e.apply(m, e.Path)
		}
	}
}

// apply returns v with the edit made at path below it.
func (e Edit) apply(v any, path Path) any {
	if len(path) == 0 {
		return Clone(e.Value)
	}
	key, rest := path[0], path[1:]
	if list, ok := v.([]any); ok {
		if i, ok := Index(key); ok {
			return e.applyItem(list, i, rest)
		}
	}
	m, _ := v.(*Map)
	old, present := m.Get(key)
	switch {
	case e.Delete && !present:
		return v
	case e.Delete && len(rest) == 0:
		m.Delete(key)
		return m
	case m == nil:
		m = &Map{}
	}
	m.Set(key, e.apply(old, rest))
	return m
}

func (e Edit) applyItem(list []any, i int, rest Path) []any {
	switch {
	case i >= len(list) && e.Delete:
		return list
	case i >= len(list):
		return append(list, e.apply(nil, rest))
	case e.Delete && len(rest) == 0:
		return slices.Delete(list, i, i+1)
	}
	list[i] = e.apply(list[i], rest)
	return list
}

// Index reads a path element as a list index.
func Index(key string) (int, bool) {
	i, err := strconv.Atoi(key)
	return i, err == nil && i >= 0
}

// Overlay returns a copy of under with over laid on it. Mappings merge key by
// key; any other value of over wins.
func Overlay(under, over *Map) *Map {
	out := under.Clone()
	for k, v := range over.All() {
		if m, ok := v.(*Map); ok {
			out.Set(k, Overlay(As[*Map](out, k), m))
		} else {
			out.Set(k, Clone(v))
		}
	}
	return out
}

// Walk calls visit on v and, where that returns true, on the values inside it,
// in order. The path of v itself is empty.
func Walk(v any, visit func(Path, any) bool) { walk(nil, v, visit) }

func walk(path Path, v any, visit func(Path, any) bool) {
	if !visit(path, v) {
		return
	}
	switch v := v.(type) {
	case *Map:
		for key, child := range v.All() {
			walk(path.Child(key), child, visit)
		}
	case []any:
		for i, child := range v {
			walk(path.Child(strconv.Itoa(i)), child, visit)
		}
	}
}
