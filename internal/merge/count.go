package merge

import (
	"slices"
	"strings"
)

// CountLines returns how many lines a diff from a to b adds and removes, line
// endings aside.
func CountLines(a, b []byte) (added, removed int) {
	lines := func(data []byte) []string {
		all := slices.Collect(strings.Lines(string(data)))
		for i, line := range all {
			all[i] = strings.TrimRight(line, "\r\n")
		}
		return all
	}
	for _, h := range diff(lines(a), lines(b)) {
		added += h.b1 - h.b0
		removed += h.a1 - h.a0
	}
	return added, removed
}
