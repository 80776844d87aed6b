package publish

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/shell"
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

	job *job
}

// job is what Apply acts on.
type job struct {
	Release
	home    *distro.Home
	dir     string
	repo    *gitstore.WorkTree
	branch  string
	to      gitstore.Destination
	remote  *gitstore.Refs
	scanner *secrets.Scanner
	seen    scanned

	head, tree blob.ID
	tag        gitstore.Ref // zero if it is to be made
	notes      string
	sign       bool

	bump, commit, pushBranch, pushTag bool
}

// Empty reports whether the release is published already.
func (p *Plan) Empty() bool { return !p.job.pushBranch && !p.job.pushTag }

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
	s, err := open(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if s.repo == nil {
		return nil, problem.New("%s is not in a git repository", s.dir).Hint("make it one with: %s", shell.Line("git", "init", s.dir))
	}
	j := &job{home: home, dir: s.dir, repo: s.repo, tree: s.root, seen: scanned{}, sign: opts.Sign}
	c, err := s.check(ctx, j.seen)
	if err != nil {
		return nil, err
	}
	if err := c.refusal(); err != nil {
		return nil, err
	}
	p := &Plan{job: j}
	if err := p.prepare(ctx, c, opts); err != nil {
		return nil, c.scanner.RedactError(err)
	}
	p.Files, p.Warnings = c.scanner.RedactAll(p.Files), c.scanner.RedactAll(p.Warnings)
	p.Release, p.Remote, p.Branch, p.Notes = j.Release, j.to.Remote, j.to.Branch, j.notes
	return p, nil
}

func (p *Plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

func (p *Plan) prepare(ctx context.Context, c *checker, opts Options) (err error) {
	j := p.job
	for _, f := range c.report.Findings {
		p.warn("%s", f)
	}
	// The message is scanned first, as advice on a later error may repeat it.
	if err := secrets.Refusal(c.scanner.Text("the tag's notes", opts.Message)); err != nil {
		return err
	}
	if err := j.findBranch(ctx); err != nil {
		return err
	}
	if p.Files, err = c.draft.Uncommitted(ctx); err != nil {
		return err
	}
	if j.commit = len(p.Files) > 0; j.commit && !opts.All {
		return problem.New("%w", ErrUncommitted).Detail(abridged(p.Files)...)
	}
	if err := j.findDestination(ctx); err != nil {
		return err
	}
	j.Path, j.Name = c.folder, c.Manifest.Name
	tags, err := j.versionTags(ctx)
	if err != nil {
		return err
	}
	version, err := j.chooseVersion(c, tags, opts.Bump)
	if err != nil {
		return err
	}
	if name := c.fromTop(hermes.ManifestFile); j.bump && !slices.Contains(p.Files, name) {
		p.Files = append(p.Files, name)
	}
	if err := j.compareWithRemote(ctx); err != nil {
		return err
	}
	if p.Tagged = j.tag.Exists(); p.Tagged {
		err = p.reuseTag(c, opts)
	} else {
		err = p.writeNotes(ctx, c, tags, version, opts.Message)
	}
	if err != nil || p.Empty() {
		return err
	}
	if main := j.remote.Default; main.Exists() && main.Name != j.to.Branch {
		p.warn("the release is made on %s, not on the default branch %s; recipients get it all the same", j.to.Branch, main.Name)
	}
	if j.scanner, err = c.historyScanner(); err != nil {
		return err
	}
	p.Commits, err = j.scanOutgoing(ctx, c.objects, j.head)
	return err
}

func abridged(paths []string) []string {
	const most = 10
	if len(paths) <= most {
		return paths
	}
	return append(slices.Clone(paths[:most]), fmt.Sprintf("and %d more", len(paths)-most))
}

func (j *job) findBranch(ctx context.Context) (err error) {
	if operation := j.repo.Unfinished(); operation != "" {
		return problem.New("git is in the middle of a %s", operation).Hint("finish it, or run: %s", j.repo.Typed(operation, "--abort"))
	}
	if j.branch, err = j.repo.Branch(ctx); err != nil {
		return err
	} else if j.branch == "" {
		return problem.New("no branch is checked out").Hint("switch to the branch that the release belongs on: %s", j.repo.Typed("switch", "BRANCH"))
	}
	j.head, err = j.repo.Resolve(ctx, "HEAD")
	return err
}

func (j *job) findDestination(ctx context.Context) (err error) {
	if j.to, err = j.repo.Destination(ctx, j.branch); err != nil {
		return err
	}
	if j.Source = (distro.Source{Location: j.to.URL}).String(); !strings.Contains(j.Source, ":") && !filepath.IsAbs(j.Source) {
		j.Source = filepath.Join(j.repo.Top, j.Source)
	}
	j.remote, err = j.repo.RemoteRefs(ctx, j.to)
	return err
}

// compareWithRemote settles what has to be pushed.
func (j *job) compareWithRemote(ctx context.Context) error {
	tip := j.remote.Branch(j.to.Branch)
	behind := tip.Exists() && !j.repo.Contains(ctx, j.head, tip.Commit)
	j.pushTag = !j.remote.Tag(j.Tag).Exists()
	j.pushBranch = j.commit || !behind && tip.Commit != j.head
	// An existing tag stands on its own once it, or its commit, has reached the remote.
	if behind && (!j.tag.Exists() || j.pushTag && !j.repo.Contains(ctx, tip.Commit, j.head)) {
		return j.behind()
	}
	return nil
}

// behind names a pull that works whatever git's settings, and keeps local tags on the branch.
func (j *job) behind() error {
	err := problem.New("%s on %s has commits that yours lacks", j.to.Branch, j.to.Remote)
	if j.head.IsZero() { // the host has started the repository, as with a README
		return err.Hint("commit your files, and join the two: %s", j.repo.Typed("pull", "--no-rebase", "--allow-unrelated-histories", j.to.Remote, j.to.Branch))
	}
	return err.Hint("commit any changes, and bring those commits in: %s", j.repo.Typed("pull", "--no-rebase", j.to.Remote, j.to.Branch))
}
