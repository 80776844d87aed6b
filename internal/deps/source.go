package deps

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/manifest"
)

const latest = "latest"

// Choice adjusts how a version of a source is chosen.
type Choice struct {
	// Ref takes the place of the one in the manifest.
	Ref            string
	AcceptMovedTag bool
	Trust          distro.Trust
}

// parse reads a source of the manifest, where a relative path starts at its folder.
func (p *Project) parse(text string) (distro.Source, error) {
	if strings.HasPrefix(text, ".") {
		text = p.dir.Path + "/" + text
	}
	return p.dir.Home.ParseSource(text)
}

// spell returns a source as the manifest is to have it: as it was typed where that
// says the same from the distribution's folder, and holds no login or home folder.
func (p *Project) spell(typed string, o distro.Origin) string {
	typed, _, _ = strings.Cut(strings.TrimSpace(typed), "#")
	if o.Entry != "" {
		return path.Join(o.Registry, o.Entry)
	}
	full := distro.Source{Location: o.Source, Dir: o.Path}
	relative := !filepath.IsAbs(typed) && !strings.HasPrefix(typed, "~")
	if filepath.IsAbs(o.Source) && relative || p.inRepository(o.Source) {
		if rel, err := filepath.Rel(p.dir.Path, o.Source); err == nil {
			full.Location = "./" + filepath.ToSlash(rel)
			return strings.Replace(full.String(), "./../", "../", 1)
		}
	}
	if rel, inside := source.RelativeTo(p.dir.Home.Hermes().UserHome, o.Source); inside {
		full.Location = path.Join("~", filepath.ToSlash(rel))
		return full.String()
	}
	if src, err := p.parse(typed); err == nil && src.Location == o.Source && src.Dir == o.Path && !secrets.HasLogin(typed) {
		return typed
	}
	return full.String()
}

// inRepository reports whether a location is a folder that every clone of the author's repository has.
func (p *Project) inRepository(location string) bool {
	top := p.dir.Path
	if p.dir.Repo != nil {
		top = p.dir.Repo.Top
	}
	_, inside := source.RelativeTo(top, location)
	return inside
}

// resolve chooses a release of src under the rules of an update from key's pin, if
// there is one. With stay it is the pin's own release.
func (p *Project) resolve(ctx context.Context, key string, src distro.Source, choice Choice, stay bool) (*distro.Release, error) {
	opts := distro.ResolveOptions{Library: key != baseKey, AcceptMovedTag: choice.AcceptMovedTag, Trust: choice.Trust}
	if pin, ok := p.pins[key]; ok {
		old := p.originOf(pin)
		opts.Installed, opts.ExplicitRef = &old, choice.Ref != "" || cmp.Or(src.Ref, latest) != cmp.Or(old.Ref, latest)
		if src.Name != "" && src.Name == old.Entry && src.Registry == old.Registry {
			listed := old.From() // the locked registry, whether or not this machine has added it
			listed.Ref = src.Ref
			src = listed
		}
		if stay && !old.Snapshot {
			return p.dir.Home.Locked(ctx, src, old, opts)
		}
	}
	// Other clones cannot have the uncommitted files of a repository on this machine.
	if src.Ref == "" && filepath.IsAbs(src.Location) && gitstore.IsRepository(src.Location) {
		src.Ref = latest
	}
	return p.dir.Home.Resolve(ctx, src, opts)
}

// next resolves what the manifest wants for key.
func (p *Project) next(ctx context.Context, key string, want manifest.Dependency, choice Choice, stay bool) (*upstream, error) {
	src, err := p.parse(want.Source)
	if err != nil {
		return nil, err
	}
	if secrets.HasLogin(want.Source) {
		return nil, problem.Refused("its source in %s holds a login, which would be published", p.manifestFile).
			Hint("take it out, and let a git credential helper supply it")
	}
	src.Ref = cmp.Or(want.Ref, src.Ref)
	release, err := p.resolve(ctx, key, src, choice, stay)
	if err != nil {
		return nil, err
	}
	return p.fetch(ctx, release)
}

// earlier gives the contents that a pin copied. It fetches the pin's commit on
// first use, and lacks a content only if the source no longer has that commit.
func (p *Project) earlier(ctx context.Context, key string) blob.Source {
	o := p.originOf(p.pins[key])
	return lazySource(sync.OnceValues(func() (blob.Source, error) {
		onDisk := filepath.IsAbs(o.Source) || strings.HasPrefix(o.Source, ".")
		repo := p.dir.Home.Repo(distro.Source{Location: o.Source})
		id, _ := blob.ParseID(o.Commit) // the zero id is in no repository
		if !repo.Has(id) && (o.Snapshot || onDisk && !gitstore.IsRepository(o.Source)) {
			return blob.Memory{}, nil
		}
		u, err := p.fetch(ctx, &distro.Release{Origin: o})
		switch {
		case errors.Is(err, fs.ErrNotExist) || gitcmd.CauseOf(err) == gitcmd.NotFound:
			return blob.Memory{}, nil
		case err != nil:
			return nil, problem.New("cannot fetch the locked version of %s again: %w", p.label(key), err).Inherit(err)
		case key == baseKey:
			return u.copiedBase(ctx, p.pins[key])
		}
		return repo, nil
	}))
}

// copiedBase gives the contents that a base's pin copied.
func (u *upstream) copiedBase(ctx context.Context, pin deplock.Pin) (blob.Source, error) {
	base, err := u.renderBase(ctx)
	if err != nil {
		return nil, err
	}
	for name, keys := range pin.Overridden {
		data, err := base.Read(name)
		if err == nil {
			data, err = withoutValues(name, data, keys)
		}
		if err != nil {
			return nil, err
		}
		base.Rendered.Add(data)
	}
	return base, nil
}

type lazySource func() (blob.Source, error)

func (l lazySource) Open(id blob.ID) (io.ReadCloser, error) {
	src, err := l()
	if err != nil {
		return nil, err
	}
	return src.Open(id)
}
