package yamldoc

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// Encode writes m in block style, quoted so that YAML 1.1 and 1.2 both read the
// same values back.
func Encode(m *keyed.Map) []byte {
	return []byte((&encoder{step: 2}).document(m))
}

// encoder writes values as lines that end in "\n".
type encoder struct {
	step       int             // indentation of one level
	flushLists bool            // a list's dashes stand right under its key
	bareKeys   map[string]bool // keys such as 404, which quotes would turn into strings
	noLiterals bool            // a text of several lines is quoted on one
	// original, if set, returns a whole entry or item as it was written, or "".
	original func(path keyed.Path, v any, item bool, indent int) string
}

// maxKey is the longest key that YAML reads without a "?" before it, less a margin.
const maxKey = 1000

func (e *encoder) document(m *keyed.Map) string {
	if m.Len() == 0 {
		return "{}\n"
	}
	return e.block(nil, m, 0)
}

// block writes the members of a mapping or list.
func (e *encoder) block(path keyed.Path, v any, indent int) string {
	var b strings.Builder
	switch v := v.(type) {
	case *keyed.Map:
		for k, child := range v.All() {
			b.WriteString(e.member(path.Child(k), child, false, indent))
		}
	case []any:
		for i, child := range v {
			b.WriteString(e.member(path.Child(strconv.Itoa(i)), child, true, indent))
		}
	}
	return b.String()
}

// member writes the list item or the mapping entry that path ends in.
func (e *encoder) member(path keyed.Path, v any, item bool, indent int) string {
	if e.original != nil {
		if lines := e.original(path, v, item, indent); lines != "" {
			return lines
		}
	}
	head, body := e.value(path, v, item, indent)
	if item {
		return spaces(indent) + "-" + joinValue(head, "", body, true)
	}
	key := e.key(path[len(path)-1], false)
	if len(key) > maxKey {
		key += "\n" + spaces(indent)
	}
	return spaces(indent) + key + ":" + joinValue(head, "", body, false)
}

// value writes what follows a colon or dash: head on that line, body below it.
func (e *encoder) value(path keyed.Path, v any, item bool, indent int) (head, body string) {
	step := e.step
	if item {
		step = len("- ")
	}
	switch v := v.(type) {
	case *keyed.Map:
		if v.Len() > 0 {
			return "", e.block(path, v, indent+step)
		}
	case []any:
		if e.flushLists && !item {
			step = 0
		}
		if len(v) > 0 {
			return "", e.block(path, v, indent+step)
		}
	case string:
		if !e.noLiterals && fitsLiteral(v) {
			if strings.HasSuffix(v, "\n") {
				return " |", reindent(v, 0, indent+step)
			}
			return " |-", reindent(v+"\n", 0, indent+step)
		}
	}
	return " " + e.inline(v, false), ""
}

// joinValue puts a value's parts and its line's comment together. If compact,
// the body may start on the first line, as it does after a dash.
func joinValue(head, comment, body string, compact bool) string {
	if compact && head == "" && comment == "" {
		return " " + strings.TrimLeft(body, " ")
	}
	return head + comment + "\n" + body
}

// inline writes v on one line; flow says that it will stand inside brackets.
func (e *encoder) inline(v any, flow bool) string {
	var parts []string
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return quote(v, flow)
	case float64:
		return formatFloat(v)
	case *keyed.Map:
		for k, child := range v.All() {
			parts = append(parts, e.key(k, true)+": "+e.inline(child, true))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, child := range v {
			parts = append(parts, e.inline(child, true))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return fmt.Sprint(v)
}

func (e *encoder) key(k string, flow bool) string {
	if !e.bareKeys[k] {
		k = quote(k, flow)
	}
	if len(k) > maxKey {
		return "? " + k
	}
	return k
}

var (
	// notPlain matches text that YAML's syntax would take apart.
	notPlain = lazy.Regexp("^[ ?:,\\[\\]{}#&*!|>'\"%@`]|^-( |$)|^(---|\\.\\.\\.)|: | #|[ :]$")
	// ambiguous matches what PyYAML or another reader takes for a date, number or boolean.
	ambiguous = lazy.Regexp(
		`^([yYnN]|\d{4}-\d\d?-\d\d?([Tt ].*)?|[-+]?(\d[\d_]*(:\d+)*\.?|\.)[\d_]*([eE][-+]?\d+)?|[-+]?0[oOxXbB][\da-fA-F_]+)$`)
)

// quote writes a string on one line, in quotes only if it needs them.
func quote(s string, flow bool) string {
	v, ok := resolve(s)
	if !ok || v != s || notPlain().MatchString(s) || ambiguous().MatchString(s) || !isGraphic(s) ||
		flow && strings.ContainsAny(s, ",[]{}:?") {
		return strconv.QuoteToGraphic(s) // each of Go's escapes is one of YAML's
	}
	return s
}

func isGraphic(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsGraphic(r) })
}

// fitsLiteral reports whether s has several lines and can follow a "|" that has
// no indentation or keep indicator.
func fitsLiteral(s string) bool {
	return strings.Contains(s, "\n") &&
		strings.TrimSpace(s) == strings.TrimSuffix(s, "\n") && s != "\n" &&
		!strings.ContainsFunc(s, func(r rune) bool {
			const zeroWidthJoiner = '\u200d'
			return !unicode.IsGraphic(r) && r != '\n' && r != '\t' && r != zeroWidthJoiner
		})
}

func formatFloat(f float64) string {
	switch {
	case math.IsNaN(f):
		return ".nan"
	case math.IsInf(f, 1):
		return ".inf"
	case math.IsInf(f, -1):
		return "-.inf"
	}
	// YAML 1.1 needs a point, also before an exponent.
	digits, exponent, scientific := strings.Cut(strconv.FormatFloat(f, 'g', -1, 64), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if scientific {
		return digits + "e" + exponent
	}
	return digits
}

func spaces(n int) string { return strings.Repeat(" ", n) }

// reindent moves lines that are indented by from spaces to an indentation of to.
func reindent(lines string, from, to int) string {
	var b strings.Builder
	for line := range strings.Lines(lines) {
		line = line[min(from, indentOf(line)):]
		if line != "\n" {
			b.WriteString(spaces(to))
		}
		b.WriteString(line)
	}
	return b.String()
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// styleOf returns an encoder that indents as the first nested mapping and the
// first list of a document do.
func styleOf(root *yaml.Node) encoder {
	enc := encoder{bareKeys: map[string]bool{}}
	addBareKeys(enc.bareKeys, root)
	sawList := false
	eachMember(root, func(m member) {
		if m.key == nil || !isBlock(m.value) || m.value.Line == m.key.Line {
			return
		}
		step := m.value.Column - m.key.Column
		if m.value.Kind == yaml.MappingNode {
			enc.step = cmp.Or(enc.step, max(step, 0))
		} else if !sawList {
			enc.flushLists, sawList = step == 0, true
		}
	})
	enc.step = cmp.Or(enc.step, 2)
	return enc
}

// addBareKeys notes the keys that are written without quotes and are no strings.
func addBareKeys(keys map[string]bool, root *yaml.Node) {
	eachMember(root, func(m member) {
		if m.key != nil && m.key.Style == 0 && m.name != "" {
			if v, ok := resolve(m.name); ok && v != m.name {
				keys[m.name] = true
			}
		}
	})
}

func eachMember(n *yaml.Node, visit func(member)) {
	for _, m := range members(n) {
		visit(m)
		eachMember(m.value, visit)
	}
}
