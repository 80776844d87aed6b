package worktree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Destination is where "git push" would send a branch.
type Destination struct {
	Remote, Branch string
	// URL is the remote's address as it is configured, and can hold a password.
	URL string

	local  string
	listAt string // the remote or, if it has one of its own, its address for pushes
}

// Remotes lists the names of the remotes.
func (w *WorkTree) Remotes(ctx context.Context) ([]string, error) {
	out, err := w.run(ctx, nil, "remote")
	return strings.Fields(out), err
}

// Destination follows the settings that git push follows. The branch is "" for a
// detached HEAD.
func (w *WorkTree) Destination(ctx context.Context, branch string) (Destination, error) {
	remotes, err := w.Remotes(ctx)
	if err != nil {
		return Destination{}, err
	}
	fallback := "origin"
	if len(remotes) == 1 {
		fallback = remotes[0]
	}
	upstream := strings.TrimPrefix(w.setting(ctx, "branch."+branch+".remote"), ".")
	d := Destination{local: branch, Branch: branch}
	d.Remote = cmp.Or(w.setting(ctx, "branch."+branch+".pushRemote"), w.setting(ctx, "remote.pushDefault"), upstream, fallback)
	choose := w.Typed("config", "branch."+branch+".pushRemote", "NAME")
	if branch == "" {
		choose = w.Typed("config", "remote.pushDefault", "NAME")
	}
	switch {
	case len(remotes) == 0:
		return d, problem.New("the repository has no remote to publish to").
			Hint("create an empty repository on your git host, then run: %s", w.Typed("remote", "add", "origin", "URL"))
	case !slices.Contains(remotes, d.Remote):
		return d, problem.New("it is unclear which remote to publish %s to", cmp.Or(branch, "HEAD")).
			Hint("choose one of %s with: %s", strings.Join(remotes, ", "), choose)
	}
	if mode := w.setting(ctx, "push.default"); d.Remote == upstream && (mode == "upstream" || mode == "tracking") {
		d.Branch = cmp.Or(strings.TrimPrefix(w.setting(ctx, "branch."+branch+".merge"), "refs/heads/"), branch)
	}

	fetchURL, err := w.run(ctx, nil, "remote", "get-url", "--", d.Remote)
	if err != nil {
		return d, err
	}
	pushURLs, err := w.run(ctx, nil, "remote", "get-url", "--push", "--all", "--", d.Remote)
	if err != nil {
		return d, err
	}
	if strings.Count(pushURLs, "\n") > 1 {
		return d, problem.New("remote %s pushes to several addresses, and so cannot take a release whole or not at all", d.Remote).
			Hint("choose a remote with one address: %s", choose)
	}
	d.listAt = d.Remote
	if pushURLs != fetchURL {
		d.listAt = strings.TrimSpace(pushURLs)
	}
	d.URL = w.setting(ctx, "remote."+d.Remote+".url")
	return d, nil
}

// RemoteRefs asks the destination what it has. Remote-tracking branches cannot
// say: they may be stale, or of an address that the remote had before.
func (w *WorkTree) RemoteRefs(ctx context.Context, d Destination) (*gitstore.Refs, error) {
	out, err := w.run(ctx, nil, "ls-remote", "--symref", "--", d.listAt, "HEAD", "refs/heads/*", "refs/tags/*")
	if err != nil {
		return nil, withHint(err)
	}
	return gitstore.ParseRefs(out)
}

// Fetch brings those of the destination's refs whose commits are not here, with
// their history. Kind is "heads" or "tags". It changes no ref and no file.
func (w *WorkTree) Fetch(ctx context.Context, d Destination, kind string, refs ...gitstore.Ref) error {
	revs := make([]string, len(refs))
	for i, ref := range refs {
		revs[i] = ref.Commit.String()
	}
	here, err := w.ResolveAll(ctx, revs)
	if err != nil {
		return err
	}
	var missing []byte
	for i, ref := range refs {
		if ref.Exists() && here[i].IsZero() {
			missing = fmt.Appendf(missing, "refs/%s/%s\n", kind, ref.Name)
		}
	}
	if missing == nil {
		return nil
	}
	// No --depth: a new shallow boundary could hide that HEAD is on a branch.
	_, err = w.run(ctx, missing, "fetch", "--stdin", "--no-tags", "--no-prune", "--refmap=", "--no-write-fetch-head",
		"--no-auto-gc", "--recurse-submodules=no", "--", d.listAt)
	return withHint(err)
}

