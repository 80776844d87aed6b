package secrets

import "strings"

// findInColumn finds the generated values in a Markdown table's column whose
// heading, at an offset, is a credential's name.
func findInColumn(text string, at int) (hits []hit) {
	from := max(at-reachOn, 0)
	before := text[from+strings.LastIndexByte(text[from:at], '\n')+1 : at]
	if !strings.HasPrefix(before, "|") {
		return nil
	}
	heading, rows, _ := strings.Cut(text[at:min(at+longestKey, len(text))], "\n")
	if !strings.HasPrefix(strings.TrimLeft(rows, "|: "), "-") {
		return nil
	}
	name, _, _ := strings.Cut(before[strings.LastIndexByte(before, '|')+1:]+heading, "|")
	kind, column := kindOfName(name), strings.Count(before, "|")
	at += len(heading) + 1
	for row := range strings.Lines(rows) {
		cells := strings.SplitAfter(row, "|")
		if len(cells) <= column {
			break
		}
		value := valueAt(text, at+len(strings.Join(cells[:column], "")))
		if kind.takes(value.in(text)) && !isCoin(strings.TrimSpace(name), value.in(text)) {
			hits = append(hits, placed(text, value, ruleNamedValue, "a generated value in a column of keys or passwords")...)
		}
		at += len(row)
	}
	return hits
}
