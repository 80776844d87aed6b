package yamldoc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// patch replaces the text from start to end.
type patch struct {
	start, end int
	text       string     // its lines end in "\n"
	path       keyed.Path // the entry to rewrite if this goes wrong
	ownLine    bool       // text must start a line
	pullUp     bool       // whatever follows moves up to start
	line       int        // where it is in the result, once applied
}

func (e *editor) replace(path keyed.Path, start, end int, text string) {
	e.patches = append(e.patches, patch{start: start, end: end, text: text, path: path})
}

func (e *editor) insertLines(path keyed.Path, at int, lines string) {
	e.patches = append(e.patches, patch{start: at, end: at, text: lines, path: path, ownLine: true})
}

// apply returns the patched text. Insertions at one place keep their order.
func (e *editor) apply() string {
	slices.SortStableFunc(e.patches, func(a, b patch) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	done, line, pullUp, eol := 0, 1, false, e.eol()
	write := func(s string) {
		if pullUp {
			s = strings.TrimLeft(s, " \t\r\n")
			pullUp = s == ""
		}
		line += strings.Count(s, eol[len(eol)-1:])
		out.WriteString(s)
	}
	for i := range e.patches {
		p := &e.patches[i]
		write(e.text[done:max(done, p.start)])
		if s := out.String(); p.ownLine && s != "" && !strings.ContainsAny(s[len(s)-1:], "\r\n") {
			write(eol)
		}
		p.line = line
		write(strings.ReplaceAll(p.text, "\n", eol))
		done, pullUp = max(done, p.end), pullUp || p.pullUp
	}
	write(e.text[done:])
	return out.String()
}

// blame returns the path of the patch that is nearest above a line of the result.
func (e *editor) blame(line int) keyed.Path {
	var path keyed.Path
	for i, p := range e.patches {
		if i == 0 || p.line <= line {
			path = p.path
		}
	}
	return path
}
