// Package check finds what is wrong with a distribution: faults that install
// lets pass, and secrets. It reads any git tree, and writes nothing.
package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/source"
)

// Result is a release with its findings.
type Result struct {
	source.Release // its Payload is nil if the release cannot be read
	// Entries are all of the folder's, whether they install or not.
	Entries map[string]blob.Entry
	Scanner *secrets.Scanner
	// Found is sorted by path and line, and holds no secret.
	Found []problem.Finding
}

type checker struct {
	source.Tree
	Result
	address string
	err     error // the first failure to read a file
}

// Run applies every rule, and scans for secrets the files that seen lacks.
// Opts are the ScanOptions of the tree, or of the author's directory. Address is
// that of the tree's repository, or "".
func Run(ctx context.Context, tree source.Tree, address string, opts secrets.Options, seen Scanned) (_ *Result, err error) {
	c := &checker{Tree: tree, address: address}
	if c.Entries, err = tree.List(); err != nil {
		return nil, err
	}
	if err := c.newScanner(opts); err != nil {
		return nil, err
	}
	if c.Release, err = tree.Render(ctx); payload.ReadFailure(err) != nil {
		c.err = err
	} else if err != nil {
		c.unreadable("release-unreadable", err)
	} else {
		c.applyRules()
	}
	if err := cmp.Or(c.err, c.checkHidden(ctx), c.scan(ctx, seen), ctx.Err()); err != nil {
		return nil, c.Scanner.RedactError(err)
	}
	redact := c.Scanner.Redact
	for i, f := range c.Found {
		f.Path, f.Subject, f.Message, f.Hint = redact(f.Path), redact(f.Subject), redact(f.Message), redact(f.Hint)
		c.Found[i] = f
	}
	slices.SortStableFunc(c.Found, func(a, b problem.Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Rule, b.Rule))
	})
	c.Found = slices.Compact(c.Found)
	return &c.Result, nil
}

// add reports a finding under one of the rules.
func (c *checker) add(rule, path string, line int, message, hint string) {
	c.Found = append(c.Found, problem.Finding{Rule: rule, Path: path, Line: line, Message: message, Hint: hint})
}

// unreadable reports an error that stopped the reading of a file.
func (c *checker) unreadable(rule string, err error) {
	at := &problem.Located{Path: hermes.ManifestFile, Err: err}
	errors.As(err, &at)
	details, hints := problem.AdviceToAuthor(err)
	c.add(rule, at.Path, at.Line, strings.Join(append([]string{at.Err.Error()}, details...), "; "),
		cmp.Or(strings.Join(hints, "; "), "correct the file"))
}

// text returns a file of a payload, or nil if it is missing or too large.
func (c *checker) text(p *payload.Payload, name string) []byte {
	if p.Files[name].Size > keyed.MaxSize {
		return nil
	}
	data, err := p.Read(name)
	c.err = cmp.Or(c.err, err)
	return data
}

// lineOf returns the first line that holds text and is no comment, or 0.
func lineOf(data []byte, text string) int {
	return 1 + slices.IndexFunc(strings.Split(string(data), "\n"), func(line string) bool {
		return strings.Contains(line, text) && !strings.HasPrefix(strings.TrimSpace(line), "#")
	})
}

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
