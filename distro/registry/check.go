package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/signing"
)

// Report is the outcome of [Check].
type Report struct {
	// Profiles and Releases count what is in the entries that could be read.
	Profiles int `json:"profiles"`
	Releases int `json:"releases"`
	// Revoked counts those of the releases that are revoked.
	Revoked  int       `json:"revoked,omitempty"`
	Errors   []Finding `json:"errors"`
	Warnings []Finding `json:"warnings"`
}

// Finding is a fault in a registry's file.
type Finding struct {
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

func (f Finding) String() string { return problem.Where(f.Path, f.Line) + ": " + f.Message }

// findingOf also reports whether err named a file.
func findingOf(err error) (f Finding, located bool) {
	if at, ok := errors.AsType[*problem.Located](err); ok {
		return Finding{at.Path, at.Line, at.Err.Error()}, true
	}
	return Finding{Path: entriesDir, Message: err.Error()}, false
}

// Check reads the registry in dir. Unless offline, it also asks each source
// whether the tags still name their commits and are signed as the entry demands.
// What is wrong with a yanked or revoked release is only a warning.
func Check(ctx context.Context, home *distro.Home, dir string, offline bool) (*Report, error) {
	report := &Report{Errors: []Finding{}, Warnings: []Finding{}}
	c, err := inDirectory(home, dir)
	if err != nil {
		f, located := findingOf(err)
		if !located {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		report.Errors = append(report.Errors, f)
		return report, nil
	}
	var audits []*audit
	for _, fault := range c.each(func(e *Entry) { audits = append(audits, &audit{entry: e}) }) {
		f, _ := findingOf(fault)
		report.Errors = append(report.Errors, f)
	}
	remote := c.info.URL != "" && !distro.IsOnDisk(c.info.URL)
	if err := parallel.Each(ctx, parallel.Network, len(audits), func(i int) error {
		a := audits[i]
		if distro.IsOnDisk(a.entry.src.Location) {
			a.note(remote, keyed.Path{"source"}, "the source is on disk, which is refused when the registry is read from a server")
		}
		if a.entry.Format < revokingFormat && a.entry.revokedVersions() != nil {
			a.note(true, keyed.Path{"format"}, `an entry with a revoked release needs "format: 2"`)
		}
		if !offline && len(a.errors) == 0 {
			a.askSource(ctx, home.Repo(a.entry.src))
		}
		return nil
	}); err != nil {
		return nil, err
	}
	for _, a := range audits {
		report.Profiles++
		report.Releases += len(a.entry.Releases)
		report.Revoked += len(a.entry.revokedVersions())
		report.Errors, report.Warnings = append(report.Errors, a.errors...), append(report.Warnings, a.warnings...)
	}
	return report, nil
}

// audit is the check of one entry.
type audit struct {
	entry            *Entry
	errors, warnings []Finding
}

func (a *audit) note(isError bool, path keyed.Path, message string) {
	f := Finding{a.entry.file.Name, a.entry.file.Line(path), message}
	if isError {
		a.errors = append(a.errors, f)
	} else {
		a.warnings = append(a.warnings, f)
	}
}

func (a *audit) askSource(ctx context.Context, repo *gitstore.Repo) {
	releases := a.entry.Releases
	tags, err := a.entry.fetchTags(ctx, repo)
	if err != nil {
		a.note(slices.ContainsFunc(releases, func(r Release) bool { return !r.Yanked }), keyed.Path{"source"}, err.Error())
		return
	}
	for i, r := range releases {
		if r.Revoked != "" && !tags[i].Exists() {
			continue // its author was right to delete it
		}
		if err := a.entry.verify(repo, r, tags[i]); err != nil {
			a.note(!r.Yanked, releasePath(i), err.Error())
		}
	}
}

// fetchTags returns the source's tag of each release, ready for signerOf.
func (e *Entry) fetchTags(ctx context.Context, repo *gitstore.Repo) ([]gitstore.Ref, error) {
	refs, err := repo.Refs(ctx)
	if err != nil {
		return nil, err
	}
	tags := make([]gitstore.Ref, len(e.Releases))
	for i, r := range e.Releases {
		tags[i] = refs.Tag(r.Tag)
	}
	return tags, repo.Fetch(ctx, slices.DeleteFunc(slices.Clone(tags), func(tag gitstore.Ref) bool { return !tag.Annotated() })...)
}

func (e *Entry) verify(repo *gitstore.Repo, r Release, ref gitstore.Ref) error {
	switch {
	case !ref.Exists():
		return fmt.Errorf("tag %s is gone from %s", r.Tag, e.src.Location)
	case ref.Commit.String() != r.Commit:
		return fmt.Errorf("tag %s names commit %.12s, not %.12s", r.Tag, ref.Commit, r.Commit)
	}
	key, _, err := signerOf(repo, ref)
	if err == nil && !e.admits(key) {
		return e.refusal(r.Tag, key)
	}
	return err
}

// signerOf reads a fetched tag. The key is zero if it has no SSH signature.
func signerOf(repo *gitstore.Repo, ref gitstore.Ref) (key signing.Key, tag gitstore.Tag, err error) {
	if ref.Annotated() {
		tag, err = repo.Tag(ref.ID)
	}
	if err == nil && signing.Kind(tag.Signature) == signing.SSH {
		if key, err = distro.TagSigner(ref, tag); err != nil {
			err = problem.Refused("tag %s cannot be trusted: %w", ref.Name, err)
		}
	}
	return key, tag, err
}
