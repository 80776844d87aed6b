package gitstore

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

const wholeBundleHint = "copy the file again, or make it anew in a full clone with: git bundle create FILE --all"

// IsGitBundle reports whether name is a file that starts as those of "git bundle" do.
func IsGitBundle(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len("# v2 git bundle\n"))
	_, err = io.ReadFull(file, start)
	return err == nil && (string(start) == "# v2 git bundle\n" || string(start) == "# v3 git bundle\n")
}

// bundleRefs lists a git bundle, and fetches all of it: git cannot take a part,
// and the header does not say which commit a tag names.
func (r *Repo) bundleRefs(ctx context.Context) (*Refs, error) {
	if err := checkBundleHeader(r.location); err != nil {
		return nil, err
	}
	refs, err := r.list(ctx)
	if err != nil {
		return nil, err
	}
	var ids []blob.ID
	for _, ref := range r.Missing(slices.Concat([]Ref{refs.Default}, refs.Branches, refs.Tags)...) {
		ids = append(ids, ref.ID)
	}
	if len(ids) > 0 {
		err = r.change(ctx, func() error {
			if err := r.request(ctx, ids); err != nil {
				return err
			}
			for _, id := range ids {
				if err := r.keep(id, r.peel(id)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if failure, failed := errors.AsType[*gitcmd.Failure](err); failed && gitcmd.CauseOf(err) != gitcmd.DiskFull {
		return nil, problem.New("the git bundle %s is cut short, damaged or made from a shallow clone: %w", r.location, failure).Hint(wholeBundleHint)
	} else if err != nil {
		return nil, err
	}
	for i, tag := range refs.Tags {
		refs.Tags[i].Commit = r.peel(tag.ID)
	}
	// Nor does it say which branch HEAD is.
	for _, branch := range slices.Concat([]Ref{refs.Branch("main"), refs.Branch("master")}, refs.Branches) {
		if branch.Exists() && branch.ID == refs.Default.ID {
			refs.Default = branch
			break
		}
	}
	return refs, nil
}

// checkBundleHeader refuses a bundle that builds on other commits. Git would take
// it or not by what the store, which is only a cache, happens to hold.
func checkBundleHeader(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		switch line := lines.Text(); {
		case line == "":
			return nil
		case strings.HasPrefix(line, "-"):
			return problem.New("the git bundle %s is incremental: it needs commit %.12s, which it does not hold", name, line[1:]).
				Hint("make a whole one with: git bundle create FILE --all")
		}
	}
	return problem.New("the git bundle %s is cut short", name).Hint(wholeBundleHint)
}
