// Package publish is the author's side of a distribution.
//
// [Init] starts a source directory and [Capture] fills one from a live profile.
// [Check] reads it strictly. [Prepare] plans a release, and [Plan.Apply] commits,
// tags and pushes it. All but Init scan for secrets, and refuse with an error
// that matches [distro.ErrRefused]. No result or error holds a secret's value.
package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/check"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/worktree"
)

// ErrUncommitted matches the error of [Prepare] for changes that [Options.All] would include.
var ErrUncommitted = errors.New("there are uncommitted changes")

// Options adjust [Prepare].
type Options struct {
	// Bump is "major", "minor" or "patch", or "" for the manifest's version as it is.
	Bump string
	// All commits the uncommitted changes in the distribution's folder too.
	All bool
	// Message heads the tag's notes, above the list of what changed.
	Message string
	// Sign signs the tag as the author's git is configured to.
	Sign bool
	// IfNew makes the plan empty if the remote has the manifest's version, on
	// whatever commit. It also allows what a CI job has: a shallow clone without
	// tags or a git identity, whose HEAD is detached or behind its branch. The
	// plan fetches the commits that it needs. IfNew excludes Bump.
	IfNew bool

	ifChanged bool // see PrepareAll
}

func (o Options) validate() error {
	switch {
	case o.Bump == "":
		return nil
	case o.IfNew:
		return problem.Usage("--if-new and --bump cannot be combined").Hint("--if-new publishes the version in %s, so raise it there", hermes.ManifestFile)
	case !slices.Contains(bumps, o.Bump):
		return problem.Usage("--bump takes major, minor or patch").Hint("for an exact version, write it in %s and leave out --bump", hermes.ManifestFile)
	}
	return nil
}

// Release says where a version of a distribution is published.
type Release struct {
	// Source is the remote's address, without any password.
	Source string `json:"source"`
	// Path is the distribution's folder in it; empty for the top.
	Path    string `json:"path"`
	Name    string `json:"name"`
	Version string `json:"version"`
	Tag     string `json:"tag"`
	// Commit is empty in a plan that has yet to make it.
	Commit string `json:"commit"`
}

// Plan is a release that has passed every check and is not yet pushed. Its
// fields are for showing; changing them has no effect on [Plan.Apply].
type Plan struct {
	Release
	// Previous is the version that Notes compare with; empty for the first.
	Previous string `json:"previous,omitempty"`
	Remote   string `json:"remote"`
	Branch   string `json:"branch"`
	// Files are the paths that a new commit will change.
	Files []string `json:"files"`
	// Commits counts the existing commits that the push will send.
	Commits int `json:"commits"`
	// Tagged says that the tag exists already, and is used as it is.
	Tagged   bool     `json:"tagged"`
	Notes    string   `json:"notes"`
	Warnings []string `json:"warnings"`
	// Library says that the release has skills, and no persona or settings.
	Library bool `json:"-"`
	// TagOnly says that Branch on the remote has the commit already.
	TagOnly bool `json:"-"`
	// Out says that the version is left as the remote has it, under [Options.IfNew]
	// or [PrepareAll]. Apply sets it if another release of that version came first.
	Out bool `json:"-"`
	// Listing is the registry's change after [Plan.ListIn]. It is nil until the
	// tag is pushed.
	Listing *registry.Change `json:"-"`

	releaser *releaser
}

// releaser holds what Apply acts on, out of the caller's reach.
type releaser struct {
	Release
	home    *distro.Home
	dir     string
	repo    *worktree.WorkTree
	branch  string
	to      worktree.Destination
	remote  *gitstore.Refs
	scanner *secrets.Scanner
	seen    check.Scanned
	listing *listing // nil without ListIn
	opts    Options
	killed  *attempt // the release that this one finishes, if any
	fault   error    // of the check, which does not stop a version that is out
	undo    []func(context.Context) error

	head, tree blob.ID
	tag        gitstore.Ref // zero if it is to be made
	notes      string
	entries    map[string]blob.Entry // the folder as it was planned
	commits    int                   // that the remote lacks

	bump, commit, pushBranch, pushTag, out bool
}

// Empty reports whether the release is published already and, after
// [Plan.ListIn], listed too.
func (p *Plan) Empty() bool {
	r := p.releaser
	return !r.pushes() && (r.listing == nil || r.listing.change != nil && !r.listing.change.Needed)
}

