package gitstore

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/progress"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// tipFile holds the commit that Tip last returned, and has the time of that call.
const tipFile = "tip"

// Tip fetches the default branch, and notes it for LastTip.
func (r *Repo) Tip(ctx context.Context) (Commit, error) {
	_, tip, err := r.base(ctx, "")
	if err != nil {
		return Commit{}, err
	}
	if last, _, ok := r.LastTip(); ok && last.ID == tip.ID {
		now := time.Now()
		return tip, os.Chtimes(r.path(tipFile), now, now)
	}
	return tip, txn.WriteFile(r.path(tipFile), []byte(tip.ID.String()), 0o600)
}

// LastTip returns what Tip last did, and when, without asking the remote.
func (r *Repo) LastTip() (tip Commit, at time.Time, ok bool) {
	data, _ := os.ReadFile(r.path(tipFile)) // none is no id
	id, err := blob.ParseID(string(data))
	if err != nil || !r.Has(id) {
		return Commit{}, at, false
	}
	info, err := os.Stat(r.path(tipFile))
	if err != nil {
		return Commit{}, at, false
	}
	tip, err = r.Commit(id)
	return tip, info.ModTime(), err == nil
}

// base fetches the named branch or, if there is none, the default one.
func (r *Repo) base(ctx context.Context, branch string) (Ref, Commit, error) {
	refs, err := r.Refs(ctx)
	if err != nil {
		return Ref{}, Commit{}, err
	}
	ref := cmp.Or(refs.Branch(branch), refs.Default)
	if !ref.Exists() {
		return ref, Commit{}, problem.New("%s has no default branch", r.location).Hint("push a first commit to it")
	}
	if err := r.fetchMissing(ctx, ref); err != nil {
		return ref, Commit{}, err
	}
	tip, err := r.Commit(ref.Commit)
	return ref, tip, err
}

// Person is who makes a commit or tag.
type Person struct{ Name, Email string }

// Edit is a change to the files of a remote.
type Edit struct {
	Branch  string // "" for the default one, which is also where a new one starts
	Message string
	By      Person // zero for the user of git's configuration
	// Files returns, by path, the files that have to change after tip. It is asked
	// again whenever somebody else has pushed first.
	Files func(tip Commit) (map[string][]byte, error)
}

// Preview returns what Push would write now.
func (r *Repo) Preview(ctx context.Context, e Edit) (map[string][]byte, error) {
	if e.Branch != "" {
		if _, err := r.git.Run(ctx, nil, "check-ref-format", "refs/heads/"+e.Branch); err != nil {
			return nil, problem.Usage("%q cannot be the name of a branch", e.Branch)
		}
	}
	_, tip, err := r.base(ctx, e.Branch)
	if err != nil {
		return nil, err
	}
	return e.Files(tip)
}

// Push commits an edit on top of the remote's branch and pushes it, never by
// force. The next Refs asks the remote again.
func (r *Repo) Push(ctx context.Context, e Edit) error {
	var failed error
	var tried Ref
	for range 30 {
		ref, tip, err := r.base(ctx, e.Branch)
		if err != nil {
			return cmp.Or(failed, err)
		}
		if ref == tried && gitcmd.CauseOf(failed) != gitcmd.Contended {
			break
		}
		files, err := e.Files(tip)
		if err != nil || len(files) == 0 {
			return err
		}
		tried, failed = ref, r.change(ctx, func() error {
			commit, err := r.commitFiles(ctx, tip.ID, e, files)
			if err == nil {
				_, err = r.remote(ctx, nil, []string{"push", "--quiet", "--progress", "--no-follow-tags", "--recurse-submodules=no"}, commit+":refs/heads/"+cmp.Or(e.Branch, ref.Name))
			}
			return err
		})
		r.ForgetRefs()
		if failed == nil {
			break
		}
	}
	return failed
}

// commitFiles runs under the lock, since it uses the repository's index.
func (r *Repo) commitFiles(ctx context.Context, parent blob.ID, e Edit, files map[string][]byte) (string, error) {
	defer os.Remove(r.path("index"))
	var err error
	git := func(stdin []byte, args ...string) string {
		var out []byte
		if err == nil {
			out, err = r.git.Run(ctx, stdin, r.arguments(args...)...)
		}
		return strings.TrimSpace(string(out))
	}
	git(nil, "read-tree", parent.String())
	for path, content := range files {
		git(nil, "update-index", "--add", "--cacheinfo", "100644", git(content, "hash-object", "-w", "--stdin"), path)
	}
	args := []string{"commit-tree", "-p", parent.String(), git(nil, "write-tree")}
	if git(nil, "config", "--type=bool", "--default=false", "commit.gpgSign") == "true" {
		args = append(args, "-S")
		defer progress.Pause(ctx, nil)() // for the key's passphrase
	}
	if e.By != (Person{}) {
		args = append([]string{"-c", "user.name=" + e.By.Name, "-c", "user.email=" + e.By.Email}, args...)
	}
	commit := git([]byte(e.Message+"\n"), args...)
	if err != nil {
		return "", problem.New("cannot make a commit for %s: %w", r.location, err).Hint("check user.name and user.email in your global git configuration")
	}
	return commit, nil
}
