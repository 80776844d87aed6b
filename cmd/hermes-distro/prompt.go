package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/term"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// confirm asks a question that -y answers. Anything but yes is errNotConfirmed.
func (a *app) confirm(ctx context.Context, question string) error {
	return a.confirmViewing(ctx, question, nil)
}

// confirmViewing is confirm, where "v" calls view, unless that is nil, and asks again.
func (a *app) confirmViewing(ctx context.Context, question string, view func()) error {
	choices := " [y/N]"
	if view != nil {
		choices = " [y/N, or v to view the whole change]"
	}
	for !a.yes {
		answer, err := a.ask(ctx, question+choices)
		switch {
		case errors.Is(err, io.EOF):
			return problem.New("%w: there was no answer, so nothing was changed", errNotConfirmed).Hint("pass -y to go ahead without asking")
		case err != nil || answer == "y" || answer == "yes":
			return err
		case view != nil && (answer == "v" || answer == "view"):
			view()
		default:
			return problem.New("%w; nothing was changed", errNotConfirmed)
		}
	}
	return nil
}

// ask reads one line, trimmed and in lower case. With no answer it gives io.EOF.
func (a *app) ask(ctx context.Context, question string) (string, error) {
	answer, err := a.askText(ctx, question)
	return strings.ToLower(answer), err
}

// askText is ask, keeping the letter case.
func (a *app) askText(ctx context.Context, question string) (string, error) {
	a.errOut.print("%s ", bold(question))
	line, err := interruptible(ctx, func() (string, error) { return a.answers.ReadString('\n') })
	if err != nil || !isTerminal(a.stdin) {
		a.errOut.line("")
	}
	if line == "" && ctx.Err() == nil {
		return "", io.EOF // however stdin failed
	}
	return strings.TrimSpace(line), ctx.Err()
}

// askHidden reads a line from the terminal without showing it.
func (a *app) askHidden(ctx context.Context, question string) (string, error) {
	fd := int(a.stdin.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, state) }() // Ctrl-C would leave the echo off
	a.errOut.print("%s ", bold(question))
	defer a.errOut.line("")
	return interruptible(ctx, func() (string, error) {
		line, err := term.ReadPassword(fd)
		return string(line), err
	})
}

// interruptible waits for a read that cannot be cancelled, or for ctx to end.
func interruptible(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
