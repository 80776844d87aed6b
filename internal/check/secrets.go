package check

import (
	"context"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// newScanner goes on without the waivers if they cannot be read.
func (c *checker) newScanner(opts secrets.Options) (err error) {
	if opts.Waivers, err = c.Waivers(c.Entries); err != nil {
		return err
	}
	if c.Scanner, err = secrets.New(opts); err != nil {
		c.unreadable("waiver-syntax", err)
		opts.Waivers = nil
		c.Scanner, err = secrets.New(opts)
	}
	return err
}

// scan covers every file of the folder, installed or not, since all are pushed;
// and those that links bring in from elsewhere in the repository.
func (c *checker) scan(ctx context.Context, seen Scanned) error {
	files := blob.Tree{}
	if c.Payload != nil {
		for name, f := range c.Written.Files {
			files[c.FromTop(name)] = f
		}
	}
	for name, e := range c.Entries {
		if e.Kind != blob.Submodule && (e.Kind != blob.Link || !files[c.FromTop(name)].Exists()) {
			files[c.FromTop(name)] = blob.File{ID: e.ID}
		}
	}
	found, err := seen.Scan(ctx, c.Scanner, files, c.Objects)
	for _, f := range append(found, c.Scanner.Warnings()...) {
		f.Path = c.FromFolder(f.Path)
		c.Found = append(c.Found, f)
	}
	return err
}

// Scanned holds the files that have passed the secret scan.
type Scanned map[placedFile]bool

type placedFile struct {
	path string
	id   blob.ID
}

// Scan scans the files that it has not seen yet. Paths start at the repository's top.
func (seen Scanned) Scan(ctx context.Context, scanner *secrets.Scanner, files blob.Tree, src blob.Source) ([]problem.Finding, error) {
	fresh, empty := blob.Tree{}, blob.Memory{}
	for name, f := range files {
		if f.ID.IsZero() {
			f = empty.Add(nil)
		}
		if key := (placedFile{name, f.ID}); !seen[key] {
			seen[key], fresh[name] = true, f
		}
	}
	return scanner.Tree(ctx, fresh, blob.Sources{empty, src})
}
