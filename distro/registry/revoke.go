package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/revoked"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// PlanRevoke plans to recall a version of REGISTRY/NAME for good. The change goes
// to branch or, if that is "", to the default branch.
func (s *Set) PlanRevoke(ctx context.Context, profile, version, reason, branch string) (*Change, error) {
	reason = text.OneLine(reason)
	if !isReason(reason) {
		return nil, problem.Usage("a revocation needs a reason, in words").Hint("give it with -m; everyone who has the release will read it")
	}
	scanner, err := secrets.ForHome(s.home.Hermes())
	if err != nil {
		return nil, err
	}
	reason = scanner.Redact(secrets.WithoutLogins(reason)) // it may quote the key that leaked

	c := &Change{Reason: reason, Branch: branch}
	if branch == "" {
		c.landed = func(ctx context.Context) error {
			if _, err := s.listing(ctx, member{c.Registry, c.URL}, c.Name); err != nil {
				return problem.New("the revocation is pushed, but this machine has not recorded it: %w", err)
			}
			return nil
		}
	}
	return s.planMark(ctx, c, "Revoke", profile, version, func(e *Entry, i int) []keyed.Edit {
		release := e.Releases[i]
		c.Warnings = nil // the edit is made again if another push comes first
		if release.Revoked != "" {
			c.Reason = release.Revoked
			return nil
		}
		if !slices.ContainsFunc(e.Releases, func(r Release) bool { return !r.Yanked && r.Commit != release.Commit && r.version.Prerelease() == "" }) {
			c.Warnings = []string{e.Name + " has no other stable release, so those who have this one keep it until you publish another"}
		}
		return []keyed.Edit{{Path: e.file.Typed("format"), Value: int64(revokingFormat)}, e.mark(i, "revoked", reason)}
	})
}

// isReason rejects what was meant as a switch, since "revoked: false" must not
// revoke a release for good.
func isReason(text string) bool {
	return !slices.Contains([]string{"", "true", "false", "yes", "no", "on", "off"}, strings.ToLower(text))
}

// revocationOf returns a revoked release that has the commit, or nil.
func (e *Entry) revocationOf(commit string) *Release {
	for _, r := range e.Releases {
		if r.Revoked != "" && r.Commit == commit {
			return &r
		}
	}
	return nil
}

// spreadRevocations marks every version of a revoked commit as revoked and yanked.
func (e *Entry) spreadRevocations() {
	for i, r := range e.Releases {
		if bad := e.revocationOf(r.Commit); bad != nil {
			e.Releases[i].Revoked, e.Releases[i].Yanked = bad.Revoked, true
		}
	}
}

func (e *Entry) revokedVersions() (versions []string) {
	for _, r := range e.newestFirst() {
		if r.Revoked != "" {
			versions = append(versions, r.Version)
		}
	}
	return versions
}

func (e *Entry) revocations(m member) (records []revoked.Record) {
	for _, r := range e.Releases {
		if r.Revoked != "" {
			records = append(records, revoked.Record{
				Registry: m.Name, URL: m.URL, Name: e.Name, Version: r.Version, Commit: r.Commit, Path: e.src.Dir, Reason: r.Revoked,
			})
		}
	}
	return records
}

func (s *Set) remember(ctx context.Context, seen []revoked.Record) error {
	return revoked.Remember(s.home.Store().Waiting(ctx), s.home.Root(), seen)
}

// refresh fetches a registry, and remembers the revocations of all its entries.
func (s *Set) refresh(ctx context.Context, m member) error {
	c, err := s.fetch(ctx, m)
	if err != nil {
		return err
	}
	var seen []revoked.Record
	c.each(func(e *Entry) { seen = append(seen, e.revocations(m)...) })
	return s.remember(ctx, seen)
}

// LastSeenYanked reports whether the local copy of a release's registry has it as
// yanked. It uses no network, and is false if there is no copy that can be read.
func LastSeenYanked(home *distro.Home, o distro.Origin) bool {
	if o.Entry == "" {
		return false
	}
	repo := home.Repo(distro.Source{Location: o.RegistryURL})
	tip, _, ok := repo.LastTip()
	if !ok {
		return false
	}
	c, err := inCommit(home, repo, tip)
	if err != nil {
		return false
	}
	e, _ := c.entry(o.Entry)
	return e != nil && slices.ContainsFunc(e.Releases, func(r Release) bool { return r.Yanked && r.Tag == o.Tag })
}
