// Package payload turns a commit into the files that a profile should hold: it
// selects what may be installed, copies links, converts what Hermes would not
// read, and refuses what is unsafe. The result depends on the commit and the
// options alone, never on a clock or on this machine's settings.
//
// Paths in results and messages are relative to the distribution's folder.
package payload

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"runtime"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// Options adjust a rendering.
type Options struct {
	// Known holds the files of an earlier rendering. One with the same path and
	// id is not looked at again.
	Known blob.Tree
	// LeftOut is what a directory holds, and its snapshot does not.
	LeftOut []problem.Omission
	// Overrides change config.yaml.
	Overrides Overrides
	// Library takes the folder as shared files rather than a profile: it needs
	// no manifest, nothing is converted, and only credentials are held back.
	Library bool
	// Verbatim converts nothing, and so gives the files as Hermes's own installer
	// would have copied them.
	Verbatim bool
	// System is the GOOS on which the names must be able to exist; "" is this one.
	System string
}

// Payload is a release as Hermes needs it.
type Payload struct {
	// Manifest is as the author wrote it. It is nil for a library without one.
	Manifest *manifest.Manifest
	// Files is everything to install but distribution.yaml and .env.
	Files blob.Tree
	// Rendered holds the contents that were made here: config.yaml,
	// cron/jobs.json, .env.EXAMPLE and profile.yaml, even where unchanged, and
	// any SOUL.md or SKILL.md that had to be encoded again.
	Rendered blob.Memory
	// LeftOut is sorted by path, and names a folder rather than its files.
	LeftOut []problem.Omission
	// Findings is sorted by path and line.
	Findings []problem.Finding
	// BadConfig says that config.yaml does not parse, and is shipped as it is.
	BadConfig bool

	objects    blob.Source
	jobOrigins map[string]string   // the file that each job came from, by id
	targets    map[string]*targets // by parameter
}

// The reasons for leaving a path out, other than the name of a hermes.Class.
const (
	NotOwned      = "not in distribution_owned"
	GitFile       = "belongs to the repository"
	SpareTemplate = "another variable template is used"
	Unreadable    = "does not parse"
)

// Open gives the contents of any of Files.
func (p *Payload) Open(id blob.ID) (io.ReadCloser, error) {
	if _, ok := p.Rendered[id]; ok {
		return p.Rendered.Open(id)
	}
	return p.objects.Open(id)
}

// Read returns one of Files, or nil if there is none at path.
func (p *Payload) Read(path string) ([]byte, error) {
	if !p.Files[path].Exists() {
		return nil, nil
	}
	return blob.Read(p, p.Files[path].ID)
}

// Render makes the payload of the folder dir, "" for the top, in the commit
// whose tree is root. Its error wraps fs.ErrNotExist if there is no manifest.
func Render(ctx context.Context, objects blob.Objects, root blob.ID, dir string, opts Options) (*Payload, error) {
	p := &Payload{Rendered: blob.Memory{}, LeftOut: slices.Clone(opts.LeftOut), objects: objects}
	c := newCommit(objects, root)
	top, err := c.folder(dir)
	if err != nil {
		return nil, err
	}
	m, err := c.manifest(top)
	if err != nil && (!opts.Library || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	p.Manifest, p.Findings = m.Manifest, m.findings

	w := walker{Payload: p, commit: c, top: top, library: opts.Library}
	if err := w.walk(ctx, m); err != nil {
		return nil, err
	}
	if err := p.measure(ctx, objects, w.files, opts); err != nil {
		return nil, err
	}
	if !opts.Library && !opts.Verbatim {
		if err := p.convert(ctx, w.files, opts.Overrides); err != nil {
			return nil, err
		}
		if err := p.findTargets(m); err != nil {
			return nil, err
		}
		if err := w.warnOfNeeded(); err != nil {
			return nil, err
		}
		p.warnIfEmpty()
	}
	if bad := CheckNames(p.Files, cmp.Or(opts.System, runtime.GOOS)); len(bad) > 0 {
		return nil, problem.At(bad[0].Path, 0, "%s", bad[0].Message).AuthorCan(bad[0].Hint)
	}

	slices.SortFunc(p.LeftOut, func(a, b problem.Omission) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortStableFunc(p.Findings, func(a, b problem.Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	})
	return p, nil
}

func (p *Payload) omit(path, reason string) {
	p.LeftOut = append(p.LeftOut, problem.Omission{Path: path, Reason: reason})
}

func (p *Payload) warn(rule, path string, line int, message, hint string) {
	p.Findings = append(p.Findings, problem.Finding{Rule: rule, Path: path, Line: line, Message: message, Hint: hint})
}
