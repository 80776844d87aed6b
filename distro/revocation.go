package distro

import (
	"context"
	"fmt"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/revoked"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
)

// Standing says whether a registry has withdrawn a release.
type Standing struct {
	// Yanked says that no range chooses it. A revoked release is yanked too.
	Yanked bool `json:"yanked,omitempty"`
	// Revoked is the reason why nothing installs it, or "".
	Revoked string `json:"revoked,omitempty"`
}

// loadRevocations remembers those of the listing, whichever Registries made it,
// and reads all that bind the source.
func (r *resolver) loadRevocations(ctx context.Context) (err error) {
	r.carried = gitstore.IsOffline(ctx)
	var seen []revoked.Record
	for _, release := range r.listed() {
		if release.Revoked != "" {
			seen = append(seen, revoked.Record{
				Registry: r.listing.Registry, URL: r.listing.URL, Name: r.src.Name,
				Version: TagVersionOf(release.Tag), Commit: release.Commit, Path: r.src.Dir, Reason: release.Revoked, Carried: r.carried,
			})
		}
	}
	if err := revoked.Remember(r.home.store.Waiting(ctx), r.home.Root(), seen); err != nil {
		return err
	}
	r.revoked, err = revoked.Load(r.home.Root())
	if r.listing != nil {
		r.revoked = r.revoked.Binding(r.listing.Registry, r.listing.URL, r.opts.heldCommit())
	}
	return err
}

func (o ResolveOptions) heldCommit() string {
	if o.Installed == nil {
		return ""
	}
	return o.Installed.Commit
}

func (r *resolver) listed() []ListedRelease {
	if r.listing == nil {
		return nil
	}
	return r.listing.Releases
}

// revocation returns that of the distribution at a commit, or nil.
func (r *resolver) revocation(commit string) *revoked.Record {
	return r.revoked.Find(commit, r.dir, r.src.Name)
}

func (r *resolver) revocationOf(o Origin) *revoked.Record {
	return r.revoked.Find(o.Commit, o.Path, r.src.Name)
}

func (r *resolver) standing(o Origin) Standing {
	if record := r.revocationOf(o); record != nil {
		return Standing{Yanked: true, Revoked: record.Reason}
	}
	return Standing{Yanked: r.yanked[o.Tag]}
}

func (r *resolver) listsRevoked(commit string) bool {
	return slices.ContainsFunc(r.listed(), func(l ListedRelease) bool { return l.Commit == commit && l.Revoked != "" })
}

// dropped reports whether the registry was asked, and does not list a revocation
// that the home remembers. A bundle may just be older than the revocation.
func (r *resolver) dropped(record *revoked.Record) bool {
	return r.listing != nil && !r.carried && !r.listsRevoked(record.Commit)
}

func (r *resolver) droppedNote(record *revoked.Record) string {
	if !record.IsFrom(r.listing.Registry, r.listing.URL) {
		return fmt.Sprintf("registry %s does not list the revocation of %s %s, which %s remembers from %s",
			r.src.Registry, record.Name, record.Version, revoked.File(r.home.Root()), record.URL)
	}
	return fmt.Sprintf("registry %s no longer lists the revocation of %s %s, and may have been rewound", r.src.Registry, record.Name, record.Version)
}

// recalled reports whether the installed release has to be left, downwards if need
// be. That takes a registry, so that one cannot move profiles which do not follow any.
func (r *resolver) recalled() bool {
	return r.listing != nil && r.revocationOf(r.installed) != nil
}

// good reports whether c is neither yanked nor revoked.
func (r *resolver) good(c candidate) bool {
	return !r.yanked[c.Name] && r.revocation(c.Commit.String()) == nil
}

