// Package problem gives errors the shape that users see: one line for the
// cause, optional lines of detail, and the next step.
//
// Every part is a single line of plain text, in lower case and without a full
// stop. Parts may quote text from a release; whoever prints them escapes it.
package problem

import (
	"errors"
	"fmt"
	"slices"
)

// The kinds of failure that callers tell apart, with errors.Is.
var (
	ErrUsage    = errors.New("wrong usage")
	ErrConflict = errors.New("conflict")
	ErrRefused  = errors.New("refused for safety")
)

// Error is a failure with advice.
type Error struct {
	cause   error
	kind    error
	details []string
	hints   []hint
}

// hint is a next step, in the imperative. For a step that only a release's
// author can take, lead is what a recipient reads before it.
type hint struct{ lead, step string }

// New formats a cause as fmt.Errorf does, %w included.
func New(format string, args ...any) *Error { return &Error{cause: fmt.Errorf(format, args...)} }

// Usage is New for a request that makes no sense as it was put.
func Usage(format string, args ...any) *Error { return New(format, args...).of(ErrUsage) }

// Conflict is New for a change that both sides made differently.
func Conflict(format string, args ...any) *Error { return New(format, args...).of(ErrConflict) }

// Refused is New for something that could be done but is not safe.
func Refused(format string, args ...any) *Error { return New(format, args...).of(ErrRefused) }

func (e *Error) of(kind error) *Error {
	e.kind = kind
	return e
}

// Detail adds lines that belong to the cause, such as the paths concerned.
func (e *Error) Detail(lines ...string) *Error {
	e.details = append(e.details, lines...)
	return e
}

// Hint adds a next step.
func (e *Error) Hint(format string, args ...any) *Error {
	return e.hint("", fmt.Sprintf(format, args...))
}

// AuthorCan adds a step that the author of a release could take.
func (e *Error) AuthorCan(step string) *Error { return e.hint("the author can ", step) }

// AuthorMust adds a step without which nobody can install a release.
func (e *Error) AuthorMust(step string) *Error { return e.hint("the author must ", step) }

func (e *Error) hint(lead, step string) *Error {
	e.hints = append(e.hints, hint{lead, step})
	return e
}

func (e *Error) Error() string { return e.cause.Error() }

func (e *Error) Unwrap() error { return e.cause }

// Is matches the error's kind.
func (e *Error) Is(target error) bool { return target == e.kind }

// Advice collects the details and hints of every Error that err wraps or joins,
// outermost first. A hint that several of them give is listed once.
func Advice(err error) (details, hints []string) {
	return advice(err, func(h hint) string { return h.lead + h.step })
}

// AdviceToAuthor is Advice worded for the author of the release concerned.
func AdviceToAuthor(err error) (details, hints []string) {
	return advice(err, func(h hint) string { return h.step })
}

func advice(err error, word func(hint) string) (details, hints []string) {
	var visit func(error)
	visit = func(err error) {
		if e, ok := err.(*Error); ok { //nolint:errorlint // visit does the unwrapping
			details = append(details, e.details...)
			for _, h := range e.hints {
				if !slices.Contains(hints, word(h)) {
					hints = append(hints, word(h))
				}
			}
		}
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			for _, each := range joined.Unwrap() {
				visit(each)
			}
		} else if cause := errors.Unwrap(err); cause != nil {
			visit(cause)
		}
	}
	visit(err)
	return details, hints
}
