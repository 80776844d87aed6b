// Package shell writes commands for a user to paste.
package shell

import (
	"regexp"
	"runtime"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

var (
	posixWord, posixQuotes = lazy.Regexp(`^[\w@%+=:,./-]+$`), strings.NewReplacer(`'`, `'\''`)
	powerWord, powerQuotes = lazy.Regexp(`^[\w./:=+-]+$`), strings.NewReplacer(`'`, `''`, "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")
)

// Line writes words as a line for this system: as POSIX does, or on Windows for PowerShell.
func Line(words ...string) string {
	if runtime.GOOS == "windows" {
		return join(words, powerWord(), powerQuotes)
	}
	return POSIX(words...)
}

// POSIX writes words as a line for a POSIX shell.
func POSIX(words ...string) string { return join(words, posixWord(), posixQuotes) }

func join(words []string, plain *regexp.Regexp, quotes *strings.Replacer) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plain.MatchString(word) {
			quoted[i] = "'" + quotes.Replace(word) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
