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
	hints   []string
}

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
	e.hints = append(e.hints, fmt.Sprintf(format, args...))
	return e
}

func (e *Error) Error() string { return e.cause.Error() }

func (e *Error) Unwrap() error { return e.cause }

// Is matches the error's kind.
func (e *Error) Is(target error) bool { return target == e.kind }

// Advice collects the details and hints of every Error that err wraps or joins,
// outermost first. A hint that several of them give is listed once.
func Advice(err error) (details, hints []string) {
	var visit func(error)
	visit = func(err error) {
		if e, ok := err.(*Error); ok { //nolint:errorlint // visit does the unwrapping
			details = append(details, e.details...)
			for _, hint := range e.hints {
				if !slices.Contains(hints, hint) {
					hints = append(hints, hint)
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
