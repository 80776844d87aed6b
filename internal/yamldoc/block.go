package yamldoc

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// patchBlock makes a change in a collection that is laid out by indentation.
func (e *editor) patchBlock(c *change) {
	spans := e.spans(c.node)
	item := c.node.Kind == yaml.SequenceNode
	indent := e.column(spans[0].start)
	if !item {
		indent = e.column(e.content(c.node)) // a key may have a "?" before it
	}
	write := func(s *slot) string { return e.encoderAt(s.path).member(s.path, s.want, item, indent) }

	if c.kept[0] == nil { // new members take its place
		c.added[0], c.added[1] = nil, append(c.added[0], c.added[1]...)
	}
	for _, s := range c.added[0] {
		if first := spans[0].start; e.startsLine(first) {
			e.insertLines(s.path, e.above(first, 0), write(s))
		} else {
			e.replace(s.path, first, first, strings.TrimLeft(write(s), " ")+spaces(indent))
		}
	}
	for i, m := range c.members {
		switch s := c.kept[i]; {
		case s == nil:
			e.remove(c.path, m, spans[i])
		case !s.asIs && !e.patchInside(s.path, m.value, s.want):
			e.replaceValue(s, m, spans[i], indent)
		}
		for _, s := range c.added[i+1] {
			e.insertLines(s.path, e.below(spans[i].end, indent), write(s))
		}
	}
}

// remove cuts a member's lines out of the block at path.
func (e *editor) remove(path keyed.Path, m member, at span) {
	e.dropAnchors(m.first(), m.value)
	p := patch{start: at.start, end: e.nextLine(at.end), path: path, pullUp: true}
	if e.startsLine(at.start) { // and not a dash, as in `- a: 1`
		p.start, p.pullUp = e.lineStart(at.start), false
	}
	e.patches = append(e.patches, p)
}

// replaceValue writes a new value after a member's colon or dash. The anchor and
// the comment on that line stay.
func (e *editor) replaceValue(s *slot, m member, at span, indent int) {
	old, item := m.value, m.key == nil
	e.dropAnchors(old)
	from := at.mark
	onLine := func(i int) bool { return i < e.lineEnd(at.mark) }
	if old.Anchor != "" && old.Style&yaml.TaggedStyle == 0 && onLine(e.start(old)) {
		from, e.anchors[old] = e.afterProperties(old), s.want
	}
	head, body := e.encoderAt(s.path).value(s.path, s.want, item, indent)
	if body == "" {
		head = " " + e.inlineLike(old, s.want, false)
	}
	if gap := e.over(from, " \t"); head != "" && gap > from && !e.endsLine(from) {
		head = e.text[from:gap] + head[1:]
	}

	switch {
	case body == "" && at.end <= e.lineEnd(from) && at.end >= from && !isBlockScalar(old):
		e.replace(s.path, from, at.end, head)
	case isBlock(old) && old.Kind == kindOf(s.want) && isEmpty(s.want) && e.endsLine(from) && !e.isRewritten(s.path):
		e.replace(s.path, from, from, head)
		inner := members(old)
		for i, span := range e.spans(old) {
			e.remove(s.path, inner[i], span)
		}
	default:
		rest := from // where the line's comment may be
		if content := e.content(old); onLine(content) && isBlockScalar(old) {
			rest = e.until(content, " \t\r\n")
		} else if onLine(content) && !isBlock(old) {
			rest = at.end
		}
		e.replace(s.path, from, e.nextLine(at.end), joinValue(head, e.comment(rest), body, item && from == at.mark))
	}
}

// inlineLike writes v on one line, in the quotes that old has if they suit it.
func (e *editor) inlineLike(old *yaml.Node, v any, flow bool) string {
	if s, ok := v.(string); ok {
		switch {
		case old.Style&yaml.DoubleQuotedStyle != 0:
			return strconv.QuoteToGraphic(s)
		case old.Style&yaml.SingleQuotedStyle != 0 && isGraphic(s):
			return "'" + strings.ReplaceAll(s, "'", "''") + "'"
		}
	}
	return e.enc.inline(v, flow)
}
