package publish

import (
	"context"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// listing is the part of a plan that lists the release in a registry.
type listing struct {
	set    *registry.Set
	entry  registry.Publication
	change *registry.Change // nil until the tag is pushed
}

// ListIn makes Apply also list the release in the registry of set called name.
// The entry goes to branch or, if that is "", to the default branch. ListIn
// changes nothing, and fails if the registry would refuse the release.
func (p *Plan) ListIn(ctx context.Context, set *registry.Set, name, branch string) error {
	r := p.releaser
	entry := registry.Publication{Registry: name, Branch: branch, Name: r.Name, Source: distro.Source{Location: r.Source, Dir: r.Path, Ref: r.Tag}}
	err := set.Admit(ctx, entry, r.opts.Sign, r.tag.Exists())
	if err != nil && r.pushes() && r.overtaken(ctx) { // the other release may be listed too
		p.Release, p.Out, err = r.Release, true, nil
	}
	if err != nil {
		return err
	}
	r.listing = &listing{set: set, entry: entry}
	if r.pushes() {
		return nil
	}
	return r.unlisted(p.planListing(ctx))
}

// planListing reads the entry from the pushed tag, so that no entry names a tag
// that does not exist.
func (p *Plan) planListing(ctx context.Context) (err error) {
	l := p.releaser.listing
	p.releaser.home.Repo(l.entry.Source).ForgetRefs() // they may have been read before the push
	if l.change, err = l.set.PlanRelease(ctx, l.entry); err == nil {
		p.Listing = new(*l.change)
	}
	return err
}

func (p *Plan) list(ctx context.Context) error {
	l := p.releaser.listing
	if l.change == nil {
		if err := p.planListing(ctx); err != nil {
			return err
		}
	}
	if !l.change.Needed {
		return nil
	}
	return l.change.Apply(ctx)
}

// unlisted explains a failure to list the release, and passes nil through.
func (r *releaser) unlisted(err error) error {
	if err == nil {
		return nil
	}
	return problem.New("%s is published, but not listed: %w", r.Tag, err).Inherit(err).Hint("once that is mended, run the same command again")
}
