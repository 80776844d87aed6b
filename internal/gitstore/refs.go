package gitstore

import (
	"context"
	"crypto/sha256"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Ref is a branch or tag of a remote.
type Ref struct {
	Name   string  // without refs/heads/ or refs/tags/
	ID     blob.ID // the tag object of an annotated tag, else the commit
	Commit blob.ID
}

// At returns a nameless Ref for a commit.
func At(commit blob.ID) Ref { return Ref{ID: commit, Commit: commit} }

// Exists reports whether r names anything.
func (r Ref) Exists() bool { return !r.ID.IsZero() }

// Annotated reports whether r is a tag with an object of its own.
func (r Ref) Annotated() bool { return r.ID != r.Commit }

// Refs is what a remote offers. Callers do not change it.
type Refs struct {
	Default        Ref // the default branch; zero if there is none
	Branches, Tags []Ref
}

// Branch returns the named branch, or the zero Ref.
func (refs *Refs) Branch(name string) Ref { return named(refs.Branches, name) }

// Tag returns the named tag, or the zero Ref.
func (refs *Refs) Tag(name string) Ref { return named(refs.Tags, name) }

func named(refs []Ref, name string) Ref {
	if i := slices.IndexFunc(refs, func(r Ref) bool { return r.Name == name }); i >= 0 {
		return refs[i]
	}
	return Ref{}
}

// Refs lists the remote's branches and tags. It asks the remote once, and
// writes nothing unless the remote is a git bundle.
func (r *Repo) Refs(ctx context.Context) (_ *Refs, err error) {
	if IsOffline(ctx) {
		return r.offered(ctx)
	}
	r.listing.Lock()
	defer r.listing.Unlock()
	switch {
	case r.refs != nil:
	case filepath.IsAbs(r.location) && IsGitBundle(r.location):
		r.refs, err = r.bundleRefs(ctx)
	default:
		r.refs, err = r.list(ctx)
	}
	return r.refs, err
}

func (r *Repo) list(ctx context.Context) (*Refs, error) {
	out, err := r.remote(ctx, nil, []string{"ls-remote", "--symref"}, "HEAD", "refs/heads/*", "refs/tags/*")
	if err != nil {
		return nil, err
	}
	refs, err := ParseRefs(string(out))
	if err != nil {
		return nil, problem.New("cannot read %s: %w", r.location, err)
	}
	return refs, nil
}

// ForgetRefs makes the next Refs ask the remote again.
func (r *Repo) ForgetRefs() {
	r.listing.Lock()
	defer r.listing.Unlock()
	r.refs = nil
}

// ParseRefs reads a listing in the form of "git ls-remote --symref".
func ParseRefs(listing string) (*Refs, error) {
	refs := &Refs{}
	head := "HEAD" // stays so where it is detached
	for line := range strings.Lines(listing) {
		value, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		if target, ok := strings.CutPrefix(value, "ref: "); ok {
			if name == "HEAD" {
				head = strings.TrimPrefix(target, "refs/heads/")
			}
			continue
		}
		if len(value) == 2*sha256.Size {
			return nil, problem.New("the repository has SHA-256 object ids, and only SHA-1 is supported").
				AuthorCan("publish from a repository made with: git init --object-format=sha1")
		}
		id, err := blob.ParseID(value)
		if err != nil {
			return nil, err
		}
		if name == "HEAD" {
			refs.Default = Ref{head, id, id}
		} else if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
			refs.Branches = append(refs.Branches, Ref{branch, id, id})
		} else if tag, ok := strings.CutPrefix(name, "refs/tags/"); ok {
			if last := len(refs.Tags) - 1; last >= 0 && tag == refs.Tags[last].Name+"^{}" {
				refs.Tags[last].Commit = id
			} else {
				refs.Tags = append(refs.Tags, Ref{tag, id, id})
			}
		}
	}
	// HEAD is missing where it names a branch that nobody pushed, as after
	// "git init --bare" with another default than the author's.
	for _, name := range []string{"main", "master"} {
		if !refs.Default.Exists() {
			refs.Default = refs.Branch(name)
		}
	}
	if !refs.Default.Exists() && len(refs.Branches) == 1 {
		refs.Default = refs.Branches[0]
	}
	return refs, nil
}
