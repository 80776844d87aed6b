package distro

import (
	"context"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
)

// Registries turn names into sources. Package registry has the usual ones.
type Registries interface {
	// Find returns the current listing of a name. Where url is given, it is the
	// registry to ask; else registry names it, or is "" for whichever has it.
	Find(ctx context.Context, registry, url, name string) (*Listing, error)
}

// Listing is what a registry records of a distribution.
type Listing struct {
	Registry, URL string   // the registry's name and location
	Source, Path  string   // the distribution's repository, and its folder there
	Signers       []string // the SHA256 fingerprints of the keys that may sign it
	Releases      []ListedRelease
}

// ListedRelease is a version tag that a registry vouches for.
type ListedRelease struct {
	Tag, Commit string
	Yanked      bool
	// Revoked is the reason why nothing may install the commit, or "". It implies Yanked.
	Revoked string
}

// SetRegistries says who resolves [REGISTRY/]NAME from now on.
func (h *Home) SetRegistries(r Registries) { h.registries.Store(&r) }

// Registries returns what [Home.SetRegistries] was last given, or nil.
func (h *Home) Registries() Registries {
	if r := h.registries.Load(); r != nil {
		return *r
	}
	return nil
}

// lookUp gives a named source the location that its registry has for it.
func (r *resolver) lookUp(ctx context.Context) error {
	src := &r.src
	registries := r.opts.Registries
	if registries == nil {
		registries = r.home.Registries()
	}
	if registries == nil {
		return problem.New("%s is not a directory here, and no registry knows that name", Source{Registry: src.Registry, Name: src.Name}).Hint(sourceHint)
	}
	if o := r.opts.Installed; o != nil && src.Registry == "" && o.Entry == src.Name {
		src.Registry, src.registryURL = o.Registry, o.RegistryURL
	}
	listing, err := registries.Find(ctx, src.Registry, src.registryURL, src.Name)
	if err != nil {
		return err
	}
	r.listing, src.Registry = listing, listing.Registry
	listed, err := r.home.ListedSource(listing.Source, listing.Path)
	if err != nil {
		return problem.New("the entry of %s: %s", r.label(), err.Error()).Hint("tell the registry's keeper")
	}
	if IsOnDisk(listed.Location) && !IsOnDisk(listing.URL) {
		return problem.Refused("the entry of %s points at this machine's disk, which a remote registry may not", r.label()).
			Hint("tell the registry's keeper")
	}
	src.Location, src.Dir = listed.Location, listed.Dir
	return nil
}

// ListedSource reads the source and path of a registry's entry, which mean the
// same in any working directory. It is not API.
func (h *Home) ListedSource(location, dir string) (Source, error) {
	if hostForm().MatchString(location) {
		location = "https://" + location
	}
	wrong := problem.New("the address is not a git URL or an absolute path alone, without a login, folder or ref")
	if !schemeForm().MatchString(location) && !scpForm().MatchString(location) && !isLocal(location) {
		return Source{}, wrong
	}
	src := Source{Location: location}
	if !isLocal(location) { // whether a path exists is none of a remote registry's business
		var err error
		if src, err = h.ParseSource(location); err != nil {
			return Source{}, err
		}
	}
	if src.login != nil || src.Dir != "" || src.Ref != "" {
		return Source{}, wrong
	}
	src.Dir = "./" + dir
	return src.normal()
}

// label names the source in a message.
func (r *resolver) label() string {
	if r.listing == nil {
		return r.src.Location
	}
	return r.src.Registry + "/" + r.src.Name
}

func (r *resolver) listedSigners() string {
	if r.listing == nil {
		return ""
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(r.listing.Signers))), " ")
}

// useListedTags replaces the remote's refs by the listed tags at their recorded
// commits, and notes those that the remote has otherwise.
func (r *resolver) useListedTags() error {
	remote := make(map[string]gitstore.Ref, len(r.refs.Tags))
	for _, tag := range r.refs.Tags {
		remote[tag.Name] = tag
	}
	r.refs, r.yanked, r.disputed = &gitstore.Refs{}, map[string]bool{}, map[string]error{}
	for _, release := range r.listing.Releases {
		commit, err := blob.ParseID(release.Commit)
		if err != nil {
			return problem.New("the entry of %s, tag %s: %w", r.label(), release.Tag, err)
		}
		tag := remote[release.Tag]
		if tag.Commit != commit {
			now := "has no such tag"
			if tag.Exists() {
				now = "has it at " + tag.Commit.String()[:12]
			}
			r.disputed[release.Tag] = problem.Refused("registry %s records tag %s at commit %.12s, but %s %s", r.src.Registry, release.Tag, commit, r.src.Location, now).
				FlagHint("tell the author and the registry's keeper; --ref chooses another version")
			tag = gitstore.Ref{Name: release.Tag, ID: commit, Commit: commit}
		}
		r.refs.Tags, r.yanked[release.Tag] = append(r.refs.Tags, tag), release.Yanked || r.listsRevoked(release.Commit)
	}
	return nil
}

// undisputed leaves out the tags that the remote may be unable to send.
func (r *resolver) undisputed(refs []gitstore.Ref) []gitstore.Ref {
	return slices.DeleteFunc(slices.Clone(refs), func(ref gitstore.Ref) bool { return r.disputed[ref.Name] != nil })
}

// withdrawn reports whether no range is to choose c. A profile may keep a yanked
// release, since the way down is for the user to ask for, but not a revoked one.
// One whose revocation the registry has dropped is chosen, and so is refused.
func (r *resolver) withdrawn(c candidate) bool {
	if r.isInstalled(c.Commit) && r.recalled() {
		return true
	}
	has := r.isInstalled(c.Commit) && spelling.Same(c.version, r.installed.Version)
	return r.yanked[c.Name] && (!has || r.opts.ExplicitRef)
}

// atListedCommit resolves a commit to the release that has it.
func (r *resolver) atListedCommit(ctx context.Context, hex string) (*Release, error) {
	for _, c := range r.candidates() {
		if strings.HasPrefix(c.Commit.String(), hex) {
			return r.atTag(ctx, c.Ref)
		}
	}
	return nil, r.unknownRef()
}

// noteListing records in next the registry that it came through, if any.
func (r *resolver) noteListing(next *Origin) {
	next.Registry, next.RegistryURL, next.Entry = "", "", ""
	if r.listing == nil {
		return
	}
	next.Registry, next.RegistryURL, next.Entry = r.listing.Registry, r.listing.URL, r.src.Name
	if r.updating() && next.Source != r.installed.Source {
		r.warn("source-moved", "%s has moved from %s to %s", r.label(), r.installed.Source, next.Source)
	}
}

// IsOnDisk reports whether a location is a path or a file URL. It is not API.
func IsOnDisk(location string) bool {
	return isLocal(location) || strings.HasPrefix(location, "file://")
}
