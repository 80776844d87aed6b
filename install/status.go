package install

import (
	"context"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
)

// Status lists what differs from the installed release: edited, deleted and
// linked files, and files added to a shipped skill. For config.yaml and cron
// jobs only values count, and Notes names them. It needs no network.
func (p *Profile) Status(ctx context.Context) ([]Change, error) {
	steps, _, err := p.drift(ctx, false)
	return changesOf(steps), err
}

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
