package merge

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// contextLines is how many unchanged lines are shown around a change.
const contextLines = 3

// Unified returns the exact difference between a and b as a patch, or "" if
// there is none. The names are used as given, so git wants "a/PATH" and
// "b/PATH", or "/dev/null". Binary files get one line that says they differ.
func Unified(oldName, newName string, a, b []byte) string {
	if bytes.Equal(a, b) {
		return ""
	}
	if isBinary(a) || isBinary(b) {
		return fmt.Sprintf("Binary files %s and %s differ\n", quoteName(oldName), quoteName(newName))
	}
	var out strings.Builder
	write := func(sign string, lines []string) {
		for _, line := range lines {
			out.WriteString(sign + line)
			if !strings.HasSuffix(line, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", quoteName(oldName), quoteName(newName))
	x, y := slices.Collect(strings.Lines(string(a))), slices.Collect(strings.Lines(string(b)))
	for hunks := diff(x, y); len(hunks) > 0; {
		n := 1
		for n < len(hunks) && hunks[n].a0-hunks[n-1].a1 <= 2*contextLines {
			n++
		}
		first, last := hunks[0], hunks[n-1]
		before, after := min(contextLines, first.a0), min(contextLines, len(x)-last.a1)
		fmt.Fprintf(&out, "@@ -%s +%s @@\n",
			lineRange(first.a0-before, last.a1+after), lineRange(first.b0-before, last.b1+after))
		done := first.a0 - before
		for _, h := range hunks[:n] {
			write(" ", x[done:h.a0])
			write("-", x[h.a0:h.a1])
			write("+", y[h.b0:h.b1])
			done = h.a1
		}
		write(" ", x[done:done+after])
		hunks = hunks[n:]
	}
	return out.String()
}

func lineRange(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return fmt.Sprint(start + 1)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

// quoteName writes a name in C's quotes if it could break the header's line.
func quoteName(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c == 0x7f || c == '"' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	if b.Len() == len(name) {
		return name
	}
	return `"` + b.String() + `"`
}
