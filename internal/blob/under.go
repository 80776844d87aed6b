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
		if want == "." && typed != "" || name == want || strings.HasPrefix(name, want+"/") {
			found[name] = f
		}
	}
	return found
}
