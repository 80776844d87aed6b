package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/check"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/source"
)

// Reports is the result of [CheckAll].
type Reports struct {
	// Path is the directory's folder in its repository; empty for the top.
	Path string `json:"path"`
	// Distributions come by path.
	Distributions []*Report `json:"distributions"`
	// History has the findings in commits and tags, with paths from the directory.
	History []Finding `json:"history,omitempty"`
}

// Folder returns where one of the distributions is, from the directory.
func (all *Reports) Folder(r *Report) string {
	return path.Join(".", strings.TrimPrefix(r.Path, all.Path))
}

// Combined returns all findings as one report, with paths from the directory.
func (all *Reports) Combined() *Report {
	one := &Report{Path: all.Path}
	for _, r := range all.Distributions {
		for _, f := range r.Findings {
			if !filepath.IsAbs(f.Path) {
				f.Path = path.Join(all.Folder(r), f.Path)
			}
			one.Findings = append(one.Findings, f)
		}
	}
	one.Findings = append(one.Findings, all.History...)
	return one
}

// Err is [Report.Err] for all of them.
func (all *Reports) Err() error {
	err := all.Combined().Err()
	if err == nil || errors.Is(err, distro.ErrRefused) {
		return err
	}
	var folders []string
	for _, r := range all.Distributions {
		if r.Err() != nil {
			folders = append(folders, all.Folder(r))
		}
	}
	return problem.New("there are errors in %s", strings.Join(folders, ", "))
}

// CheckAll is [Check] for every distribution in or below dir. It does not look for
// one inside another. With history it also scans as [CheckHistory] does, once.
func CheckAll(ctx context.Context, home *distro.Home, dir string, history bool) (*Reports, error) {
	s, folders, err := openAll(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	all := &Reports{Path: s.Folder}
	for _, folder := range folders {
		report, err := Check(ctx, home, s.OnDisk(folder))
		if err != nil {
			return nil, inFolder(folder, err)
		}
		report.Path = s.FromTop(folder) // also outside a repository
		all.Distributions = append(all.Distributions, report)
	}
	if !history {
		return all, nil
	}
	if s.Repo == nil {
		return nil, noHistory(s)
	}
	scanner, err := check.RepositoryScanner(s, s.Objects, s.Root)
	if err != nil {
		return nil, err
	}
	past := Report{Path: s.Folder}
	if err := past.addHistory(ctx, check.History{Repo: s.Repo, Objects: s.Objects, Scanner: scanner, Seen: check.Scanned{}}); err != nil {
		return nil, err
	}
	all.History = past.Findings
	return all, nil
}

// PrepareAll is [Prepare] for every distribution in or below dir, and fails if it
// does for any. A plan is empty if the remote has the manifest's version with the
// same files to install. Bump raises only a version that has a tag.
//
// Apply the plans in the order given. Each is a release of its own, and after a
// failure new plans do what is left.
func PrepareAll(ctx context.Context, home *distro.Home, dir string, opts Options) ([]*Plan, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	s, folders, err := openAll(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	opts.ifChanged = true
	var (
		tagging, committing []*Plan
		failures, faults    []error
	)
	for _, folder := range folders {
		plan, err := Prepare(ctx, home, s.OnDisk(folder), opts)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			failures = append(failures, inFolder(folder, err))
		case plan.releaser.commit:
			committing = append(committing, plan)
		default:
			tagging = append(tagging, plan)
			if fault := plan.releaser.fault; fault != nil {
				faults = append(faults, inFolder(folder, fault))
			}
		}
	}
	// Those that tag HEAD go before those that move it.
	plans := slices.Concat(tagging, committing)
	if failures != nil || slices.ContainsFunc(plans, func(p *Plan) bool { return !p.Empty() }) {
		failures = append(failures, faults...)
	}
	// The first failure gives the kind, and a refusal is the gravest.
	if i := slices.IndexFunc(failures, func(err error) bool { return errors.Is(err, distro.ErrRefused) }); i > 0 {
		failures[0], failures[i] = failures[i], failures[0]
	}
	if failures != nil {
		return nil, problem.Join(failures...)
	}
	return plans, nil
}

// openAll reads dir, and finds its distributions. The Dir must be closed.
func openAll(ctx context.Context, home *distro.Home, dir string) (*source.Dir, []string, error) {
	s, err := source.Locate(ctx, home, dir)
	if err != nil {
		return nil, nil, err
	}
	if _, err := os.Stat(s.Path); err != nil {
		return nil, nil, problem.New("%s does not exist", s.Path)
	}
	if err := s.Load(ctx); err != nil {
		return nil, nil, err
	}
	folders, err := s.Distributions()
	if err != nil {
		s.Close()
		return nil, nil, err
	}
	return s, folders, nil
}

func inFolder(folder string, err error) error {
	if folder == "" {
		return err
	}
	return fmt.Errorf("%s: %w", folder, err)
}
