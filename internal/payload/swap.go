package payload

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// swap is an answer, and the author's text that it replaces.
type swap struct{ old, answer string }

type swaps []swap

var frontmatter = lazy.Regexp(`(?s)\A(---[ \t\r]*\n)(.*?\n)---[ \t\r]*(?:\n|\z)`)

// in makes the swaps in one pass, so that no answer is searched for another's
// text. Where two texts start at one place, the longer counts.
func (s swaps) in(text string) string {
	var pairs []string
	for _, one := range slices.SortedStableFunc(slices.Values(s), func(a, b swap) int { return cmp.Compare(len(b.old), len(a.old)) }) {
		pairs = append(pairs, one.old, one.answer)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// changed returns the swaps with each answer passed through change.
func (s swaps) changed(change func(answer string) string) swaps {
	out := slices.Clone(s)
	for i := range out {
		out[i].answer = change(out[i].answer)
	}
	return out
}

// inFile makes the swaps in a prose file, with its own line endings.
func (s swaps) inFile(name string, data []byte) []byte {
	head, body := "", string(data)
	if m := frontmatter().FindStringSubmatch(body); m != nil && strings.EqualFold(path.Ext(name), ".md") {
		head, body = m[1]+s.inYAML(m[2]), body[len(m[1])+len(m[2]):]
	}
	ending := "\n"
	if strings.Contains(string(data), "\r\n") {
		ending = "\r\n"
	}
	return []byte(head + s.changed(strings.NewReplacer("\r\n", ending, "\n", ending).Replace).in(body))
}

// inYAML makes the swaps in the values of frontmatter, which stay text. Each
// place first gets a plain word, since "[COMPANY]" would be read as a list.
func (s swaps) inYAML(source string) string {
	var toWord, toAnswer, toOld swaps
	for i, one := range s {
		word := fmt.Sprintf("x%.12sx%dx", blob.Sum([]byte(source)), i)
		toWord, toAnswer, toOld = append(toWord, swap{one.old, word}), append(toAnswer, swap{word, one.answer}), append(toOld, swap{word, one.old})
	}
	marked := toWord.in(source)
	if marked == source {
		return source
	}
	if doc, err := yamldoc.Parse([]byte(marked)); err == nil {
		var edits []keyed.Edit
		keyed.Walk(doc.Root(), func(at keyed.Path, v any) bool {
			if value, ok := v.(string); ok && toAnswer.in(value) != value {
				edits = append(edits, keyed.Edit{Path: slices.Clone(at), Value: toAnswer.in(value)})
			}
			return true
		})
		if edited, err := doc.Edit(nil, edits...); err == nil {
			return toOld.in(string(edited)) // in keys and comments
		}
	}
	// Hermes reads what is not YAML line by line, so an answer must not start one.
	return s.changed(text.OneLine).in(source)
}
