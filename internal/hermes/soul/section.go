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

// identity is the SOUL.md that Hermes 0.18 to 0.20 (Nous Research, MIT licence) writes
// where there is none. Any other text takes its place, so a section alone would.
const identity = "You are Hermes Agent, an intelligent AI assistant created by Nous Research. " +
	"You are helpful, knowledgeable, and direct. You assist users with a wide " +
	"range of tasks including answering questions, writing and editing code, " +
	"analyzing information, creative work, and executing actions via your tools. " +
	"You communicate clearly, admit uncertainty when appropriate, and prioritize " +
	"being genuinely useful over being verbose unless otherwise directed below. " +
	"Be targeted and efficient in your exploration and investigations.\n"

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

// OrIdentity returns data, or Hermes's own identity where data gives the agent none.
func OrIdentity(data []byte) []byte {
	text := bytes.TrimSpace(data)
	if len(text) == 0 || IsStock(text) && !bytes.HasPrefix(text, []byte("You are")) { // an old placeholder
		return []byte(identity)
	}
	return data
}

// KeepsSection reports whether shipped is a section alone, and local has it
// unchanged. The rest of local was then never shipped, and is no edit.
func KeepsSection(shipped, local []byte) bool {
	rest, want := Split(shipped)
	_, has := Split(local)
	return len(rest) == 0 && want != "" && has == want
}
