package yamldoc

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// patchFlow makes a change in a collection that stands in brackets. Members on
// one line are joined by ", "; members with a line each get a line each.
func (e *editor) patchFlow(c *change) {
	spans := e.spans(c.node)
	lastKept := -1
	for i, s := range c.kept {
		if s != nil {
			lastKept = i
		}
	}
	var pending []string // new members not yet written
	for i, m := range c.members {
		pending = append(pending, e.flowMembers(c, i)...)
		s, at := c.kept[i], spans[i]
		if s == nil {
			e.dropAnchors(m.first(), m.value)
			e.removeFlow(c, spans, i, lastKept)
			continue
		}
		for _, text := range pending {
			if e.hasOwnLine(at) {
				e.insertLines(c.path, e.above(at.start, 0), spaces(e.column(at.start))+text+",\n")
			} else {
				e.replace(c.path, at.start, at.start, text+", ")
			}
		}
		pending = nil
		if !s.asIs && !e.patchInside(s.path, m.value, s.want) {
			e.replaceFlowValue(c, s, m, at)
		}
	}
	pending = append(pending, e.flowMembers(c, len(c.members))...)
	if len(pending) > 0 {
		e.appendFlow(c, spans, lastKept, pending)
	}
}

// flowMembers writes the new members that come before member i.
func (e *editor) flowMembers(c *change, i int) []string {
	var texts []string
	for _, s := range c.added[i] {
		text := e.enc.inline(s.want, true)
		if c.node.Kind == yaml.MappingNode {
			text = e.enc.key(s.path[len(s.path)-1], true) + ": " + text
		}
		texts = append(texts, text)
	}
	return texts
}

// afterComma returns where a member ends, with the comma that may follow it.
func (e *editor) afterComma(at span) int {
	if i := e.over(at.end, " \t"); e.is(i, ",") {
		return i + 1
	}
	return at.end
}

func (e *editor) hasOwnLine(at span) bool {
	return e.startsLine(at.start) && e.endsLine(e.afterComma(at))
}

func (e *editor) removeFlow(c *change, spans []span, i, lastKept int) {
	switch at := spans[i]; {
	case e.hasOwnLine(at):
		e.replace(c.path, e.lineStart(at.start), e.nextLine(at.end), "")
	case i > lastKept && i > 0 && !e.startsLine(at.start):
		e.replace(c.path, spans[i-1].end, at.end, "") // with the comma before it
	case e.endsLine(e.afterComma(at)):
		e.replace(c.path, at.start, e.afterComma(at), "")
	default:
		e.replace(c.path, at.start, e.over(e.afterComma(at), " \t"), "")
	}
}

func (e *editor) appendFlow(c *change, spans []span, lastKept int, texts []string) {
	at := spans[max(lastKept, 0)]
	hasComma := e.afterComma(at) > at.end
	switch {
	case e.hasOwnLine(at):
		if lastKept >= 0 && !hasComma {
			e.replace(c.path, at.end, at.end, ",")
		}
		lines := strings.Join(texts, ",\n")
		if last := spans[len(spans)-1]; e.afterComma(last) > last.end {
			lines += ","
		}
		e.insertLines(c.path, e.nextLine(at.end), reindent(lines+"\n", 0, e.column(at.start)))
	case lastKept >= 0:
		e.replace(c.path, at.end, at.end, ", "+strings.Join(texts, ", "))
	default:
		e.replace(c.path, at.start, at.start, strings.Join(texts, ", "))
	}
}

func (e *editor) replaceFlowValue(c *change, s *slot, m member, at span) {
	e.dropAnchors(m.value)
	text := e.inlineLike(m.value, s.want, true)
	if m.key != nil && isBlank(m.value) { // `{a}` has not even a colon
		e.replace(c.path, e.end(m.key), at.end, ": "+text)
		return
	}
	e.replace(c.path, e.start(m.value), at.end, text)
}
