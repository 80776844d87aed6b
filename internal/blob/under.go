package blob

import (
	"path"
	"path/filepath"
	"strings"
)

// Under returns the files at or below a path as a user types it. "." is all of
// them, and "" none.
func (t Tree) Under(typed string) Tree {
	want, found := path.Clean(filepath.ToSlash(typed)), Tree{}
	for name, f := range t {
		if want == "." && typed != "" || Within(name, want) {
			found[name] = f
		}
	}
	return found
}

// Within reports whether name is dir or lies in it. Both are clean, and in slash form.
func Within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == '/')
}
