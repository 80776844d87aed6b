package secrets

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// level is the severity of a hit.
type level int

const (
	warn   level = iota
	block        // unless waived
	forbid       // cannot be waived
)

// hit is a suspected value in a text. For an encoded value, span covers the
// whole encoded stretch.
type hit struct {
	span
	value   string
	level   level
	rule    string
	what    string // for the message
	encoded bool
}

// blocksInConfig reports whether h, which only warns elsewhere, blocks in a config file.
func (h hit) blocksInConfig() bool {
	return strings.HasPrefix(h.rule, "secret-generic-") && hasRandomRun(h.value)
}

// search finds own values and patterns in text, and in what its base64 and
// URL-encoded stretches stand for.
func (s *Scanner) search(path, text string) []hit {
	find := func(text string) []hit { return append(s.own.search(text), patterns().search(path, text)...) }
	hits := find(text)
	inside := func(at span, found []hit) {
		for _, h := range found {
			if h.level > warn {
				h.span, h.encoded = at, true
				hits = append(hits, h)
			}
		}
	}
	eachBase64Run(text, func(at span, run string) {
		inside(at, s.own.search(run))
		if plain, ok := decodeText(run); ok {
			inside(at, find(plain))
		}
	})
	eachEscapedWord(text, func(at span, plain string) { inside(at, find(plain)) })
	return hits
}

func inBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '-' || c == '_' }

// eachBase64Run visits the long stretches of base64 in text, with the line breaks
// that encoders put in taken out.
func eachBase64Run(text string, visit func(span, string)) {
	const shortest = 24
	skip := func(at int) int {
		for at < len(text) && inBase64(text[at]) {
			at++
		}
		return at
	}
	for start := 0; start < len(text); start++ {
		end := skip(start)
		if end-start >= shortest {
			lines := []string{text[start:end]}
			for len(lines[len(lines)-1]) >= shortest {
				rest := strings.TrimPrefix(strings.TrimLeft(text[end:], " \t\r\n"), `\n`)
				next := len(text) - len(rest)
				if gap := text[end:next]; !strings.ContainsAny(gap, "\nn") || skip(next) == next {
					break
				}
				end = skip(next)
				lines = append(lines, text[next:end])
			}
			visit(span{start, end}, strings.Join(lines, ""))
		}
		start = end
	}
}

// decodeText decodes base64 of either alphabet, if it starts like text. The
// run may have taken in a word that follows it, so the rest is not judged.
func decodeText(run string) (string, bool) {
	run = strings.ReplaceAll(strings.ReplaceAll(run, "-", "+"), "_", "/")
	data, _ := base64.RawStdEncoding.DecodeString(run) // a stray last character loses nothing before it
	binary := slices.ContainsFunc(data[:min(len(data), 16)], func(b byte) bool { return b < '\t' || b > '~' })
	return string(data), !binary
}

// eachEscapedWord visits the words of text that hold %XX, decoded.
func eachEscapedWord(text string, visit func(span, string)) {
	for at := 0; ; {
		i := strings.IndexByte(text[at:], '%')
		if i < 0 {
			return
		}
		run := span{windowStart(text, at+i), windowEnd(text, at+i)}
		at = run.end
		if run.end-run.start < minOwnLength {
			continue
		}
		word := text[run.start:run.end]
		if plain := percent().ReplaceAllStringFunc(word, percentDecode); plain != word {
			visit(run, plain)
		}
	}
}

var percent = lazy.Regexp(`(?:%[0-9A-Fa-f]{2})+`)

// percentDecode undoes URL encoding, or returns s if it is not so encoded.
func percentDecode(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}
