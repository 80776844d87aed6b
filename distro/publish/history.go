package publish

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/check"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/source"
)

// CheckHistory is [Check], and also scans every commit and tag of the repository
// for secrets. Those findings follow the others, the pushed ones first. It needs
// no network: the remote-tracking branches tell what was pushed.
func CheckHistory(ctx context.Context, home *distro.Home, dir string) (*Report, error) {
	s, err := source.Open(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if s.Repo == nil {
		return nil, noHistory(s)
	}
	seen := check.Scanned{}
	c, err := checkDir(ctx, s, seen)
	if err != nil {
		return nil, err
	}
	if secrets.Refusal(c.Found) != nil {
		seen = check.Scanned{} // not all of those files have passed, and their commits must be named
	}
	scanner, err := c.historyScanner()
	if err != nil {
		return nil, err
	}
	report := c.report()
	if err := report.addHistory(ctx, check.History{Repo: s.Repo, Objects: s.Objects, Scanner: scanner, Seen: seen}); err != nil {
		return nil, err
	}
	return report, nil
}

func noHistory(s *source.Dir) error {
	return problem.New("%s is not in a git repository, and so has no history", s.Path).Hint("leave out --history")
}

func (r *Report) addHistory(ctx context.Context, h check.History) error {
	pushed, local, err := h.All(ctx)
	if err != nil {
		return h.Scanner.RedactError(err)
	}
	r.addLeaks(pushed, true)
	r.addLeaks(local, false)
	shallow, err := h.Repo.IsShallow(ctx)
	if shallow {
		r.Findings = append(r.Findings, Finding{
			Rule: "history-shallow", Severity: Warning, Path: ".",
			Message: "this clone is shallow, so its earlier commits were not scanned", Hint: "fetch them with: " + h.Repo.Typed("fetch", "--unshallow"),
		})
	}
	return err
}

// addLeaks adds those that block.
func (r *Report) addLeaks(leaks []check.Leak, pushed bool) {
	for _, l := range leaks {
		if !l.Blocks {
			continue
		}
		f := Finding{Rule: l.Rule, Severity: Secret, Path: ".", Message: l.Located().String(), Fingerprint: l.Fingerprint, Pushed: pushed}
		if l.InFile {
			path, _ := filepath.Rel(filepath.FromSlash("/"+r.Path), filepath.FromSlash("/"+l.Path)) // both start at the top
			f.Path, f.Line, f.Message = filepath.ToSlash(path), l.Line, fmt.Sprintf("in commit %.7s: %s", l.Commit, l.Message)
		}
		if !l.Commit.IsZero() {
			f.Commit = l.Commit.String()
		}
		switch {
		case pushed:
			f.Message += ", already pushed"
			f.Hint = "revoke the key and make a new one: rewriting history takes nothing back from those who have fetched it"
		case f.Commit == "":
			f.Hint = "delete the tag or rename the branch; if it was ever pushed, revoke the key"
		default:
			f.Hint = "take it out of that commit, as with git rebase -i; no remote-tracking branch has the commit, but if it was ever pushed, revoke the key"
		}
		r.Findings = append(r.Findings, f)
	}
}
