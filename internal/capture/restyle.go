package capture

import (
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// children yields a mapping's values by key, and a list's by index.
func children(v any) iter.Seq2[string, any] {
	if m, ok := v.(*keyed.Map); ok {
		return m.All()
	}
	return func(yield func(string, any) bool) {
		list, _ := v.([]any)
		for i, item := range list {
			if !yield(strconv.Itoa(i), item) {
				return
			}
		}
	}
}

// restyle writes v as JSON, and keeps the text of old wherever that has the same
// value, so that a diff shows only what changed.
func restyle(old []byte, v any) []byte {
	plain := text.Decode(old)
	src := strings.ReplaceAll(string(plain), "\r\n", "\n")
	value := strings.TrimSpace(src)
	return endingsLike(plain, []byte(strings.Replace(src, value, restyleValue(value, v, "\n"), 1)))
}

// item is one member of a JSON object or array, as it is written.
type item struct {
	name  string
	space string // before it, after any comma
	label string // its name and colon, in an object
	text  string
	value any
}

// restyleValue is restyle for one value. space is the white space before it,
// whose last line gives its indentation.
func restyleValue(old string, v any, space string) string {
	was, err := keyed.ParseJSON([]byte(old))
	if err == nil && keyed.Equal(was, v) {
		return old
	}
	_, isObject := v.(*keyed.Map)
	_, isArray := v.([]any)
	items, tail := splitItems(old)
	if sameKind := isObject && strings.HasPrefix(old, "{") || isArray && strings.HasPrefix(old, "["); len(items) == 0 || !sameKind {
		return freshJSON(v, space)
	}
	spaces := []string{items[0].space, items[len(items)-1].space}
	if len(items) == 1 && spaces[1] == "" {
		spaces[1] = " "
	}
	var parts []string
	for name, child := range children(v) {
		i := slices.IndexFunc(items, func(it item) bool {
			return isObject && it.name == name || isArray && sameItem(it.value, child)
		})
		lead := spaces[min(len(parts), 1)]
		switch {
		case i >= 0:
			parts = append(parts, lead+items[i].label+restyleValue(items[i].text, child, lead))
			items = slices.Delete(items, i, i+1)
		case isObject:
			parts = append(parts, lead+freshJSON(name, "")+": "+freshJSON(child, lead))
		default:
			parts = append(parts, lead+freshJSON(child, lead))
		}
	}
	if len(parts) == 0 {
		return freshJSON(v, space)
	}
	return old[:1] + strings.Join(parts, ",") + tail
}

// sameItem reports whether two members of a list are one thing, perhaps edited.
func sameItem(a, b any) bool {
	x, _ := a.(*keyed.Map)
	y, _ := b.(*keyed.Map)
	for _, key := range []string{"id", "name", "prompt", "schedule"} {
		if id := x.At(key); id != nil {
			return keyed.Equal(id, y.At(key))
		}
	}
	return keyed.Equal(a, b)
}

// splitItems returns the members of an object or array, and what follows the last.
func splitItems(src string) (items []item, tail string) {
	decoder := json.NewDecoder(strings.NewReader(src))
	open, _ := decoder.Token()
	if _, ok := open.(json.Delim); !ok {
		return nil, ""
	}
	end := 1
	for decoder.More() {
		var (
			it  item
			raw json.RawMessage
		)
		if open == json.Delim('{') {
			name, _ := decoder.Token() // a fault shows again in Decode
			it.name, _ = name.(string)
		}
		if decoder.Decode(&raw) != nil {
			return nil, ""
		}
		next := int(decoder.InputOffset())
		before := src[end : next-len(raw)]
		if len(items) > 0 {
			_, before, _ = strings.Cut(before, ",")
		}
		it.label = strings.TrimLeft(before, " \t\n")
		it.space, it.text = before[:len(before)-len(it.label)], string(raw)
		it.value, _ = keyed.ParseJSON(raw)
		items, end = append(items, it), next
	}
	return items, src[end:]
}

// freshJSON indents v to follow space, or puts it on one line if space does not break.
func freshJSON(v any, space string) string {
	lines := strings.Split(strings.TrimSpace(string(keyed.JSON(v))), "\n")
	if i := strings.LastIndexByte(space, '\n'); i >= 0 {
		return strings.Join(lines, space[i:])
	}
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(strings.TrimSpace(line))
		if strings.HasSuffix(line, ",") {
			out.WriteString(" ")
		}
	}
	return out.String()
}
