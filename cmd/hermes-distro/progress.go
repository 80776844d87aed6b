package main

import (
	"context"
	"log/slog"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/hermesdistro/hermes-distro/internal/progress"
)

// newProgress returns the progress line for stderr, or nil if that is no terminal.
func newProgress(stderr *os.File, environ []string) *progress.Line {
	if !isTerminal(stderr) || lookup(environ, "TERM") == "dumb" {
		return nil
	}
	return progress.New(stderr, func() int {
		if columns, _, err := term.GetSize(int(stderr.Fd())); err == nil && columns > 0 {
			return columns
		}
		return 80
	})
}

// busy says what the command is doing, until it next prints anything.
func (a *app) busy(doing string) {
	if a.debug {
		a.log.Debug(escape(doing))
	} else {
		a.progress.Say(escape(doing))
	}
}

// erasing is a stream that takes the progress line away before it is written to.
type erasing struct {
	file *os.File
	line *progress.Line
}

func (e erasing) Write(p []byte) (int, error) {
	e.line.Clear()
	return e.file.Write(p)
}

// libraryLog shows what the library logs at Info as progress, and passes on the rest.
type libraryLog struct {
	slog.Handler
	app *app
}

func (h libraryLog) Enabled(ctx context.Context, level slog.Level) bool {
	return level == slog.LevelInfo || h.Handler.Enabled(ctx, level)
}

func (h libraryLog) Handle(ctx context.Context, r slog.Record) error {
	if r.Level != slog.LevelInfo {
		return h.Handler.Handle(ctx, r)
	}
	words := []string{r.Message}
	for attr := range r.Attrs {
		words = append(words, attr.Value.String())
	}
	h.app.busy(strings.Join(words, " "))
	return nil
}
