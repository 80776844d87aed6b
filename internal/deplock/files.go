package deplock

import (
	"cmp"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// Tree returns the files that the pin lists, without sizes. One whose id does not
// parse is there with none, and the error is that of the first.
func (p Pin) Tree() (files blob.Tree, err error) {
	executable := map[string]bool{}
	for _, name := range p.Executables {
		executable[name] = true
	}
	files = blob.Tree{}
	for _, line := range p.Files {
		hex, name, _ := strings.Cut(line, " ")
		id, errID := blob.ParseID(hex)
		files[name], err = blob.File{ID: id, Exec: executable[name]}, cmp.Or(err, errID)
	}
	return files, err
}

// WithFiles is the inverse of [Pin.Tree].
func (p Pin) WithFiles(files blob.Tree) Pin {
	p.Files, p.Executables = nil, nil
	for _, name := range files.Paths() {
		p.Files = append(p.Files, files[name].ID.String()+" "+name)
		if files[name].Exec {
			p.Executables = append(p.Executables, name)
		}
	}
	return p
}
