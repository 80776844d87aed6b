// Package progress keeps one transient line on a terminal, which says what a
// slow command is doing and for how long.
package progress

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/lipgloss"
)

const (
	patience = 500 * time.Millisecond // quicker work shows nothing
	interval = 100 * time.Millisecond
	margin   = len("^C") // which the terminal may echo after the line
)

// Line is the transient line. It is safe for concurrent use, and a nil Line
// shows nothing.
type Line struct {
	w       io.Writer
	columns func() int

	mu     sync.Mutex
	doing  string
	since  time.Time
	timer  *time.Timer // nil while nothing is going on
	shown  string
	pauses []*pause
}

// New returns a line on the terminal w, whose width columns gives.
func New(w io.Writer, columns func() int) *Line { return &Line{w: w, columns: columns} }

// Say names the current step, in text that is safe to print. The time runs on
// from the first step since the last Clear.
func (l *Line) Say(doing string) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.doing = doing
	if l.timer == nil {
		l.since, l.timer = time.Now(), time.AfterFunc(patience, l.tick)
	}
}

// Clear erases the line, which stays away until the next Say.
func (l *Line) Clear() {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
	l.show("")
}

func (l *Line) tick() {
	l.mu.Lock()
	defer l.mu.Unlock()
	elapsed := time.Since(l.since)
	if l.timer == nil || elapsed < patience { // it was cleared as the timer fired
		return
	}
	l.timer.Reset(interval)
	l.pauses = slices.DeleteFunc(l.pauses, (*pause).isOver)
	if len(l.pauses) > 0 {
		return
	}
	spinner := `|/-\`[elapsed/interval%4]
	text := fmt.Sprintf("%c %s %s", spinner, elapsed.Truncate(time.Second), l.doing)
	// A line that wraps could not be erased.
	l.show(lipgloss.NewStyle().MaxWidth(max(l.columns()-margin-1, 1)).Render(text))
}

// show replaces the line. It needs no escape sequence, so any terminal will do.
func (l *Line) show(text string) {
	if l.shown == text {
		return
	}
	blank := strings.Repeat(" ", lipgloss.Width(l.shown)+margin)
	l.shown = text
	_, _ = io.WriteString(l.w, "\r"+blank+"\r"+text) // no command fails for want of it
}

// pause is a time in which another program may prompt on the terminal.
type pause struct{ over func() bool }

func (n *pause) isOver() bool { return n.over != nil && n.over() }

type lineKey struct{}

// Sharing returns a context whose programs share their terminal with l.
func Sharing(ctx context.Context, l *Line) context.Context {
	return context.WithValue(ctx, lineKey{}, l)
}

// Pause keeps the context's line, if there is one, off the terminal for a program
// that may prompt there. It comes back once end is called, or once over, which
// may be nil, reports that the program is past its questions.
func Pause(ctx context.Context, over func() bool) (end func()) {
	l, _ := ctx.Value(lineKey{}).(*Line)
	if l == nil {
		return func() {}
	}
	started := &pause{over}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pauses = append(l.pauses, started)
	l.show("")
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.pauses = slices.DeleteFunc(l.pauses, func(n *pause) bool { return n == started })
	}
}
