// Package worktree works on an author's own checkout: it drafts, commits, tags
// and pushes with all of their git configuration (identity, hooks, filters and
// remotes), which the store of fetched repositories ignores.
package worktree

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/progress"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

// WorkTree is a checkout, and the folder in it that is being worked on.
type WorkTree struct {
	Top    string // absolute
	Folder string // the one that was asked for, in slash form; "" for the top

	git    gitstore.Git
	gitDir string
	env    []string // redirects the index and new objects, in a Draft
	config []string
}

// Find returns the work tree that holds the folder dir, or nil if there
// is none or it ignores that folder.
func Find(ctx context.Context, g gitstore.Git, dir string) (*WorkTree, error) {
	w := &WorkTree{git: g, Top: dir}
	out, err := w.run(ctx, nil, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-object-format", "--show-prefix")
	if gitcmd.CauseOf(err) == gitcmd.NoRepository {
		return nil, nil
	}
	lines := strings.Split(out, "\n")
	switch {
	case err != nil:
		return nil, err
	case len(lines) < 4:
		return nil, problem.New("git rev-parse gave an answer of an unknown form").Hint("install git 2.29 or later")
	case lines[2] != "sha1":
		return nil, problem.New("%s is in a repository with SHA-256 object ids, and only SHA-1 is supported", dir).
			Hint("copy the files to a repository made with: git init --object-format=sha1")
	}
	w.Top, w.gitDir, w.Folder = filepath.FromSlash(lines[0]), filepath.FromSlash(lines[1]), strings.TrimSuffix(lines[3], "/")
	if w.Folder != "" {
		if ignored, err := w.Ignored(ctx, []string{w.Folder}); err != nil || len(ignored) > 0 {
			return nil, err
		}
	}
	return w, nil
}

// Init makes the existing folder dir a repository.
func Init(ctx context.Context, g gitstore.Git, dir string) (*WorkTree, error) {
	w := &WorkTree{git: g, Top: dir}
	if w.setting(ctx, "init.defaultBranch") == "" {
		w.config = []string{"-c", "init.defaultBranch=main"}
	}
	if _, err := w.run(ctx, nil, "init", "--quiet", "--object-format=sha1"); err != nil {
		return nil, err
	}
	return Find(ctx, g, dir)
}

// Files lists what "git add --all" would leave tracked under dir, relative to it.
// It runs no git, and gives nil, if dir is in no work tree or only in one at
// userHome, which holds dotfiles rather than a distribution.
func Files(ctx context.Context, g gitstore.Git, dir, userHome string) ([]string, error) {
	for top := dir; ; {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			break
		}
		parent := filepath.Dir(top)
		if parent == top || parent == filepath.Clean(userHome) {
			return nil, nil
		}
		top = parent
	}
	// The checkout may be a stranger's, so its settings must not start a program,
	// as a file monitor or a partial clone's fetch would.
	w := &WorkTree{git: g, Top: dir, config: []string{"-c", "core.fsmonitor="}, env: []string{"GIT_ALLOW_PROTOCOL="}}
	out, err := w.run(ctx, nil, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return nulSeparated(out), err
}

// arguments have git read objects as they are stored, which is how a push sends them.
func (w *WorkTree) arguments(args []string) []string {
	return slices.Concat([]string{"--no-replace-objects"}, w.config, args)
}

func (w *WorkTree) command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	cmd, err := gitcmd.Runner(w.git).Command(ctx, w.arguments(args)...)
	if err == nil {
		cmd.Dir, cmd.Env = w.Top, append(cmd.Env, w.env...)
	}
	return cmd, err
}

// run returns git's output. Its failure has all that git and the hooks said as details.
func (w *WorkTree) run(ctx context.Context, stdin []byte, args ...string) (string, error) {
	out, err := w.output(ctx, stdin, args)
	failure, failed := errors.AsType[*gitcmd.Failure](err)
	if !failed {
		return string(out), err
	}
	details := slices.DeleteFunc(failure.Lines(), func(line string) bool { return strings.Contains(line, failure.Error()) })
	return "", problem.New("git %s failed: %w", args[0], failure).Detail(details...)
}

