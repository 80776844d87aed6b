package install

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/adopt"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// Origin returns the release that the profile holds. For a profile that Hermes
// installed, it fetches the source's history and finds the release there.
func (p *Profile) Origin(ctx context.Context) (distro.Origin, error) {
	if p.adoptable() && p.Manifest.Source != "" {
		if err := p.adoptOwnSource(ctx); err != nil {
			return distro.Origin{}, problem.New("cannot take %s over from Hermes: %w", p.Name, err).Inherit(err).
				Hint("if its source has moved, run: hermes-distro install SOURCE --name %s --force", p.Name)
		}
	}
	r, err := p.installed()
	if err != nil {
		return distro.Origin{}, err
	}
	return r.Origin, nil
}

// adoptable reports whether the profile holds a distribution that no receipt
// describes.
func (p *Profile) adoptable() bool { return p.state == nil && p.Manifest != nil }

// adoptOwnSource keeps to the source and ref of an outdated receipt: the user
// chose those, and Hermes's stamp cannot express them.
func (p *Profile) adoptOwnSource(ctx context.Context) error {
	if p.stored.origin() != nil {
		return p.adopt(ctx, p.stored.From(), true)
	}
	src, err := p.home.ParseSource(p.Manifest.Source)
	if err != nil {
		return err
	}
	// Hermes can install a repository's sub-folder only by its path. The history
	// is then that of the checkout around it, provided that this tracks the folder.
	if within, ok := inCheckout(src); ok {
		if err := p.adopt(ctx, within, true); err == nil && !p.state.Snapshot {
			return nil
		}
	}
	return p.adopt(ctx, src, true)
}

// previousOrigin returns the release that one from src would replace, and adopts
// the profile from src if need be. After an uninstall the result holds only the
// signer that was trusted. It is nil if there is neither a release nor a signer.
func (p *Profile) previousOrigin(ctx context.Context, src distro.Source) (*distro.Origin, error) {
	if p.adoptable() {
		stamped, err := p.home.ParseSource(p.Manifest.Source)
		if err := p.adopt(ctx, src, err == nil && stamped.Location == src.Location); err != nil {
			return nil, err
		}
	}
	if p.state != nil {
		return p.state.origin(), nil
	}
	entries, err := p.entries()
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	if before := entries[len(entries)-1].Before; before != nil && before.Trusted != "" {
		return new(distro.Origin{}.KeepingTrust(before.Origin)), nil
	}
	return nil, nil
}

// inCheckout names a directory as a folder of the git work tree above it.
func inCheckout(src distro.Source) (_ distro.Source, ok bool) {
	if !filepath.IsAbs(src.Location) || gitstore.IsRepository(src.Location) {
		return src, false
	}
	for !gitstore.IsRepository(src.Location) {
		parent := filepath.Dir(src.Location)
		if parent == src.Location {
			return src, false
		}
		src.Location, src.Dir = parent, path.Join(filepath.Base(src.Location), src.Dir)
	}
	return src, true
}

// adopt gives the profile, in memory, the receipt that Hermes did not write.
// own says that the profile is known to come from src.
func (p *Profile) adopt(ctx context.Context, src distro.Source, own bool) error {
	revisions, err := p.home.Revisions(ctx, src)
	if err != nil {
		return err
	}
	disk := reconcile.NewDisk(p.Dir)
	search := adopt.Search{Disk: disk}
	var found *receipt
	var walk adopt.Walk
	var refusal error // of the newest revision
	for _, rev := range revisions {
		repo := p.home.Store().Repo(rev.Source, nil)
		id, err := blob.ParseID(rev.Commit)
		if err != nil {
			return err
		}
		commit, err := repo.Commit(id)
		if err != nil {
			return err
		}
		walk.Objects = repo
		changes, m, err := walk.Step(ctx, commit.Tree, rev.Path)
		if ctx.Err() != nil || errors.Is(err, adopt.ErrUnreadable) {
			return cmp.Or(ctx.Err(), err)
		}
		if err != nil {
			refusal = cmp.Or(refusal, err)
			continue // Hermes could not have installed this revision
		}
		likeliest := search.Add(changes, p.stampedFrom(m, own), rev.Snapshot)
		if likeliest {
			found = &receipt{Format: stateFormat, Adopted: true, Receipt: Receipt{
				Origin: rev.Origin, InstalledAt: p.Manifest.InstalledAt,
			}}
		}
	}
	if found == nil {
		return problem.New("no revision of %s can be installed: %w", src, cmp.Or(refusal, errors.New("none has a valid manifest")))
	}
	search.Blobs = p.home.Blobs(ctx, found.Origin, false)
	if p.adopted, err = search.Bases(); err != nil {
		return err
	}
	generated := p.generatedFiles()
	for name := range generated {
		p.adopted.Set(name, disk.Look(name).File) // Hermes wrote them, so they hold no edit
	}
	if m := *p.Manifest; secrets.HasLogin(m.Source) {
		m.Source = secrets.WithoutLogin(m.Source)
		p.scrubbed = m.Marshal()
		p.adopted[hermes.ManifestFile] = blob.FileOf(p.scrubbed)
	}

	found.Version = p.Manifest.Version
	if old := p.stored; old != nil && old.Source == found.Source && old.Ref != "" {
		found.Ref, found.Follows, found.Tagged = old.Ref, old.Follows, old.Tagged
	}
	if p.stored != nil {
		found.Origin = found.KeepingTrust(p.stored.Origin)
	}
	found.Bases = blob.Sum(encodeBases(p.adopted))
	for _, name := range p.adopted.Paths() {
		if generated[name] || format.Profile.Of(name).ByValue() { // no commit holds these as installed
			found.Objects = append(found.Objects, p.adopted[name].ID)
		}
	}
	p.state = found
	return disk.Err()
}

// stampedFrom reports whether Hermes may have made the profile's manifest from
// m. In a source other than the profile's own the version alone does not tell:
// two distributions can both be at 1.0.0.
func (p *Profile) stampedFrom(m *manifest.Manifest, ownSource bool) bool {
	stamp := p.Manifest
	return m.Version == stamp.Version &&
		(ownSource || m.Name == stamp.Name || m.Description != "" && m.Description == stamp.Description)
}
