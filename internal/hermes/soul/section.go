package soul

import (
	"bytes"
	"strings"
)

// The lines around a team's section. Hermes blanks a SOUL.md for some words in a
// comment, so these must pass [Scan].
const (
	SectionStart = "<!-- team section: start -->"
	SectionEnd   = "<!-- team section: end -->"
)

// identity stands above a section that would be alone. Any SOUL.md takes the place
// of Hermes's default, so the agent would otherwise not be told what it is.
const identity = "You are Hermes, an AI agent that helps its user.\n"

// cut returns what stands before, between and after the markers. Without both, all is before.
func cut(data []byte) (before, section, after []byte, found bool) {
	start, body, at := -1, 0, 0
	for line := range bytes.Lines(data) {
		next := at + len(line)
		switch marker := string(bytes.TrimSpace(line)); {
		case marker == SectionStart:
			start, body = at, next
		case marker == SectionEnd && start >= 0:
			return data[:start], data[body:at], data[next:], true
		}
		at = next
	}
	return data, nil, nil, false
}

// Split takes a SOUL.md apart into the team's section, with LF line ends, and the
// rest. It undoes [WithSection] byte for byte.
func Split(data []byte) (rest []byte, section string) {
	before, body, after, found := cut(data)
	if !found {
		return data, ""
	}
	trimmed := bytes.TrimSuffix(bytes.TrimSuffix(before, []byte("\n")), []byte("\r"))
	if len(after) == 0 || bytes.HasSuffix(trimmed, []byte("\n")) {
		before = trimmed
	}
	return bytes.Join([][]byte{before, after}, nil), strings.ReplaceAll(string(body), "\r\n", "\n")
}

// WithSection puts section, which ends in a line break, in place of the one that
// data has, or else at its end. An empty one removes the markers too.
func WithSection(data []byte, section string) []byte {
	if section == "" {
		rest, _ := Split(data)
		return rest
	}
	block := SectionStart + "\n" + section + SectionEnd + "\n"
	before, _, after, found := cut(data)
	if !found && len(data) > 0 {
		block = "\n" + block
	}
	if bytes.Contains(data, []byte("\r\n")) {
		block = strings.ReplaceAll(block, "\n", "\r\n")
	}
	return bytes.Join([][]byte{before, []byte(block), after}, nil)
}

// OrIdentity returns data, or one sentence that gives the agent an identity where data gives none.
func OrIdentity(data []byte) []byte {
	text := bytes.TrimSpace(data)
	if len(text) == 0 || IsStock(text) && !bytes.HasPrefix(text, []byte("You are")) { // an old placeholder
		return []byte(identity)
	}
	return data
}

// IsIdentity reports whether data is only the sentence that [OrIdentity] adds.
func IsIdentity(data []byte) bool {
	return string(bytes.TrimSpace(data)) == strings.TrimSpace(identity)
}

// KeepsSection reports whether shipped is a section alone, and local has it
// unchanged. The rest of local was then never shipped, and is no edit.
func KeepsSection(shipped, local []byte) bool {
	rest, want := Split(shipped)
	_, has := Split(local)
	return len(rest) == 0 && want != "" && has == want
}
