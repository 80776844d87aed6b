// Package audit reports what is in force in a home's profiles and libraries, whoever
// put it there, and judges it by the policies and by what registries have withdrawn.
//
// Start with [Run]. It changes no profile, runs nothing from one, and reads neither
// memories nor sessions.
package audit

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/policy"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// Options say what to audit, and by what.
type Options struct {
	// Names are profiles and libraries. None means all.
	Names []string
	// Policies are files that apply besides those in force.
	Policies []string
	// Offline asks no registry. The revocations that the home remembers still count.
	Offline bool
}

// auditor holds what the profiles of one run share.
type auditor struct {
	home      *distro.Home
	policies  policy.Set      // the machine's and those of Options
	private   map[string]bool // the real paths of all memories and sessions
	libraries []*ledger
	shared    sync.Map // by path, a func() *reviewed for each folder of shared skills
}

// Run audits a home. What is damaged or cannot be asked is a finding, not an error:
// see [Report.Err].
func Run(ctx context.Context, home *distro.Home, opts Options) (*Report, error) {
	profiles, err := profileNames(home)
	if err != nil {
		return nil, err
	}
	r := &Report{Offline: opts.Offline, Findings: []Finding{}}
	libraries, err := install.Libraries(home)
	if err != nil {
		r.Findings = append(r.Findings, unreadable.failure("", err))
	}
	names, err := target.Choose(slices.Concat(profiles, libraries), opts.Names)
	if err != nil {
		return nil, err
	}
	a := &auditor{home: home, private: privatePaths(home.Hermes(), profiles)}
	r.Findings = append(r.Findings, a.loadPolicies(opts.Policies)...)
	for _, name := range libraries {
		a.libraries = append(a.libraries, readLedger(ctx, home, name))
	}

	exams := make([]*exam, len(names))
	err = parallel.Each(ctx, parallel.CPUs(), len(names), func(i int) error {
		exams[i] = a.examine(ctx, names[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !opts.Offline {
		a.askRegistries(ctx, exams)
	}
	r.Findings = append(r.Findings, a.checkRevoked(exams)...)

	for i, f := range r.Findings {
		r.Findings[i].Message = secrets.WithoutLogins(f.Message)
	}
	r.Profiles = make([]Profile, len(exams))
	for i, e := range exams {
		r.Profiles[i], r.Findings = e.Profile, append(r.Findings, e.findings...)
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return slices.Index(severities, a.Severity) - slices.Index(severities, b.Severity)
	})
	return r, ctx.Err()
}

// profileNames adds to Hermes's profiles the folders that this user may not look
// into. They may be profiles to the user who runs Hermes.
func profileNames(home *distro.Home) ([]string, error) {
	names, err := install.Names(home)
	entries, _ := os.ReadDir(filepath.Dir(home.Hermes().ProfileDir("any"))) // Names has reported a failure
	for _, entry := range entries {
		_, access := os.Lstat(filepath.Join(home.Hermes().ProfileDir(entry.Name()), hermes.ConfigFile))
		if errors.Is(access, fs.ErrPermission) && hermes.ValidName(entry.Name()) && !slices.Contains(names, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func privatePaths(home hermes.Home, profiles []string) map[string]bool {
	private := map[string]bool{}
	for _, profile := range profiles {
		for _, name := range []string{hermes.MemoriesDir, hermes.SessionsDir, "state.db", "state.db-wal"} {
			private[realPath(filepath.Join(home.ProfileDir(profile), name))] = true
		}
	}
	return private
}

// loadPolicies reads those that hold for every profile. One that cannot be read
// is a breach, and the rest of the audit goes on.
func (a *auditor) loadPolicies(files []string) (findings []Finding) {
	var err error
	if a.policies, err = policy.Load(a.home.Root(), policy.Stored{}); err != nil {
		findings = append(findings, policyUnreadable.failure("", err))
	}
	for _, file := range files {
		stored, err := policy.Read(file)
		if err == nil {
			a.policies, err = a.policies.With(stored)
		}
		if err != nil {
			findings = append(findings, policyUnreadable.failure("", err))
		}
	}
	return findings
}
