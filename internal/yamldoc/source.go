package yamldoc

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/text"
)

// source finds nodes in the text that they were parsed from. The parser gives
// only where each starts, as a line and a column in characters. All offsets here
// are in bytes and within the text; in exotic syntax one may be off, which the
// check of an edit's result catches.
type source struct {
	text  string
	chars []int // the offset of each character, then the text's length
	lines []int // the index in chars of each line's start
}

func newSource(d *Doc) *source {
	s := &source{text: string(text.Decode(d.data)), lines: []int{0}}
	for i, r := range s.text {
		s.chars = append(s.chars, i)
		if strings.ContainsRune("\n\r\u0085\u2028\u2029", r) && !strings.HasPrefix(s.text[i:], "\r\n") {
			s.lines = append(s.lines, len(s.chars))
		}
	}
	s.chars = append(s.chars, len(s.text))
	return s
}

// start returns where n begins, with its anchor and tag.
func (s *source) start(n *yaml.Node) int {
	if n.Line > len(s.lines) {
		return len(s.text)
	}
	return s.chars[min(s.lines[n.Line-1]+n.Column-1, len(s.chars)-1)]
}

// afterProperties returns where n's anchor and tag end, or its start if it has none.
func (s *source) afterProperties(n *yaml.Node) int {
	i := s.start(n)
	for _, has := range []bool{n.Anchor != "", n.Style&yaml.TaggedStyle != 0} {
		if has {
			i = s.until(s.skip(i, ""), " \t\r\n,]}")
		}
	}
	return i
}

// content returns where n begins, after its anchor and tag.
func (s *source) content(n *yaml.Node) int { return s.skip(s.afterProperties(n), "") }

// end returns the offset just past n.
func (s *source) end(n *yaml.Node) int {
	switch {
	case n.Kind == yaml.AliasNode:
		return s.after(s.start(n), 1+len(n.Value))
	case isBlock(n):
		return s.end(n.Content[len(n.Content)-1])
	case n.Kind != yaml.ScalarNode:
		if len(n.Content) == 0 {
			return s.after(s.skip(s.after(s.content(n), 1), ""), 1)
		}
		last := s.end(n.Content[len(n.Content)-1])
		if !s.isBracketed(n) {
			return last
		}
		return s.after(s.skip(last, ",:"), 1)
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return s.afterQuoted(s.content(n))
	case isBlockScalar(n):
		i := s.lineEnd(s.afterWords(s.lineEnd(s.content(n)), n.Value))
		// Blank lines that the value keeps are part of it.
		for range strings.Count(n.Value[len(strings.TrimRight(n.Value, " \t\n")):], "\n") - 1 {
			i = s.lineEnd(s.nextLine(i))
		}
		return i
	case n.Value == "":
		return s.afterProperties(n)
	}
	return s.afterWords(s.content(n), n.Value)
}

func isBlock(n *yaml.Node) bool { return len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 }

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// isBracketed tells a flow collection from the bare pair in `[a: 1]`.
func (s *source) isBracketed(n *yaml.Node) bool {
	return n.Style&yaml.FlowStyle != 0 && s.is(s.content(n), "[{")
}

// afterWords skips the text of an unquoted scalar, which differs from its value
// in white space alone.
func (s *source) afterWords(i int, value string) int {
	const white = " \t\r\n\u0085\u2028\u2029"
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(white, r) }) {
		i = s.after(s.over(i, white), len(word))
	}
	return i
}

func (s *source) afterQuoted(open int) int {
	single := s.is(open, "'")
	for i := open + 1; i < len(s.text); i++ {
		switch {
		case single && strings.HasPrefix(s.text[i:], "''"), !single && s.is(i, `\`):
			i++
		case s.text[i] == s.text[open]:
			return i + 1
		}
	}
	return len(s.text)
}

// span is where a member stands: from its key or dash to the end of its value.
// In a block, mark is just past the colon or dash.
type span struct{ start, mark, end int }

// spans locates the members of n.
func (s *source) spans(n *yaml.Node) []span {
	var all []span
	prev := s.afterProperties(n)
	for _, m := range members(n) {
		p := span{start: s.start(m.first()), end: s.end(m.value)}
		if m.key != nil {
			prev = s.end(m.key)
		}
		if isBlock(n) {
			p.mark = s.after(s.skip(prev, ""), 1)
			if m.key == nil {
				p.start = max(p.mark-1, 0)
			}
		}
		all, prev = append(all, p), p.end
	}
	return all
}

// is reports whether the byte at i is one of set.
func (s *source) is(i int, set string) bool {
	return i < len(s.text) && strings.IndexByte(set, s.text[i]) >= 0
}

func (s *source) after(i, n int) int { return min(i+n, len(s.text)) }

// until returns the first offset from i that holds one of set, or the text's end.
func (s *source) until(i int, set string) int {
	if n := strings.IndexAny(s.text[i:], set); n >= 0 {
		return i + n
	}
	return len(s.text)
}

// over returns the first offset from i that holds none of set.
func (s *source) over(i int, set string) int {
	return len(s.text) - len(strings.TrimLeft(s.text[i:], set))
}

// skip passes white space, comments and the bytes in also.
func (s *source) skip(i int, also string) int {
	for {
		i = s.over(i, " \t\r\n"+also)
		if !s.is(i, "#") {
			return i
		}
		i = s.lineEnd(i)
	}
}

func (s *source) lineStart(i int) int { return strings.LastIndexAny(s.text[:i], "\r\n") + 1 }
func (s *source) lineEnd(i int) int   { return s.until(i, "\r\n") }

func (s *source) nextLine(i int) int {
	i = s.lineEnd(i)
	if strings.HasPrefix(s.text[i:], "\r\n") {
		return i + 2
	}
	return s.after(i, 1)
}

func (s *source) column(i int) int { return utf8.RuneCountInString(s.text[s.lineStart(i):i]) }

// startsLine reports whether only indentation stands before i on its line.
func (s *source) startsLine(i int) bool {
	before := strings.TrimRight(s.text[:i], " \t")
	return before == "" || s.is(len(before)-1, "\r\n")
}

// endsLine reports whether at most a comment stands from i to the line's end.
func (s *source) endsLine(i int) bool {
	i = s.over(i, " \t")
	return i == len(s.text) || s.is(i, "#\r\n")
}

// comment returns the comment that follows i, with the space before it.
func (s *source) comment(i int) string {
	if !s.is(s.over(i, " \t"), "#") {
		return ""
	}
	return s.text[i:s.lineEnd(i)]
}

// above returns where the comment lines start that stand right above the member
// at i, at its indentation and after floor.
func (s *source) above(i, floor int) int {
	top, prefix := s.lineStart(i), spaces(s.column(i))+"#"
	for top > floor {
		prev := s.lineStart(len(strings.TrimSuffix(s.text[:top-1], "\r")))
		if prev < floor || !strings.HasPrefix(s.text[prev:], prefix) {
			break
		}
		top = prev
	}
	return top
}

// below returns the start of the line after the member that ends at i, and after
// the comments that are indented as part of it.
func (s *source) below(i, indent int) int {
	for i = s.nextLine(i); ; {
		next := s.over(i, " \t\r\n")
		if !s.is(next, "#") || s.column(next) <= indent {
			return i
		}
		i = s.nextLine(next)
	}
}

// eol returns the ending of the first line.
func (s *source) eol() string {
	if end := s.lineEnd(0); end < len(s.text) {
		return s.text[end:s.nextLine(0)]
	}
	return "\n"
}
