// Package text reads text files as editors save them.
package text

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 without a byte order mark. Data that has no
// such mark comes back as it is, even if it is not valid UTF-8.
func Decode(data []byte) []byte {
	// The decoder replaces what it cannot read, so it has no error to report.
	out, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return out
}

// NewReader is Decode for a stream.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Lines decodes data and splits it at every LF, CRLF or CR.
func Lines(data []byte) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(Decode(data))), "\n")
}

// Head returns the first n characters of s.
func Head(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return s[:i]
		}
	}
	return s
}

// OneLine joins the words of s with single spaces.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
