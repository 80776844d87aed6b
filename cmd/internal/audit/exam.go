package audit

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/policy"
	"github.com/hermesdistro/hermes-distro/internal/review"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// exam is the audit of one profile or library.
type exam struct {
	Profile
	findings []Finding

	ledger   *ledger
	origin   distro.Origin // the receipt's, unredacted
	policies policy.Set
	config   *keyed.Map
	jobs     map[string]cron.Job
	scanner  *secrets.Scanner
	itemAt   map[[3]string]bool // by kind, rule and path
}

func (a *auditor) examine(ctx context.Context, name string) *exam {
	e := &exam{itemAt: map[[3]string]bool{}}
	if i := slices.IndexFunc(a.libraries, func(l *ledger) bool { return l.Name == name }); i >= 0 {
		e.ledger = a.libraries[i]
	} else {
		e.ledger = readLedger(ctx, a.home, name)
	}
	l := e.ledger
	folder, _ := filepath.Rel(a.home.Root(), l.Dir) // it lies in the root
	e.Profile = Profile{Name: name, Policies: []string{}, Items: []Item{}, Skills: []Skill{}, Drift: []install.Change{}, folder: filepath.ToSlash(folder)}
	e.scanner, _ = secrets.New(secrets.Options{Profiles: []string{l.Dir}, KeysOnly: true}) // only waivers can fail

	e.takePolicies(a)
	e.takeRelease()
	own := readFolder(ctx, l.Dir, target.KindOf(name), l.shipped, a.private).review(ctx)
	if !l.IsLibrary() {
		_, e.config, _ = review.Configs(review.File{New: own.files[hermes.ConfigFile]}, own) // the review has reported a failure
	}
	e.take(place{reviewed: own, owner: l})
	e.takeProvenance()
	e.takeShared(ctx, a)
	return e
}

// add notes a finding, with its secrets removed.
func (e *exam) add(f Finding) {
	f.Profile, f.Path, f.Item, f.Message = e.Name, e.redact(f.Path), e.redact(f.Item), e.redact(f.Message)
	e.Incomplete = e.Incomplete || f.Rule == unreadable.id
	if !slices.Contains(e.findings, f) {
		e.findings = append(e.findings, f)
	}
}

func (e *exam) redact(text string) string {
	if text == "" {
		return ""
	}
	return e.scanner.Redact(secrets.WithoutLogins(text))
}

func (e *exam) redactAll(texts []string) (redacted []string) {
	for _, text := range texts {
		redacted = append(redacted, e.redact(text))
	}
	return redacted
}

func (e *exam) takePolicies(a *auditor) {
	var err error
	if e.policies, err = a.policies.With(e.ledger.Overrides().Policy); err != nil {
		e.add(policyUnreadable.failure("", err))
	}
	for _, p := range e.policies {
		e.Policies = append(e.Policies, p.File())
	}
}

func (e *exam) takeRelease() {
	l := e.ledger
	if l.err != nil {
		e.add(unreadable.failure("", l.err))
	}
	if l.basesLost {
		e.add(unreadable.finding(e.releaseFile(), "its copy of the shipped settings or jobs is lost, so it is not known who put each setting and job there"))
	}
	for _, c := range l.drift {
		c.Path, c.Within, c.Notes = e.redact(c.Path), e.redact(c.Within), e.redactAll(c.Notes)
		e.Drift = append(e.Drift, c)
	}
	if last := l.LastReceipt(); last != nil { // what Hermes has installed over may be there still
		e.origin = last.Origin
	}
	var o distro.Origin
	switch {
	case l.Receipt != nil:
		o = l.Receipt.Origin
	case l.Manifest != nil:
		o = distro.Origin{Name: l.Manifest.Name, Version: l.Manifest.Version, Source: l.Manifest.Source}
		if l.err == nil {
			e.add(releaseUnproven.finding(e.releaseFile(), "it has no receipt, so its commit, its signer and who put each thing there are not known"))
		}
	default:
		return
	}
	if l.Unsettled() {
		e.add(releasePartial.finding(e.releaseFile(), "some changes of its release have not arrived"))
	}
	if l.err == nil || l.Receipt != nil { // a damaged receipt is no sign of a wrong source
		for _, b := range e.policies.Release(o.Source, o.Path, o.Signer) {
			b.Path = e.releaseFile()
			e.add(breachOf(b))
		}
	}
	o.Source, o.Name, o.Version = e.redact(secrets.WithoutLogin(o.Source)), e.redact(o.Name), e.redact(o.Version)
	e.Release = &o
}