// withHint adds the next step to a failure to use a remote, if its cause is known.
func withHint(err error) error {
	if hint := gitcmd.CauseOf(err).Hint(); hint != "" {
		return problem.New("%w", err).Hint("%s", hint)
	}
	return err
}

// Outgoing is a commit that a push would send.
type Outgoing struct {
	ID blob.ID
	// Files holds the files and links that no parent has at the same path,
	// without sizes. A submodule is there as a name with the zero ID.
	Files blob.Tree
}

// Outgoing lists, oldest first, the commits up to the tips that are missing from
// a remote that has the known objects. They hold every file that it would receive.
func (w *WorkTree) Outgoing(ctx context.Context, tips, known []blob.ID) ([]Outgoing, error) {
	if len(tips) == 0 {
		return nil, nil
	}
	var revs []byte
	for _, tip := range tips {
		revs = fmt.Appendln(revs, tip)
	}
	for _, id := range known {
		revs = fmt.Appendf(revs, "^%s\n", id)
	}
	ids, err := w.run(ctx, revs, "rev-list", "--topo-order", "--reverse", "--ignore-missing", "--stdin")
	if err != nil {
		return nil, err
	}
	out, err := w.run(ctx, []byte(ids), "diff-tree", "--stdin", "--always", "--root", "-r", "-c", "--raw", "-z",
		"--no-renames", "--no-abbrev", "--ignore-submodules=none")
	if err != nil {
		return nil, err
	}
	var commits []Outgoing
	for fields := nulSeparated(out); len(fields) > 0; fields = fields[1:] {
		// A change has a colon for each parent; their modes and the new one;
		// their ids and the new one; a status; and then, apart, the path.
		change := strings.Fields(strings.TrimLeft(fields[0], ":"))
		if len(change) == 1 {
			id, err := blob.ParseID(change[0])
			if err != nil {
				return nil, err
			}
			commits = append(commits, Outgoing{id, blob.Tree{}})
			continue
		}
		if len(commits) == 0 || len(fields) < 2 || len(change) < 5 {
			return nil, problem.New("git diff-tree gave an answer of an unknown form")
		}
		fields = fields[1:]
		id, err := blob.ParseID(change[len(change)-2])
		if err != nil {
			return nil, err
		}
		switch files := commits[len(commits)-1].Files; change[len(change)/2-1] {
		case "000000":
		case "160000":
			files[fields[0]] = blob.File{}
		default:
			files[fields[0]] = blob.File{ID: id}
		}
	}
	return commits, nil
}

// Push sends a commit to the destination's branch and a tag, both or neither,
// and nothing else. Either may be zero. They go by id, so that what is sent is
// what the caller has looked at, and our pre-push hook does not look again.
func (w *WorkTree) Push(ctx context.Context, d Destination, commit blob.ID, tag gitstore.Ref) error {
	args := []string{"push", "--atomic", "--no-follow-tags", "--recurse-submodules=no", "--", d.Remote}
	if !commit.IsZero() {
		args = append(args, commit.String()+":refs/heads/"+d.Branch)
	}
	if tag.Exists() {
		args = append(args, tag.ID.String()+":refs/tags/"+tag.Name)
	}
	sender := *w
	sender.env = append(slices.Clone(w.env), fmt.Sprintf("%s=%s %s", ScannedVariable, commit, tag.ID))
	_, err := sender.run(ctx, nil, args...)
	if gitcmd.CauseOf(err) != gitcmd.Rejected {
		return withHint(err)
	}
	refused := problem.New("%s refused the push: %w", d.Remote, err)
	if commit.IsZero() {
		return refused.Hint("if the tag is protected, ask for the right to push it")
	}
	return refused.Hint("if %s is protected, set the version in the manifest and have that merged; then pull, and publish without --bump, which pushes only the tag", d.Branch)
}

// Track makes the destination the upstream of its branch, if that has none.
func (w *WorkTree) Track(ctx context.Context, d Destination) error {
	section := "branch." + d.local
	if d.local == "" || w.setting(ctx, section+".remote") != "" {
		return nil
	}
	if _, err := w.run(ctx, nil, "config", section+".merge", "refs/heads/"+d.Branch); err != nil {
		return err
	}
	_, err := w.run(ctx, nil, "config", section+".remote", d.Remote)
	return err
}
