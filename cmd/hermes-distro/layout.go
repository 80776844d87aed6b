package main

import (
	"strings"

	"github.com/charmbracelet/lipgloss"
	"golang.org/x/term"

	"github.com/hermesdistro/hermes-distro/internal/text"
)

// lineWidth is the most columns that wrapped text takes.
const lineWidth = 100

func (p *printer) width() int {
	if columns, _, err := term.GetSize(int(p.file.Fd())); err == nil && columns >= 20 {
		return min(columns, lineWidth)
	}
	return lineWidth
}

// clip gives prose on one line, of at most about n characters.
func clip(prose string, n int) string {
	prose = text.OneLine(prose)
	if head := text.Head(prose, n); head != prose {
		return head + "…"
	}
	return prose
}

// list prints names after a label, on as few lines as hold them.
func (p *printer) list(label styled, names []string) {
	width, line := p.width(), "  "+p.text(label)
	for i, name := range names {
		name = escape(name)
		if i < len(names)-1 {
			name += ","
		}
		if lipgloss.Width(line+" "+name) > width {
			p.write(line + "\n")
			line = "     "
		}
		line += " " + name
	}
	p.write(line + "\n")
}

// quote prints an author's text behind a bar: at most that many lines, or all with
// -v. It wraps them itself, as a line that the terminal wrapped would have no bar,
// and could pass for one of this program's.
func (a *app) quote(p *printer, prose string, most int) {
	var lines []string
	wrap := lipgloss.NewStyle().Width(p.width() - len("  | "))
	for line := range strings.Lines(strings.TrimSpace(prose)) {
		lines = append(lines, strings.Split(wrap.Render(escape(strings.TrimRight(line, " \t\r\n"))), "\n")...)
	}
	for i, line := range lines {
		if i == most && len(lines) > most+1 && !a.verbose {
			p.line("  %s", dim("and "+count(len(lines)-most, "more line")+" (-v shows them)"))
			return
		}
		p.write(strings.TrimRight("  "+p.text(dim("|"))+" "+line, " ") + "\n")
	}
}
