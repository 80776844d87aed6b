package main

import (
	"errors"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

var (
	errNotConfirmed = errors.New("not confirmed")
	errInterrupted  = errors.New("interrupted")
)

// exitCodes are part of the interface: they may be added to, never changed.
// Any other error is 1.
var exitCodes = []struct {
	kind error
	code int
}{
	{errInterrupted, 130},
	{problem.ErrUsage, 2},
	{problem.ErrConflict, 3},
	{problem.ErrRefused, 4},
	{errNotConfirmed, 5},
}

// failure is an error as --json gives it. Returned as an error, it is one
// that has been printed already.
type failure struct {
	Message  string   `json:"message"`
	Details  []string `json:"details,omitempty"`
	Hints    []string `json:"hints,omitempty"`
	ExitCode int      `json:"exit_code"`
}

func (f *failure) Error() string { return f.Message }

func failureOf(err error) *failure {
	// A URL typed in the wrong place never reaches the parser that takes its password out.
	f := &failure{Message: secrets.WithoutLogins(err.Error()), ExitCode: 1}
	for _, c := range exitCodes {
		if errors.Is(err, c.kind) {
			f.ExitCode = c.code
			break
		}
	}
	f.Details, f.Hints = problem.Advice(err)
	return f
}

// report prints an error on stderr, once: the cause, its details, the next step.
func (a *app) report(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	f := failureOf(err)
	a.log.Error(escape(f.Message))
	for _, line := range f.Details {
		a.errOut.line("  %s", line)
	}
	for _, hint := range f.Hints {
		a.errOut.line("%s %s", dim("hint:"), hint)
	}
	return f
}
