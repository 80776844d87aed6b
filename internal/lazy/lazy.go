// Package lazy puts work off from the start of the program to its first use.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is regexp.MustCompile for a package-level variable. Most commands need
// few of them, and compiling all would be a tenth of a check for news.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
