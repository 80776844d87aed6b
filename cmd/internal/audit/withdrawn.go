package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/revoked"
)

// askRegistries looks up each release that came through a registry. The home keeps
// a registry's answer, so each is asked once.
func (a *auditor) askRegistries(ctx context.Context, exams []*exam) {
	type entry struct{ registry, url, name string }
	holders := map[entry][]*exam{}
	for _, e := range exams {
		if o := e.origin; o.Entry != "" {
			key := entry{o.Registry, o.RegistryURL, o.Entry}
			holders[key] = append(holders[key], e)
		}
	}
	entries := slices.Collect(maps.Keys(holders))
	ctx, registries := gitstore.Together(ctx), registry.Overlay(a.home, nil)
	// It fails only if ctx ends, which Run reports.
	_ = parallel.Each(ctx, parallel.Network, len(entries), func(i int) error {
		listing, err := registries.Find(ctx, entries[i].registry, entries[i].url, entries[i].name)
		for _, e := range holders[entries[i]] {
			e.checkListed(listing, err)
		}
		return nil
	})
}

func (e *exam) checkListed(listing *distro.Listing, err error) {
	if err != nil {
		e.add(registryUnasked.failure(e.releaseFile(), err))
		return
	}
	o := e.origin
	label := fmt.Sprintf("version %s of %s/%s", o.Version, o.Registry, o.Entry)
	i := slices.IndexFunc(listing.Releases, func(r distro.ListedRelease) bool { return r.Tag == o.Tag && r.Commit == o.Commit })
	switch {
	case i < 0:
		e.add(releaseUnlisted.finding(e.releaseFile(), fmt.Sprintf("%s is not listed at commit %.12s", label, o.Commit)))
	case listing.Releases[i].Revoked != "":
		e.add(releaseRevoked.finding(e.releaseFile(), label+" is revoked: "+listing.Releases[i].Revoked))
	case listing.Releases[i].Yanked:
		e.add(releaseYanked.finding(e.releaseFile(), label+" is yanked"))
	}
}

// checkRevoked applies the revocations that the home remembers, whatever a registry says now.
func (a *auditor) checkRevoked(exams []*exam) []Finding {
	memory, err := revoked.Load(a.home.Root())
	if err != nil {
		return []Finding{memoryUnreadable.failure("", err)}
	}
	for _, e := range exams {
		record := memory.Binding(e.origin.Registry, e.origin.RegistryURL, e.origin.Commit).Find(e.origin.Commit, e.origin.Path, e.origin.Entry)
		if record != nil && !slices.ContainsFunc(e.findings, func(f Finding) bool { return f.Rule == releaseRevoked.id }) {
			e.add(releaseRevoked.finding(e.releaseFile(), record.String()))
		}
	}
	return nil
}

// releaseFile is where a finding about the release as a whole points.
func (e *exam) releaseFile() string {
	if e.ledger.IsLibrary() {
		return ""
	}
	return hermes.ManifestFile
}
