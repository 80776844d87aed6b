package secrets

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Redact returns message with the user's own values, in every encoding that
// the scan knows, and anything shaped like a key replaced by "[redacted]".
func (s *Scanner) Redact(message string) string { return string(s.RedactFile("", []byte(message))) }

// RedactFile is Redact for a file's text. It replaces every value that the scan
// blocks in a file of that path, waived or not, wherever the text repeats it,
// and the whole of a file in which another program keeps logins.
func (s *Scanner) RedactFile(path string, data []byte) []byte {
	if isCredential(path, func() []byte { return data[:min(len(data), headSize)] }) && len(data) > 0 {
		return []byte("[redacted]\n")
	}
	text := string(data)
	hits := s.blocking(path, text)
	var values []string
	for _, h := range hits {
		values = append(values, strings.Trim(h.value, `"'`))
	}
	if hasSettings(path) {
		root, _, _ := parseConfig(path, data) // nil if it does not parse
		for _, value := range settingSecrets(path, root) {
			if !strings.Contains(text, value) { // it is escaped or folded, and so cannot be cut out
				return s.RedactFile("", keyed.JSON(Mask(nil, root)))
			}
			values = append(values, value)
		}
	}
	slices.Sort(values)
	for _, value := range slices.Compact(values) {
		for at := 0; value != "" && strings.Contains(text[at:], value); at += len(value) {
			at += strings.Index(text[at:], value)
			hits = append(hits, hit{span: span{at, at + len(value)}})
		}
	}
	return []byte(replaceHits(text, hits, "[redacted]"))
}

// keyLines matches the lines of a private key that follow those which its rule takes.
var keyLines = lazy.Regexp(`^(?:(?:\\[nr]|[\s"'+,>#])+[A-Za-z0-9+/]{20,})*(?:(?:\\[nr]|\s)*[A-Za-z0-9+/=]+(?:\\[nr]|\s)*-----END)?`)

// blocking returns the hits that block in a file of that path, each covering all
// of its secret.
func (s *Scanner) blocking(path, text string) (hits []hit) {
	for _, h := range s.search(path, text) {
		if h.rule == "secret-private-key" {
			h.end += len(strings.TrimSuffix(keyLines().FindString(text[h.end:]), "-----END"))
		}
		if at := strings.Index(text[h.start:h.end], h.value); h.encoded && at >= 0 {
			// The value only looks like base64, and the stretch may run into the next line.
			h.span = span{h.start + at, h.start + at + len(h.value)}
		}
		if h.level > warn || isConfig(path) && h.blocksInConfig() {
			hits = append(hits, h)
		}
	}
	return hits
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

func replaceHits(text string, hits []hit, with string) string {
	return replaceHitsFunc(text, hits, func(hit) string { return with })
}

// replaceHitsFunc puts with(h) in place of each hit. Hits that overlap count as
// the one that starts first.
func replaceHitsFunc(text string, hits []hit, with func(hit) string) string {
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
