package text

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// FlagBase is the emoji after which tag characters spell a region's flag.
const FlagBase = "\U0001F3F4"

// flagTags complete the three such flags that Unicode recommends and systems
// draw. Any other spelling shows as a black flag, and could say anything.
var flagTags = []string{
	"\U000E0067\U000E0062\U000E0065\U000E006E\U000E0067\U000E007F", // England
	"\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F", // Scotland
	"\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F", // Wales
}

// MaxFlag is the length of such a flag in bytes.
const MaxFlag = 7 * utf8.UTFMax

// HiddenKind names the kind of a character that lets a model read what a person
// does not see. It is "" for any other, such as the joiners and selectors of
// emoji, and the marks, embeddings and isolates of right-to-left prose.
func HiddenKind(r rune) string {
	switch {
	case r == 0x202D || r == 0x202E:
		return "bidi override"
	case 0xE0000 <= r && r <= 0xE007F:
		return "Unicode tag"
	case 0xE0100 <= r && r <= 0xE01EF:
		return "variation selector"
	}
	return ""
}

// MayHide is a quick test, without allocation, that Hidden could yield anything for data.
func MayHide(data []byte) bool {
	const tagOrSelector = "\xf3\xa0" // how each starts in UTF-8
	return bytes.Contains(data, []byte(tagOrSelector)) || bytes.Contains(data, []byte("\u202d")) || bytes.Contains(data, []byte("\u202e"))
}

// Hidden yields the hidden characters of s with their offsets. The tags of a flag
// are not among them.
func Hidden(s string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		flagEnd := 0
		for i, r := range s {
			rest, isBase := strings.CutPrefix(s[i:], FlagBase)
			if isBase && slices.ContainsFunc(flagTags, func(tags string) bool { return strings.HasPrefix(rest, tags) }) {
				flagEnd = i + MaxFlag
			}
			if i >= flagEnd && HiddenKind(r) != "" && !yield(i, r) {
				return
			}
		}
	}
}
