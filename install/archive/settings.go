package archive

import (
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
)

// arrival is an unpacked archive on its way to becoming a profile.
type arrival struct {
	*contents
	name     string
	unpacked blob.Source
	made     blob.Memory
	warnings []string
}

// isParsed reports whether an import reads a file whole.
func isParsed(path string) bool {
	file := format.Profile.Of(path)
	return file.ByValue() || file.Import != nil
}

// disarm edits the settings. A file that does not parse is left out, since
// Hermes might still find a running job or a role in it.
func (a *arrival) disarm() error {
	for _, name := range a.files.Paths() {
		edit := format.Profile.Of(name).Import
		if edit == nil {
			continue
		}
		data, err := blob.Read(a.unpacked, a.files[name].ID)
		if err != nil {
			return err
		}
		data, warnings, err := edit(data, a.name)
		a.warnings = append(a.warnings, warnings...)
		if err != nil {
			delete(a.files, name)
			a.leftOut[name] = reasonUnparsed
			a.warnings = append(a.warnings, err.Error()+"; the file is not imported")
			continue
		}
		a.files[name] = a.made.Add(data)
	}
	return nil
}
