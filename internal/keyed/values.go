package keyed

import (
	"fmt"
	"slices"
	"strings"
)

// At returns the value at path, or nil.
func (m *Map) At(path ...string) any {
	v, _ := m.Get(path...)
	return v
}

// Text returns the value at path as the function Text does.
func (m *Map) Text(path ...string) string { return Text(m.At(path...)) }

// Switch reads an on/off value, also when it is quoted.
func (m *Map) Switch(key string, fallback bool) bool {
	switch strings.ToLower(strings.TrimSpace(m.Text(key))) {
	case "true", "1", "yes", "on":
		return true
	case "false", "0", "no", "off":
		return false
	}
	return fallback
}

// Text returns a scalar as text; null, a list or a mapping gives "".
func Text(v any) string {
	switch v.(type) {
	case nil, []any, *Map:
		return ""
	}
	return fmt.Sprint(v)
}

// IsBlank reports whether v is null or empty.
func IsBlank(v any) bool {
	switch v := v.(type) {
	case []any:
		return len(v) == 0
	case *Map:
		return v.Len() == 0
	}
	return v == nil || v == ""
}

// Contains reports whether a list has an item that is [Equal] to v.
func Contains(list []any, v any) bool {
	return slices.ContainsFunc(list, func(item any) bool { return Equal(item, v) })
}

// List lets one value stand for a list of one.
func List(v any) []any {
	if list, ok := v.([]any); ok || v == nil {
		return list
	}
	return []any{v}
}

// Names returns the distinct, trimmed names that v holds.
func Names(v any) []any {
	names := []any{}
	seen := map[string]bool{"": true}
	for _, item := range List(v) {
		if name := strings.TrimSpace(Text(item)); !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

// Patterns select paths.
type Patterns []Path

// Glob parses dotted paths that are separated by white space. A * stands for
// any text within one key, and a leading ** for any depth.
func Glob(patterns string) (list Patterns) {
	for pattern := range strings.FieldsSeq(patterns) {
		list = append(list, strings.Split(pattern, "."))
	}
	return list
}

// Match reports whether any of the patterns selects path.
func (p Patterns) Match(path Path) bool {
	return slices.ContainsFunc(p, func(pattern Path) bool {
		tail := path
		if pattern[0] == "**" {
			pattern = pattern[1:]
			tail = tail[max(0, len(tail)-len(pattern)):]
		}
		return slices.EqualFunc(pattern, tail, MatchName)
	})
}

// MatchName compares a name with a pattern in which one * stands for any text.
func MatchName(pattern, name string) bool {
	prefix, suffix, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == name
	}
	rest, ok := strings.CutPrefix(name, prefix)
	return ok && strings.HasSuffix(rest, suffix)
}
