package distro

import (
	"context"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
)

// latest resolves to the highest stable tag, or else to the default branch.
func (r *resolver) latest(ctx context.Context) (*Release, error) {
	candidates, err := r.offered(ctx, candidate.stable)
	if err != nil {
		return nil, err
	}
	ahead := r.continues(FollowsBranch) && !r.installed.Tagged && r.listing == nil
	if ahead {
		candidates = filter(candidates, r.catchesUp)
	}
	release, cause, err := r.choose(ctx, FollowsTags, candidates)
	switch {
	case err != nil:
		return nil, err
	case release != nil:
		if branch := r.refs.Default; !r.updating() || r.opts.CompareBranch && branch.Commit.String() != release.Commit {
			if !r.opts.Library {
				err = r.fetch(ctx, branch)
			}
			if err == nil {
				err = r.compareDefaultBranch(release.Origin)
			}
		}
		return release, err
	case cause != nil && !ahead:
		return nil, cause
	case r.listing != nil:
		return nil, r.withChoices(problem.New("%s has no stable release that can be installed", r.label()).Detail(r.warningLines()...))
	case r.installed.Tagged:
		gone := problem.New("%s no longer has a usable version tag", r.src.Location).Detail(r.warningLines()...)
		if r.refs.Default.Exists() {
			return nil, gone.FlagHint("to follow its default branch instead, give --ref %s", r.refs.Default.Name)
		}
		return nil, r.withChoices(gone)
	}
	return r.defaultBranch(ctx)
}

// offered locates the distribution and returns the candidates that are wanted.
// The likely choice shares a request with the default branch.
func (r *resolver) offered(ctx context.Context, wanted func(candidate) bool) ([]candidate, error) {
	guess := filter(r.candidates(), wanted)
	likely := max(slices.IndexFunc(guess, func(c candidate) bool { return !c.loose }), 0)
	if err := r.locate(ctx, refsOf(guess[:min(likely+1, maxMisses, len(guess))])...); err != nil {
		return nil, err
	}
	offered := filter(r.candidates(), func(c candidate) bool { return wanted(c) && !r.withdrawn(c) })
	if len(offered) == 0 && r.recalled() && !r.opts.ExplicitRef {
		return nil, r.refuseRevoked(r.revocationOf(r.installed))
	}
	return r.withinMajor(offered), nil
}

// catchesUp reports whether a profile on the default branch can move to c
// without going back in time.
func (r *resolver) catchesUp(c candidate) bool {
	if spelling.Same(c.version, r.installed.Version) {
		return r.isInstalled(c.Commit) || c.Commit == r.refs.Default.Commit
	}
	return !spelling.IsLower(c.version.String(), r.installed.Version)
}

// compareDefaultBranch tells of a version that the author has not tagged. The
// store has to have the branch's tip.
func (r *resolver) compareDefaultBranch(newest Origin) error {
	branch := r.refs.Default
	if !branch.Exists() || r.opts.Library {
		return nil
	}
	tip, err := r.read(branch.Commit, "")
	if err == nil && spelling.IsLower(newest.Version, tip.version) {
		r.warnOfRef("branch-ahead", branch.Name+" follows the branch",
			"branch %s declares version %s, but the newest usable tag is %s", branch.Name, tip.version, newest.Tag)
	}
	return payload.ReadFailure(err)
}

func (r *resolver) inRange(ctx context.Context, wanted *semver.Constraints) (*Release, error) {
	candidates, err := r.offered(ctx, func(c candidate) bool { return wanted.Check(c.version) })
	if err != nil {
		return nil, err
	}
	release, cause, err := r.choose(ctx, FollowsRange, candidates)
	switch {
	case err != nil:
		return nil, err
	case cause != nil:
		return nil, cause
	case release == nil:
		return nil, r.withChoices(problem.New("%s has no version in the range %q", r.label(), r.src.Ref).Detail(r.warningLines()...))
	}
	release.Newer = r.newer(release.Origin, func(v *semver.Version) bool { return !wanted.Check(v) })
	return release, nil
}

// tagSkipped is the rule of the warning for a tag that cannot be installed.
const tagSkipped = "tag-skipped"

// maxMisses is how many loose tags of one prefix are read in vain before the rest
// are left unread, so that a thousand nightly builds are not all fetched.
const maxMisses = 5

// choose returns the first usable candidate and warns of those before it. If
// there is none, cause is what is wrong with the first that is a release of
// this distribution at all.
func (r *resolver) choose(ctx context.Context, follows Follows, candidates []candidate) (release *Release, cause, err error) {
	misses := map[string]int{}
	worthReading := func(c candidate) bool {
		return !c.loose || c.Name == r.installed.Tag || misses[spelling.Read(c.Name, r.name).Prefix] < maxMisses
	}
	for i, c := range candidates {
		if !worthReading(c) {
			continue
		}
		if err := r.disputed[c.Name]; err != nil {
			return nil, nil, err
		}
		found, ok := r.asInstalled(c.Commit)
		if !ok || c.shared && !found.agrees(c) {
			// The first nearly always does; each further request asks for more.
			if len(r.repo.Part(r.dir).Missing(c.Ref)) > 0 {
				next := filter(candidates[i:], worthReading)
				if err := r.fetch(ctx, refsOf(next[:min(3*len(r.skipped)+1, len(next))])...); err != nil {
					return nil, nil, err
				}
			}
			var skip *unusable
			if found, skip, err = r.checkTag(ctx, c); err != nil {
				return nil, nil, err
			} else if skip != nil {
				r.warn(tagSkipped, "skipped %s: %s", c.Name, skip.reason)
				r.skipped[c.Name] = true
				if c.loose && skip.cause == nil {
					misses[spelling.Read(c.Name, r.name).Prefix]++
				}
				if cause == nil {
					cause = skip.cause
				}
				continue
			}
		}
		release, err = r.tagged(follows, c, found)
		return release, nil, err
	}
	return nil, cause, nil
}

func refsOf(candidates []candidate) []gitstore.Ref {
	refs := make([]gitstore.Ref, len(candidates))
	for i, c := range candidates {
		refs[i] = c.Ref
	}
	return refs
}

// tagged makes the release for a tag, whose version is nil if it has none.
func (r *resolver) tagged(follows Follows, c candidate, found distribution) (*Release, error) {
	release := r.release(follows, found)
	release.Tag = c.Name
	if c.version != nil {
		release.Version, release.Tagged = c.version.String(), true
	}
	if r.isInstalled(c.Commit) {
		return release, nil
	}
	if c.version != nil && !found.agrees(c) {
		r.warn("tag-version", "tag %s has a manifest that says version %s; the tag counts", c.Name, found.version)
	}
	if c.Annotated() {
		tag, err := r.repo.Tag(c.ID)
		if err != nil {
			return nil, err
		}
		release.Notes = tag.Notes
	}
	return release, nil
}

// firstFew shortens a list for a message.
func firstFew(items []string, n int) []string {
	if len(items) <= n+1 {
		return items
	}
	return append(items[:n:n], fmt.Sprintf("and %d more", len(items)-n))
}
