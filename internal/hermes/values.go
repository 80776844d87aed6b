package hermes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// scalarText returns a value as text; null, a list or a mapping gives "".
func scalarText(v any) string {
	switch v.(type) {
	case nil, []any, *keyed.Map:
		return ""
	}
	return fmt.Sprint(v)
}

// valueAt returns the value at path, or nil.
func valueAt(m *keyed.Map, path ...string) any {
	v, _ := m.Get(path...)
	return v
}

func textAt(m *keyed.Map, path ...string) string { return scalarText(valueAt(m, path...)) }

// isBlank reports whether v is null or empty.
func isBlank(v any) bool {
	switch v := v.(type) {
	case []any:
		return len(v) == 0
	case *keyed.Map:
		return v.Len() == 0
	}
	return v == nil || v == ""
}

// switchAt reads an on/off value, also when it is quoted.
func switchAt(m *keyed.Map, key string, fallback bool) bool {
	switch strings.ToLower(strings.TrimSpace(textAt(m, key))) {
	case "true", "1", "yes", "on":
		return true
	case "false", "0", "no", "off":
		return false
	}
	return fallback
}

// asList lets one value stand for a list of one.
func asList(v any) []any {
	if list, ok := v.([]any); ok || v == nil {
		return list
	}
	return []any{v}
}

// nameList returns the distinct, trimmed names that v holds.
func nameList(v any) []any {
	names := []any{}
	seen := map[string]bool{"": true}
	for _, item := range asList(v) {
		if name := strings.TrimSpace(scalarText(item)); !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

// keyPatterns are dotted config paths. A * stands for any text within one key,
// and a leading ** for any depth.
type keyPatterns [][]string

func keys(patterns string) (list keyPatterns) {
	for pattern := range strings.FieldsSeq(patterns) {
		list = append(list, strings.Split(pattern, "."))
	}
	return list
}

func (k keyPatterns) match(path keyed.Path) bool {
	return slices.ContainsFunc(k, func(pattern []string) bool {
		tail := []string(path)
		if pattern[0] == "**" {
			pattern = pattern[1:]
			tail = tail[max(0, len(tail)-len(pattern)):]
		}
		return slices.EqualFunc(pattern, tail, matchName)
	})
}

// inFile gives a parser's error the name of its file.
func inFile(path string, err error) error {
	line, message := keyed.Explain(err)
	return problem.At(path, line, "%s", message)
}