func (r *releaser) pushes() bool { return r.pushBranch || r.pushTag }

// Prepare plans a release of the distribution in dir. It checks it as [Check]
// does, asks the remote what it has, and scans all that it lacks for secrets. It
// changes nothing, except to tidy up after a release that was killed, which the
// plan then finishes.
//
// If HEAD carries the tag of the manifest's version and nothing is uncommitted,
// that is the release whatever Bump says, so a command can safely be repeated.
func Prepare(ctx context.Context, home *distro.Home, dir string, opts Options) (*Plan, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	at, err := source.Locate(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	if at.Repo != nil && at.HasManifest() {
		unlock, err := at.Repo.Lock(ctx)
		if err == nil {
			defer unlock()
		} else if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) { // planning needs no write
			return nil, err
		}
	}
	return prepare(ctx, home, dir, opts)
}

// prepare needs the checkout's lock.
func prepare(ctx context.Context, home *distro.Home, dir string, opts Options) (*Plan, error) {
	s, err := source.Locate(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	var killed *attempt
	if s.Repo != nil {
		if killed, err = recoverAttempt(ctx, s.Repo); err != nil {
			return nil, err
		}
	}
	s, err = source.Open(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if s.Repo == nil {
		return nil, problem.New("%s is not in a git repository", s.Path).Hint("make it one with: %s", shell.Line("git", "init", s.Path))
	}
	r := &releaser{home: home, dir: s.Path, repo: s.Repo, tree: s.Root, seen: check.Scanned{}, opts: opts, killed: killed}
	c, err := checkDir(ctx, s, r.seen)
	if err != nil {
		return nil, err
	}
	r.fault = c.refusal()
	if r.fault != nil && (!opts.IfNew || c.Payload == nil) {
		return nil, r.fault
	}
	r.entries, r.Path, r.Name = c.Entries, c.Folder, c.Manifest.Name
	p := &Plan{Library: c.IsLibrary(), releaser: r}
	if err := p.prepare(ctx, c, opts); err != nil {
		return nil, c.Scanner.RedactError(err)
	}
	p.Files, p.Warnings = c.Scanner.RedactAll(p.Files), c.Scanner.RedactAll(p.Warnings)
	p.Release, p.Remote, p.Branch, p.Notes, p.Out = r.Release, r.to.Remote, r.to.Branch, r.notes, r.out
	return p, nil
}

func (p *Plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

func (p *Plan) prepare(ctx context.Context, c *checked, opts Options) (err error) {
	r := p.releaser
	for _, f := range c.report().Findings {
		p.warn("%s", f)
	}
	// The message is scanned first, as advice on a later error may repeat it.
	if err := secrets.Refusal(c.Scanner.Text("the tag's notes", opts.Message)); err != nil {
		return err
	}
	if err := r.findBranch(ctx); err != nil {
		return err
	}
	if opts.IfNew || opts.ifChanged {
		if err := p.findOut(ctx, c); err != nil || r.out {
			return err
		}
	}
	if r.fault != nil {
		return r.fault
	}
	if p.Files, err = c.Draft.Uncommitted(ctx); err != nil {
		return err
	}
	r.commit = len(p.Files) > 0
	if r.commit && r.branch == "" {
		return problem.New("there are uncommitted changes, and no branch is checked out to commit them on").Detail(problem.Abridge(p.Files)...).
			Hint("remove them, or have git ignore them")
	}
	if r.commit && !opts.All {
		if ours, err := r.onlyVersionSet(c, p.Files); !ours {
			return cmp.Or[error](err, problem.New("%w", ErrUncommitted).Detail(problem.Abridge(p.Files)...))
		}
	}
	if err := p.findDestination(ctx); err != nil {
		return err
	}
	tags, err := r.versionTags(ctx, c.Objects)
	if err != nil {
		return err
	}
	if r.resumes(c, tags) {
		opts.Bump = ""
		p.warn("this finishes the release of %s, which was cut short", r.killed.Version)
	}
	if own := source.StrictVersion(c.Manifest.Version); opts.ifChanged && own != nil && !slices.ContainsFunc(tags, hasVersion(own)) {
		opts.Bump = ""
	}
	version, err := r.chooseVersion(c, tags, opts.Bump)
	if err != nil {
		return err
	}
	if name := c.FromTop(hermes.ManifestFile); r.bump && !slices.Contains(p.Files, name) {
		p.Files = append(p.Files, name)
	}
	if err := r.compareWithRemote(ctx); err != nil {
		return err
	}
	p.Tagged, p.TagOnly = r.tag.Exists(), !r.pushBranch
	if p.Tagged && opts.Bump != "" {
		p.warn("the version is not raised, because nothing has changed since %s; for a new release of the same files, raise it in %s", r.Tag, hermes.ManifestFile)
	}
	if p.Tagged {
		err = p.reuseTag(c, opts)
	} else {
		err = p.writeNotes(ctx, c, tags, version, opts.Message)
	}
	if err == nil && p.Empty() && r.killed != nil {
		return r.settle(ctx)
	}
	if err != nil || p.Empty() {
		return err
	}
	if main := r.remote.Default; main.Exists() && main.Name != r.to.Branch {
		p.warn("the release is made on %s, not on the default branch %s; recipients get it all the same", r.to.Branch, main.Name)
	}
	if r.scanner, err = c.historyScanner(); err != nil {
		return err
	}
	p.Commits, err = r.scanOutgoing(ctx, c.Objects, r.head)
	r.commits = p.Commits
	return err
}

func (r *releaser) findBranch(ctx context.Context) (err error) {
	if operation := r.repo.Unfinished(); operation != "" {
		return problem.New("git is in the middle of a %s", operation).Hint("finish it, or run: %s", r.repo.Typed(operation, "--abort"))
	}
	if r.branch, err = r.repo.Branch(ctx); err != nil {
		return err
	} else if r.branch == "" && !r.opts.IfNew {
		return problem.New("no branch is checked out").Hint("switch to the branch that the release belongs on: %s", r.repo.Typed("switch", "BRANCH"))
	}
	r.head, err = r.repo.Resolve(ctx, "HEAD")
	return err
}

func (p *Plan) findDestination(ctx context.Context) (err error) {
	r := p.releaser
	if r.remote != nil {
		return nil
	}
	if r.to, err = r.repo.Destination(ctx, r.branch); err != nil {
		return err
	}
	r.Source = distro.Source{Location: r.to.URL}.String()
	if !strings.Contains(r.Source, ":") && !filepath.IsAbs(r.Source) {
		r.Source = filepath.Join(r.repo.Top, r.Source)
	}
	r.remote, err = r.repo.RemoteRefs(ctx, r.to)
	if gitcmd.CauseOf(err) == gitcmd.NotFound && !distro.IsOnDisk(r.Source) {
		p.warn("%s does not exist, or you may not see it; the push will create it if its host allows that", r.Source)
		r.remote = &gitstore.Refs{}
		return nil
	}
	return err
}

// compareWithRemote settles what has to be pushed.
func (r *releaser) compareWithRemote(ctx context.Context) error {
	if r.branch == "" {
		r.pushTag = true
		return r.findRemoteBranch(ctx)
	}
	tip := r.remote.Branch(r.to.Branch)
	if r.opts.IfNew {
		if err := r.repo.Fetch(ctx, r.to, "heads", tip); err != nil {
			return err
		}
	}
	ahead, err := r.repo.Contains(ctx, r.head, tip.Commit)
	if err != nil {
		return err
	}
	behind := tip.Exists() && !ahead
	r.pushTag = !r.remote.Tag(r.Tag).Exists()
	r.pushBranch = r.commit || !behind && tip.Commit != r.head
	// An existing tag stands on its own once it, or its commit, has reached the remote.
	if !behind || r.tag.Exists() && !r.pushTag {
		return nil
	}
	if reached, err := r.repo.Contains(ctx, tip.Commit, r.head); err != nil || reached && (r.tag.Exists() || r.opts.IfNew && !r.commit) {
		return err
	}
	return r.behind()
}

// behind names a pull that works whatever git's settings, and keeps local tags on the branch.
func (r *releaser) behind() error {
	err := problem.New("%s on %s has commits that yours lacks", r.to.Branch, r.to.Remote)
	if r.head.IsZero() { // the host has started the repository, as with a README
		return err.Hint("commit your files, and join the two: %s", r.repo.Typed("pull", "--no-rebase", "--allow-unrelated-histories", r.to.Remote, r.to.Branch))
	}
	return err.Hint("commit any changes, and bring those commits in: %s", r.repo.Typed("pull", "--no-rebase", r.to.Remote, r.to.Branch))
}
