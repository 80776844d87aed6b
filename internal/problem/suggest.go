package problem

import (
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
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
		if d := levenshtein.ComputeDistance(name, key); d < least {
			best, least = key, d
		}
	}
	return best
}
