package main

// Output rules: results go to stdout; progress, warnings, errors and prompts to
// stderr. Diagnostics are in lower case, without a full stop. Every string that
// is printed may come from a release, so all of them pass through escape.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/log"
	"github.com/muesli/termenv"
	"golang.org/x/term"

	"github.com/hermesdistro/hermes-distro/internal/progress"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// printer writes text for people to one stream.
type printer struct {
	w        io.Writer
	file     *os.File // beneath w, for a program that takes the terminal over
	terminal bool
	colour   bool
	err      error // the first write that failed
}

func newPrinter(f *os.File, line *progress.Line, environ []string) *printer {
	p := &printer{w: erasing{f, line}, file: f, terminal: isTerminal(f)}
	p.colour = p.terminal && lookup(environ, "NO_COLOR") == "" && lookup(environ, "TERM") != "dumb"
	if p.colour {
		_, err := termenv.EnableVirtualTerminalProcessing(termenv.NewOutput(f)) // for Windows consoles
		p.colour = err == nil
	}
	return p
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func lookup(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// styled is an argument to a printer that stands out on a terminal.
type styled struct{ code, text string }

func bold(text string) styled   { return styled{"1", text} }
func dim(text string) styled    { return styled{"2", text} }
func red(text string) styled    { return styled{"31", text} }
func green(text string) styled  { return styled{"32", text} }
func yellow(text string) styled { return styled{"33", text} }
func cyan(text string) styled   { return styled{"36", text} }

// text returns an argument as it is printed.
func (p *printer) text(arg any) string {
	s, ok := arg.(styled)
	switch {
	case !ok:
		return escape(fmt.Sprint(arg))
	case p.colour:
		return "\x1b[" + s.code + "m" + escape(s.text) + "\x1b[0m"
	}
	return escape(s.text)
}

// print formats like fmt.Printf, but takes every argument as text, for %s.
func (p *printer) print(layout string, args ...any) {
	texts := make([]any, len(args))
	for i, arg := range args {
		texts[i] = p.text(arg)
	}
	p.write(fmt.Sprintf(layout, texts...))
}

func (p *printer) write(text string) {
	_, err := io.WriteString(p.w, text)
	p.err = cmp.Or(p.err, err)
}

func (p *printer) line(layout string, args ...any) { p.print(layout+"\n", args...) }

// paragraph prints text of several lines, each after indent.
func (p *printer) paragraph(indent, text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		p.line("%s", strings.TrimRightFunc(indent+line, unicode.IsSpace))
	}
}

// row is one line of a table. Its cells are printer arguments.
type row []any

func heading(names ...string) row {
	r := make(row, len(names))
	for i, name := range names {
		r[i] = bold(name)
	}
	return r
}

// table prints rows in aligned columns, each after indent.
func (p *printer) table(indent string, rows []row) {
	var widths []int
	for _, r := range rows {
		for i, cell := range r {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], lipgloss.Width(p.text(cell)))
		}
	}
	for _, r := range rows {
		var line strings.Builder
		for i, cell := range r {
			text := p.text(cell)
			line.WriteString(text + strings.Repeat(" ", widths[i]-lipgloss.Width(text)+2))
		}
		p.write(strings.TrimRight(indent+line.String(), " ") + "\n")
	}
}

// escape spells out what a terminal would obey rather than show: control
// characters, line breaks, the marks that reorder text, and hidden characters.
func escape(s string) string {
	return spellControls(s, '\t', func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

// spellControls replaces each control or hidden character, other than keep, by its spelling.
func spellControls(s string, keep rune, spell func(rune) string) string {
	hidden := maps.Collect(text.Hidden(s))
	var out strings.Builder
	for i, r := range s {
		if hidden[i] != 0 || r != keep && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			out.WriteString(spell(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func spellInJSON(r rune) string {
	if high, low := utf16.EncodeRune(r); high != unicode.ReplacementChar {
		return fmt.Sprintf(`\u%04x\u%04x`, high, low)
	}
	return fmt.Sprintf(`\u%04x`, r)
}

// count gives "1 file" or "2 files".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// newLogger returns the writer of diagnostics. Remarks show on a terminal only.
func newLogger(p *printer) *log.Logger {
	// Given the file itself, the logger would ask the terminal for its colours,
	// and stall on one that does not answer.
	logger := log.New(p.w)
	logger.SetColorProfile(termenv.Ascii)
	if p.colour {
		logger.SetColorProfile(termenv.ANSI)
	}
	if !p.terminal {
		logger.SetLevel(log.WarnLevel)
	}
	label := func(text, colour string) lipgloss.Style {
		return lipgloss.NewStyle().SetString(text).Foreground(lipgloss.Color(colour))
	}
	styles := log.DefaultStyles()
	styles.Levels = map[log.Level]lipgloss.Style{
		log.DebugLevel: label("debug:", "8"),
		log.WarnLevel:  label("warning:", "3"),
		log.ErrorLevel: label("error:", "1"),
	}
	logger.SetStyles(styles)
	return logger
}

func (a *app) warn(warnings ...string) { a.warnAfter("", warnings) }

// warnAfter starts each warning with prefix, which names its profile.
func (a *app) warnAfter(prefix string, warnings []string) {
	for _, warning := range warnings {
		a.log.Warn(escape(prefix + warning))
	}
}

// emit writes the command's one JSON object: the fields of its result, if it has
// one, and a failure as "error", unless that is among them.
func (a *app) emit(result any, failed *failure) error {
	var parts []any
	if result != nil {
		parts = append(parts, result)
	}
	if o, ok := result.(*outcome); failed != nil && (!ok || o.Error == nil) {
		parts = append(parts, map[string]*failure{"error": failed})
	}
	var objects, doc bytes.Buffer
	enc := json.NewEncoder(&objects)
	enc.SetEscapeHTML(false)
	for _, part := range parts {
		if err := enc.Encode(part); err != nil {
			return err
		}
	}
	// Each object has a line of its own, so this joins them into one.
	if err := json.Indent(&doc, bytes.Replace(objects.Bytes(), []byte("}\n{"), []byte(","), 1), "", "  "); err != nil {
		return err
	}
	// The encoder spells out only the control characters below the space.
	a.out.write(spellControls(doc.String(), '\n', spellInJSON))
	return a.out.err
}

// show gives a command's result: as JSON if that was asked for, else by text.
func (a *app) show(v any, text func()) error {
	if a.json {
		a.result = v
		return nil
	}
	text()
	return a.out.err
}

// screen is where plans go: stdout, unless JSON has that.
func (a *app) screen() *printer {
	if a.json {
		return a.errOut
	}
	return a.out
}
