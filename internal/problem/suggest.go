package problem

import (
	"strconv"
	"strings"
)

// DidYouMean returns the end of a message that offers the Closest word, or "".
func DidYouMean(word string, known []string) string {
	if meant := Closest(word, known); meant != "" {
		return "; did you mean " + strconv.Quote(meant) + "?"
	}
	return ""
}

// Closest returns the known word that name is probably a slip or short for, or "".
func Closest(name string, known []string) string {
	best, least := "", min(len(name)/3+2, 4)
	for _, key := range known {
		if len(name) >= 4 && strings.HasPrefix(key, name) {
			return key
		}
		if len(name) >= len(key)+least {
			continue
		}
		if d := distance(name, key); d < least {
			best, least = key, d
		}
	}
	return best
}

// distance is the Levenshtein distance between the bytes of a and b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