func (w *WorkTree) output(ctx context.Context, stdin []byte, args []string) ([]byte, error) {
	if pushing := args[0] == "push"; pushing || args[0] == "fetch" || args[0] == "ls-remote" {
		if args[0] != "ls-remote" {
			args = slices.Insert(slices.Clone(args), 1, "--progress")
		}
		git := gitcmd.Runner(w.git)
		git.Dir, git.Environ = w.Top, slices.Concat(git.Environ, w.env)
		return git.Remote(ctx, gitcmd.Call{Args: w.arguments(args), Stdin: stdin, Hooks: pushing})
	}
	cmd, err := w.command(ctx, args...)
	if err != nil {
		return nil, err
	}
	if args[0] == "commit" || args[0] == "tag" { // a signing key or a hook may prompt
		defer progress.Pause(ctx, nil)()
	}
	return gitcmd.Output(ctx, cmd, stdin)
}

// ask is run for a question, to which exit status 1 is the answer "none".
func (w *WorkTree) ask(ctx context.Context, stdin []byte, args ...string) (answer string, found bool, err error) {
	out, err := w.run(ctx, stdin, args...)
	if failure, ok := errors.AsType[*gitcmd.Failure](err); ok && failure.Code == 1 {
		return "", false, nil
	}
	return strings.TrimRight(out, "\r\n"), err == nil, err
}

// Typed returns a git command for this repository, as a user would type it anywhere.
func (w *WorkTree) Typed(args ...string) string {
	return shell.Line(append([]string{"git", "-C", w.Top}, args...)...)
}

// setting returns a value of git's configuration, or "".
func (w *WorkTree) setting(ctx context.Context, key string) string {
	value, _, _ := w.ask(ctx, nil, "config", "--get", key) // a broken configuration fails the next command too
	return value
}

// Resolve returns the object that rev names, or the zero ID.
func (w *WorkTree) Resolve(ctx context.Context, rev string) (blob.ID, error) {
	ids, err := w.ResolveAll(ctx, []string{rev})
	return ids[0], err
}

// ResolveAll is Resolve for any number of revisions, in one run of git.
func (w *WorkTree) ResolveAll(ctx context.Context, revs []string) ([]blob.ID, error) {
	ids := make([]blob.ID, len(revs))
	if len(revs) == 0 {
		return ids, nil
	}
	out, _, err := w.ask(ctx, []byte(strings.Join(revs, "\n")+"\n"), "cat-file", "--batch-check=%(objectname)")
	for i, line := range strings.SplitN(out, "\n", len(revs)) {
		if err == nil && line != "" && !strings.Contains(line, " ") { // else "missing" or "ambiguous" follows
			ids[i], err = blob.ParseID(line)
		}
	}
	return ids, err
}

// Branch returns the branch that is checked out, or "" if HEAD is detached.
func (w *WorkTree) Branch(ctx context.Context) (string, error) {
	ref, _, err := w.ask(ctx, nil, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// Unfinished names the operation that git is in the middle of, if any.
func (w *WorkTree) Unfinished() string {
	// A rebase comes first, since the step at which it stopped can be a merge or a pick.
	for _, op := range []struct{ file, name string }{
		{"rebase-merge", "rebase"}, {"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if _, err := os.Stat(w.Private(op.file)); err == nil {
			return op.name
		}
	}
	return ""
}

// Private returns a path in git's own folder, which is never committed.
func (w *WorkTree) Private(name string) string { return filepath.Join(w.gitDir, name) }

// Ignored returns those of the paths that git would not add.
func (w *WorkTree) Ignored(ctx context.Context, paths []string) ([]string, error) {
	out, _, err := w.ask(ctx, nulTerminated(paths), "check-ignore", "-z", "--stdin")
	return nulSeparated(out), err
}

// Tags lists the local tags.
func (w *WorkTree) Tags(ctx context.Context) ([]gitstore.Ref, error) {
	out, _, err := w.ask(ctx, nil, "show-ref", "--tags", "--dereference")
	if err != nil {
		return nil, err
	}
	refs, err := gitstore.ParseRefs(strings.ReplaceAll(out, " ", "\t"))
	if err != nil {
		return nil, err
	}
	return refs.Tags, nil
}

// Contains reports whether ancestor is commit or comes before it. A commit that
// is not here contains nothing and is in nothing.
func (w *WorkTree) Contains(ctx context.Context, commit, ancestor blob.ID) (bool, error) {
	for _, id := range []blob.ID{commit, ancestor} {
		if here, err := w.Resolve(ctx, id.String()); err != nil || here.IsZero() {
			return false, err
		}
	}
	_, contains, err := w.ask(ctx, nil, "merge-base", "--is-ancestor", ancestor.String(), commit.String())
	return contains, err
}

func nulTerminated(texts []string) (joined []byte) {
	for _, text := range texts {
		joined = append(append(joined, text...), 0)
	}
	return joined
}

func nulSeparated(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
