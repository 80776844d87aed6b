package publish

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

// Check reads the distribution in dir as install would, and judges it strictly.
// It looks at what would be committed now: files that git ignores do not count.
// It writes nothing outside a temporary folder, and needs no network.
func Check(ctx context.Context, home *distro.Home, dir string) (*Report, error) {
	s, err := open(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	defer s.close()
	c, err := s.check(ctx, scanned{})
	if err != nil {
		return nil, err
	}
	return c.report, nil
}

// checker is one reading of a source.
type checker struct {
	*source
	edition // its Payload is nil if the release cannot be read
	tree    map[string]blob.Entry
	scanner *secrets.Scanner
	report  *Report
	// blocking are the findings of the secret scan that refuse the release.
	blocking []problem.Finding
	err      error // the first failure to read a file
}

func (s *source) check(ctx context.Context, seen scanned) (*checker, error) {
	c := &checker{source: s, report: &Report{Path: s.folder, Findings: []Finding{}}}
	var err error
	if c.tree, err = s.entries(s.root, s.folder); err != nil {
		return nil, err
	}
	if err := c.newScanner(); err != nil {
		return nil, err
	}
	if c.edition, err = s.edition(ctx, s.root); err != nil {
		c.edition = edition{}
		c.unreadable("release-unreadable", err)
	} else {
		c.report.Name, c.report.Version = c.scanner.Redact(c.Manifest.Name), c.scanner.Redact(c.Manifest.Version)
		c.judge()
	}
	if err := cmp.Or(c.err, c.scan(ctx, seen), ctx.Err()); err != nil {
		return nil, c.scanner.RedactError(err)
	}
	for i, f := range c.report.Findings {
		f.Path, f.Message, f.Hint = c.scanner.Redact(f.Path), c.scanner.Redact(f.Message), c.scanner.Redact(f.Hint)
		c.report.Findings[i] = f
	}
	slices.SortStableFunc(c.report.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Rule, b.Rule))
	})
	c.report.Findings = slices.Compact(c.report.Findings)
	return c, nil
}

func (c *checker) newScanner() error {
	opts, err := c.scanOptions()
	if err != nil {
		return err
	}
	if opts.Waivers, err = c.waivers(c.tree); err != nil {
		return err
	}
	if c.scanner, err = secrets.New(opts); err != nil {
		c.unreadable("waiver-syntax", err)
		opts.Waivers = nil
		c.scanner, err = secrets.New(opts)
	}
	return err
}

// scan covers every file of the folder, installed or not, since all are pushed;
// and those that links bring in from elsewhere in the repository.
func (c *checker) scan(ctx context.Context, seen scanned) error {
	files := blob.Tree{}
	if c.Payload != nil {
		for name, f := range c.written.Files {
			files[c.fromTop(name)] = f
		}
	}
	for name, e := range c.tree {
		if e.Kind != blob.Submodule && (e.Kind != blob.Link || !files[c.fromTop(name)].Exists()) {
			files[c.fromTop(name)] = blob.File{ID: e.ID}
		}
	}
	found, err := seen.scan(ctx, c.scanner, files, c.objects)
	for _, f := range append(found, c.scanner.Warnings()...) {
		severity := Warning
		if f.Path = c.fromFolder(f.Path); f.Blocks {
			severity, c.blocking = Secret, append(c.blocking, f)
		}
		c.report.Findings = append(c.report.Findings, Finding{f.Rule, severity, f.Path, f.Line, f.Message, f.Hint, f.Fingerprint})
	}
	return err
}

// refusal is Report.Err with the findings in it.
func (c *checker) refusal() error {
	err := c.report.failure()
	if err == nil || len(c.blocking) > 0 {
		return secrets.Refusal(c.blocking)
	}
	for _, f := range c.report.Findings {
		if f.Severity == Error {
			err = err.Detail(f.String())
		}
	}
	return err.Hint("for the remedies, run: %s", shell.Line("hermes-distro", "check", c.dir))
}

// add reports a finding. Its rule decides its severity.
func (c *checker) add(rule, path string, line int, message, hint string) {
	severity := Warning
	if slices.Contains(errorRules, rule) {
		severity = Error
	}
	c.report.Findings = append(c.report.Findings, Finding{Rule: rule, Severity: severity, Path: path, Line: line, Message: message, Hint: hint})
}

func (c *checker) addAll(findings []problem.Finding) {
	for _, f := range findings {
		c.add(f.Rule, f.Path, f.Line, f.Message, f.Hint)
	}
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
	data, err := read(p, name)
	c.err = cmp.Or(c.err, err)
	return data
}

// scanned holds the files that have passed the secret scan.
type scanned map[placedFile]bool

type placedFile struct {
	path string
	id   blob.ID
}

// scan scans those of files, given from the repository's top, that are new to it.
func (seen scanned) scan(ctx context.Context, scanner *secrets.Scanner, files blob.Tree, src blob.Source) ([]problem.Finding, error) {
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