// refuseRevoked returns nil for no record, and where the release is only to be read.
func (r *resolver) refuseRevoked(record *revoked.Record) error {
	if record == nil || r.opts.Inspect {
		return nil
	}
	err := r.refusal(record)
	if r.installed.Commit == record.Commit && !r.opts.ExplicitRef {
		err = err.Detail(r.whyStuck())
	}
	if r.refs != nil {
		for _, c := range r.candidates() {
			if c.stable() && r.good(c) {
				return err.FlagHint("give --ref another version or range; the highest good release is %s", c.version)
			}
		}
	}
	return err.Hint("ask the author for a new release; until then, uninstall this one wherever it runs")
}

func (r *resolver) refusal(record *revoked.Record) *problem.Error {
	err := problem.Refused("%w", *record)
	if r.dropped(record) {
		err = err.Detail(r.droppedNote(record)).Hint("tell the registry's keeper")
	}
	return err
}

// whyStuck says why an update does not leave the installed release.
func (r *resolver) whyStuck() string {
	switch {
	case r.installed.Follows == FollowsPinned:
		return "it is not replaced, because a ref or a rollback pins it"
	case r.listing == nil:
		return "it is not replaced, because its source offers nothing later"
	case r.installed.Follows == FollowsRange && !r.opts.NoMajor:
		return fmt.Sprintf("it is not replaced, because the range %q has no good release", r.installed.Ref)
	case r.opts.NoMajor:
		return "it is not replaced, because its ref and --no-major allow no good release"
	}
	return "it is not replaced, because there is no good stable release"
}

// refuseLocked refuses a locked release that is revoked.
func (r *resolver) refuseLocked(locked Origin) error {
	record := r.revocationOf(locked)
	if record == nil {
		return nil
	}
	return r.refusal(record).Hint("the lock names it; to lock a good release, run: hermes-distro lock --upgrade NAME")
}

// refuseRemembered is refuseLocked before any use of the network. Only for a
// refusal is the registry asked, to tell whether it still agrees.
func (h *Home) refuseRemembered(ctx context.Context, src Source, locked Origin, opts ResolveOptions) error {
	known, err := revoked.Load(h.Root())
	known = known.Binding(locked.Registry, locked.RegistryURL, opts.heldCommit())
	if err != nil || known.Find(locked.Commit, locked.Path, src.Name) == nil {
		return err
	}
	r, err := h.newResolver(ctx, src, opts)
	if err != nil {
		r = &resolver{src: src, revoked: known}
	}
	return r.refuseLocked(locked)
}

// noteStanding records and tells what is withdrawn, of the release and the installed one.
func (r *resolver) noteStanding(release *Release) {
	release.Standing, release.Replaces = r.standing(release.Origin), r.standing(r.installed)
	switch chosen, installed := r.revocationOf(release.Origin), r.revocationOf(r.installed); {
	case chosen != nil:
		r.warn("version-revoked", "%v", chosen)
	case installed != nil:
		r.warn("installed-revoked", "%v", installed)
	case release.Replaces.Yanked && release.Tag != r.installed.Tag:
		r.warn("installed-yanked", "the current version %s of %s is yanked", r.installed.Version, r.label())
	}
	if release.Yanked && release.Revoked == "" {
		r.warnOfRef("version-yanked", "can choose another", "version %s of %s is yanked", release.Version, r.label())
	}
	r.warnOfDropped()
}

// warnOfDropped names the forgotten revocations of releases that are listed or installed.
func (r *resolver) warnOfDropped() {
	commits := []string{r.installed.Commit}
	for _, release := range r.listed() {
		commits = append(commits, release.Commit)
	}
	for _, commit := range commits {
		if record := r.revocation(commit); record != nil && r.dropped(record) {
			r.warn("revocation-dropped", "%s; it stays revoked here", r.droppedNote(record))
		}
	}
}

// IsReturn reports whether r goes down from an installed release that is yanked
// or revoked to one that is neither.
func (r *Release) IsReturn(installed Origin) bool {
	return r.Replaces.Yanked && !r.Yanked && spelling.IsLower(r.Version, installed.Version)
}
