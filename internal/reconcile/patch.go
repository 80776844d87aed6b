package reconcile

import (
	"cmp"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// Differ shows files and steps with their secrets masked.
type Differ struct {
	contents blob.Source
	formats  format.Table
	Scanner  func() (*secrets.Scanner, error) // reads the user's keys on first use
}

// NewDiffer returns a Differ that also masks the keys of every profile in home.
func NewDiffer(home hermes.Home, formats format.Table, contents blob.Source) Differ {
	return Differ{contents, formats, sync.OnceValues(func() (*secrets.Scanner, error) { return secrets.ForHome(home) })}
}

// Patch returns a step as a unified diff, or one line that says why there is none.
func (d Differ) Patch(s Step) (string, error) {
	if s.Old.ID == s.New.ID {
		return cmp.Or(s.From, s.Path) + " keeps its content\n", nil
	}
	names := [2]string{"a/" + cmp.Or(s.From, s.Path), "b/" + s.Path}
	var texts [2][]byte
	replaced := [2]blob.File{{}, s.Old}
	for i, f := range []blob.File{s.Old, s.New} {
		if !f.Exists() {
			names[i] = "/dev/null"
			continue
		}
		text, why, err := d.maskedAfter(s.Path, replaced[i], f)
		if err != nil {
			return "", err
		}
		if why != "" {
			return s.Path + " differs, and " + why + "\n", nil
		}
		texts[i] = text
	}
	return cmp.Or(merge.Unified(names[0], names[1], texts[0], texts[1]), s.Path+" differs only in layout, run state or masked values\n"), nil
}

// Masked returns the text that stands for a file in a diff, or why none can.
func (d Differ) Masked(path string, f blob.File) (data []byte, why string, err error) {
	return d.maskedAfter(path, blob.File{}, f)
}

// maskedAfter is Masked for a file that replaces old. It marks the secrets that changed.
func (d Differ) maskedAfter(path string, old, f blob.File) (data []byte, why string, err error) {
	if f.Size > merge.MaxText {
		return nil, "is too large to show", nil
	}
	if data, err = blob.Read(d.contents, f.ID); err != nil {
		return nil, "", err
	}
	data = text.Decode(data)
	var before []byte
	if old.Exists() {
		if before, err = blob.Read(d.contents, old.ID); err != nil {
			return nil, "", err
		}
		before = text.Decode(before)
	}
	mask := d.formats.Of(path).Mask
	if mask != nil {
		if data, err = mask(before, data); err != nil {
			return nil, "is not shown, because it does not parse and may hold secrets", nil //nolint:nilerr // the parser's message may quote one
		}
	}
	if !merge.IsText(data) {
		return nil, "is not text", nil
	}
	scanner, err := d.Scanner()
	if err != nil {
		return nil, "", err
	}
	redact := func(data []byte) []byte { return scanner.RedactFile(path, data) }
	if mask != nil {
		return redact(data), "", nil
	}
	return secrets.MarkChangedLines(before, data, redact), "", nil
}
