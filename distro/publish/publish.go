// Package publish is the author's side of a distribution.
//
// [Init] starts a source directory and [Capture] fills one from a live profile.
// [Check] reads it strictly. [Prepare] plans a release, and [Plan.Apply] commits,
// tags and pushes it. All but Init scan for secrets, and refuse with an error
// that matches [distro.ErrRefused]. No result or error holds a secret's value.
package publish

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/check"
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
	undo    []func(context.Context) error

	head, tree blob.ID
	tag        gitstore.Ref // zero if it is to be made
	notes      string
	sign       bool

	bump, commit, pushBranch, pushTag bool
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
// changes nothing.
//
// If HEAD carries the tag of the manifest's version and nothing is uncommitted,
// that is the release whatever Bump says, so a command can safely be repeated.
func Prepare(ctx context.Context, home *distro.Home, dir string, opts Options) (*Plan, error) {
	if opts.Bump != "" && !slices.Contains(bumps, opts.Bump) {
		return nil, problem.Usage("--bump takes major, minor or patch").Hint("for an exact version, write it in %s and leave out --bump", hermes.ManifestFile)
	}
	s, err := source.Open(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if s.Repo == nil {
		return nil, problem.New("%s is not in a git repository", s.Path).Hint("make it one with: %s", shell.Line("git", "init", s.Path))
	}
	r := &releaser{home: home, dir: s.Path, repo: s.Repo, tree: s.Root, seen: check.Scanned{}, sign: opts.Sign}
	c, err := checkForRelease(ctx, s, r.seen)
	if err != nil {
		return nil, err
	}
	p := &Plan{releaser: r}
	if err := p.prepare(ctx, c, opts); err != nil {
		return nil, c.Scanner.RedactError(err)
	}
	p.Files, p.Warnings = c.Scanner.RedactAll(p.Files), c.Scanner.RedactAll(p.Warnings)
	p.Release, p.Remote, p.Branch, p.Notes = r.Release, r.to.Remote, r.to.Branch, r.notes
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
	if p.Files, err = c.Draft.Uncommitted(ctx); err != nil {
		return err
	}
	r.commit = len(p.Files) > 0
	if r.commit && !opts.All {
		return problem.New("%w", ErrUncommitted).Detail(problem.Abridge(p.Files)...)
	}
	if err := r.findDestination(ctx); err != nil {
		return err
	}
	r.Path, r.Name = c.Folder, c.Manifest.Name
	tags, err := r.versionTags(ctx)
	if err != nil {
		return err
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
	p.Tagged = r.tag.Exists()
	if p.Tagged {
		err = p.reuseTag(c, opts)
	} else {
		err = p.writeNotes(ctx, c, tags, version, opts.Message)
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
	return err
}

func (r *releaser) findBranch(ctx context.Context) (err error) {
	if operation := r.repo.Unfinished(); operation != "" {
		return problem.New("git is in the middle of a %s", operation).Hint("finish it, or run: %s", r.repo.Typed(operation, "--abort"))
	}
	if r.branch, err = r.repo.Branch(ctx); err != nil {
		return err
	} else if r.branch == "" {
		return problem.New("no branch is checked out").Hint("switch to the branch that the release belongs on: %s", r.repo.Typed("switch", "BRANCH"))
	}
	r.head, err = r.repo.Resolve(ctx, "HEAD")
	return err
}

func (r *releaser) findDestination(ctx context.Context) (err error) {
	if r.to, err = r.repo.Destination(ctx, r.branch); err != nil {
		return err
	}
	r.Source = distro.Source{Location: r.to.URL}.String()
	if !strings.Contains(r.Source, ":") && !filepath.IsAbs(r.Source) {
		r.Source = filepath.Join(r.repo.Top, r.Source)
	}
	r.remote, err = r.repo.RemoteRefs(ctx, r.to)
	return err
}

// compareWithRemote settles what has to be pushed.
func (r *releaser) compareWithRemote(ctx context.Context) error {
	tip := r.remote.Branch(r.to.Branch)
	behind := tip.Exists() && !r.repo.Contains(ctx, r.head, tip.Commit)
	r.pushTag = !r.remote.Tag(r.Tag).Exists()
	r.pushBranch = r.commit || !behind && tip.Commit != r.head
	// An existing tag stands on its own once it, or its commit, has reached the remote.
	if behind && (!r.tag.Exists() || r.pushTag && !r.repo.Contains(ctx, tip.Commit, r.head)) {
		return r.behind()
	}
	return nil
}

// behind names a pull that works whatever git's settings, and keeps local tags on the branch.
func (r *releaser) behind() error {
	err := problem.New("%s on %s has commits that yours lacks", r.to.Branch, r.to.Remote)
	if r.head.IsZero() { // the host has started the repository, as with a README
		return err.Hint("commit your files, and join the two: %s", r.repo.Typed("pull", "--no-rebase", "--allow-unrelated-histories", r.to.Remote, r.to.Branch))
	}
	return err.Hint("commit any changes, and bring those commits in: %s", r.repo.Typed("pull", "--no-rebase", r.to.Remote, r.to.Branch))
}
