package secrets

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Redact returns message with the author's own values, in every encoding that
// the scan knows, and anything shaped like a key replaced by "[redacted]".
func (s *Scanner) Redact(message string) string {
	hits := slices.DeleteFunc(s.search("", message), func(h hit) bool { return h.level == warn })
	return replaceHits(message, hits, func(hit) string { return "[redacted]" })
}

// RedactAll is Redact for each text. It never returns nil, which JSON would show as null.
func (s *Scanner) RedactAll(texts []string) []string {
	clean := make([]string, len(texts))
	for i, text := range texts {
		clean[i] = s.Redact(text)
	}
	return clean
}

// RedactError returns err without any secret that a path, git or a hook put into
// it. It keeps its kind and its advice, and the errors that it wraps still match.
// A nil Scanner, which has read nothing yet, returns err as it is.
func (s *Scanner) RedactError(err error) error {
	if err == nil || s == nil {
		return err
	}
	details, hints := problem.Advice(err)
	if all := strings.Join(slices.Concat([]string{err.Error()}, details, hints), "\n"); s.Redact(all) == all {
		return err
	}
	clean := problem.New("%w", redactedError{s.Redact(err.Error()), err}).Detail(s.RedactAll(details)...)
	for _, hint := range s.RedactAll(hints) {
		clean = clean.Hint("%s", hint)
	}
	return clean
}

// redactedError has no Unwrap, so that the original's text cannot be reached.
type redactedError struct {
	text     string
	original error
}

func (e redactedError) Error() string        { return e.text }
func (e redactedError) Is(target error) bool { return errors.Is(e.original, target) }

// replaceHits puts with(h) in place of each hit. Hits that overlap count as
// the one that starts first.
func replaceHits(text string, hits []hit, with func(hit) string) string {
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out []byte
	done := 0
	for _, h := range hits {
		if h.start >= done {
			out = append(append(out, text[done:h.start]...), with(h)...)
		}
		done = max(done, h.end)
	}
	return string(out) + text[done:]
}
