package install

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// Diff is the difference in one file.
type Diff struct {
	Change
	// Patch is a unified diff, or one line that says why there is none. Config
	// and cron jobs are shown by value. Secrets are masked in every file.
	Patch string `json:"patch"`
}

// Diff shows what the plan does to each file. A conflict is shown as if it were
// settled by [Theirs].
func (p *Plan) Diff() ([]Diff, error) {
	if p.result == nil {
		return []Diff{}, nil
	}
	var steps []reconcile.Step
	for _, s := range p.result.Steps {
		if s.Kind == reconcile.Conflicted {
			s.New = cmp.Or(s.Theirs, p.compare.Incoming[s.Path])
		}
		steps = append(steps, s)
	}
	return p.profile.diffs(steps, p.result)
}

func (p *Profile) diffs(steps []reconcile.Step, contents blob.Source) ([]Diff, error) {
	d := p.differ(contents)
	all := []Diff{}
	for i, change := range changesOf(steps) {
		if !steps[i].Writes() {
			continue
		}
		text, err := d.patch(steps[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", change.Path, err)
		}
		all = append(all, Diff{change, text})
	}
	return all, nil
}

type differ struct {
	contents blob.Source
	formats  format.Table
	scanner  func() (*secrets.Scanner, error) // reads the user's keys on first use
}

func (p *Profile) differ(contents blob.Source) differ {
	return differ{contents, p.formats(), sync.OnceValues(func() (*secrets.Scanner, error) { return secrets.ForHome(p.home.Hermes()) })}
}

func (d differ) patch(s reconcile.Step) (string, error) {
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

// masked returns the text that stands for a file in a diff, or why none can.
func (d differ) masked(path string, f blob.File) (data []byte, why string, err error) {
	return d.maskedAfter(path, blob.File{}, f)
}

// maskedAfter is masked for a file that replaces old. It marks the secrets that changed.
func (d differ) maskedAfter(path string, old, f blob.File) (data []byte, why string, err error) {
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
	scanner, err := d.scanner()
	if err != nil {
		return nil, "", err
	}
	redact := func(data []byte) []byte { return scanner.RedactFile(path, data) }
	if mask != nil {
		return redact(data), "", nil
	}
	return secrets.MarkChangedLines(before, data, redact), "", nil
}

// Status lists what differs from the installed release: edited, deleted and
// linked files, and files added to a shipped skill. For config.yaml and cron
// jobs only values count, and Notes names them. It needs no network.
func (p *Profile) Status(ctx context.Context) ([]Change, error) {
	steps, _, err := p.drift(ctx, false)
	return changesOf(steps), err
}

// Unsettled reports whether some changes of the installed release have yet to
// arrive, because their files were skipped, are links or were to be left alone.
// [Profile.Status] compares those files with an earlier release.
func (p *Profile) Unsettled() bool { return p.state != nil && p.state.Unsettled }

// Diff shows what [Profile.Status] lists, from the release to the profile.
func (p *Profile) Diff(ctx context.Context) ([]Diff, error) {
	steps, contents, err := p.drift(ctx, true)
	if err != nil {
		return nil, err
	}
	return p.diffs(steps, contents)
}

func (p *Profile) drift(ctx context.Context, fetch bool) ([]reconcile.Step, blob.Source, error) {
	r, bases, err := p.shipped()
	if err != nil {
		return nil, nil, err
	}
	disk, blobs := reconcile.NewDisk(p.Dir), p.blobs(r)
	if fetch {
		blobs = blob.Sources{blobs, p.fetching(ctx, r)}
	}
	steps, err := reconcile.Drift(ctx, disk, bases, blobs, p.formats())
	return steps, blob.Sources{disk, blobs}, err
}
