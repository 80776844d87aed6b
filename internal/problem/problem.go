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
	cause     error
	kind      error
	details   []string
	hints     []hint
	inherited bool // details and hints include those of cause
}

// hint is a next step, in the imperative. For a step that only a release's
// author can take, lead is what a recipient reads before it.
type hint struct {
	lead, step string
	flag       bool // see FlagHint
}

// ErrContradiction marks the refusal of a lock that was edited into what no choice
// of a release gives. Nothing in such an entry can be relied on.
var ErrContradiction = errors.New("the lock contradicts itself")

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
	return e.add(hint{step: fmt.Sprintf(format, args...)})
}

// FlagHint is Hint for a step that names --ref or --path. A caller that has no
// such flags can tell by HasFlagHint, and say what stands in their place.
func (e *Error) FlagHint(format string, args ...any) *Error {
	return e.add(hint{step: fmt.Sprintf(format, args...), flag: true})
}

// AuthorCan adds a step that the author of a release could take.
func (e *Error) AuthorCan(step string) *Error {
	return e.add(hint{lead: "the author can ", step: step})
}

// AuthorMust adds a step without which nobody can install a release.
func (e *Error) AuthorMust(step string) *Error {
	return e.add(hint{lead: "the author must ", step: step})
}

func (e *Error) add(hints ...hint) *Error {
	e.hints = append(e.hints, hints...)
	return e
}

// Inherit copies the advice of err, the error that e restates or wraps, so that
// what is added next comes after it.
func (e *Error) Inherit(err error) *Error {
	details, hints := collect(err)
	e.inherited = true
	return e.Detail(details...).add(hints...)
}

// Join reports several failures as one, or returns nil if all are nil. The first
// gives the message and the kind. The others follow as details, each above its
// own, and no hint is lost.
func Join(failures ...error) error {
	failures = slices.DeleteFunc(slices.Clone(failures), func(err error) bool { return err == nil })
	if len(failures) == 0 {
		return nil
	}
	all := New("%w", failures[0]).Inherit(failures[0])
	for _, err := range failures[1:] {
		details, hints := collect(err)
		all = all.Detail("also " + err.Error()).add(hints...)
		for _, detail := range details {
			all = all.Detail("  " + detail)
		}
	}
	return all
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

// HasFlagHint reports whether err's advice holds a FlagHint.
func HasFlagHint(err error) bool {
	_, hints := collect(err)
	return slices.ContainsFunc(hints, func(h hint) bool { return h.flag })
}

func advice(err error, word func(hint) string) (details, hints []string) {
	details, all := collect(err)
	for _, h := range all {
		if !slices.Contains(hints, word(h)) {
			hints = append(hints, word(h))
		}
	}
	return details, hints
}

func collect(err error) (details []string, hints []hint) {
	causes := []error{errors.Unwrap(err)}
	switch e := err.(type) { //nolint:errorlint // this function does the unwrapping
	case nil:
		return nil, nil
	case *Error:
		details, hints = slices.Clone(e.details), slices.Clone(e.hints)
		if e.inherited {
			return details, hints
		}
	case interface{ Unwrap() []error }:
		causes = e.Unwrap()
	}
	for _, cause := range causes {
		d, h := collect(cause)
		details, hints = append(details, d...), append(hints, h...)
	}
	return details, hints
}
