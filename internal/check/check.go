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
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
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
	err error // the first failure to read a file
}

// Run applies every rule, and scans for secrets the files that seen lacks.
// Opts are the ScanOptions of the tree, or of the author's directory.
func Run(ctx context.Context, tree source.Tree, opts secrets.Options, seen Scanned) (_ *Result, err error) {
	c := &checker{Tree: tree}
	if c.Entries, err = tree.List(); err != nil {
		return nil, err
	}
	if err := c.newScanner(opts); err != nil {
		return nil, err
	}
	if c.Release, err = tree.Render(ctx); err != nil {
		c.unreadable("release-unreadable", err)
	} else {
		c.applyRules()
	}
	if err := cmp.Or(c.err, c.scan(ctx, seen), ctx.Err()); err != nil {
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

// lineFinder returns the line of a key in a YAML or JSON file, or 0.
func lineFinder(data []byte) func(key ...string) int {
	if doc, err := yamldoc.Parse(data); err == nil {
		return doc.Line
	}
	return func(...string) int { return 0 }
}

// lineOf returns the first line that holds text and is no comment, or 0.
func lineOf(data []byte, text string) int {
	return 1 + slices.IndexFunc(strings.Split(string(data), "\n"), func(line string) bool {
		return strings.Contains(line, text) && !strings.HasPrefix(strings.TrimSpace(line), "#")
	})
}
