package gitstore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

const (
	// partMarks names the commits and tags that are here without all their large
	// files. They have no refs, so git never counts on their being complete.
	partMarks = "parts"
	// smallFiles come with the first request, so that most folders need no second.
	smallFiles = "--filter=blob:limit=32k"
)

// Part is a repository as far as one folder needs it: without the large files
// that lie elsewhere, where the server can leave them out.
type Part struct {
	repo *Repo
	dir  string
}

// Part returns the part for a slash-separated folder. For "" that is everything.
func (r *Repo) Part(dir string) Part { return Part{r, dir} }

// Has reports whether a commit or tag is here with all that the folder needs.
func (p Part) Has(id blob.ID) bool {
	r := p.repo
	if r.Has(id) {
		return true
	}
	if p.dir == "" || !r.isMarked(id) {
		return false
	}
	lacking, err := r.lacking(id, p.dir)
	r.complete.LoadOrStore(id, false)
	return err == nil && len(lacking) == 0
}

// Missing is Repo.Missing for the folder.
func (p Part) Missing(refs ...Ref) []Ref {
	return slices.DeleteFunc(p.repo.Missing(refs...), func(ref Ref) bool { return p.Has(ref.ID) })
}

// Fetch is Repo.Fetch for the folder.
func (p Part) Fetch(ctx context.Context, refs ...Ref) error {
	r := p.repo
	refs = p.Missing(refs...)
	if p.dir == "" || len(refs) == 0 || filepath.IsAbs(r.location) || ctx.Value(wantsKey{}) != nil {
		return r.Fetch(ctx, refs...)
	}
	return r.change(ctx, func() error {
		refs = p.Missing(refs...) // whoever held the lock may have fetched the same
		err := p.fetch(ctx, refs)
		if err == nil || IsOutage(err) || ctx.Err() != nil {
			return err
		}
		return r.fetch(ctx, tipsOnly, refs) // a static host, say, or one that sends no single files
	})
}

func (p Part) fetch(ctx context.Context, refs []Ref) error {
	r := p.repo
	var commits, files []blob.ID
	for _, ref := range refs {
		if !r.isMarked(ref.ID) {
			commits = append(commits, ref.ID)
		}
	}
	if err := r.fetchSmallFiles(ctx, commits); err != nil {
		return err
	}
	for _, ref := range refs {
		lacking, err := r.lacking(ref.Commit, p.dir)
		if err != nil {
			return err
		}
		files = append(files, lacking...)
	}
	if len(files) > 0 {
		if err := r.request(ctx, files); err != nil {
			return err
		}
	}
	for _, ref := range refs {
		if err := r.record(ref); err != nil {
			return err
		}
	}
	return nil
}

// fetchSmallFiles offers the marked commits to the server, so that it sends only
// what changed. Git has to take them as shallow meanwhile.
func (r *Repo) fetchSmallFiles(ctx context.Context, ids []blob.ID) error {
	if len(ids) == 0 {
		return nil
	}
	options := []string{tipsOnly, smallFiles}
	marked := slices.DeleteFunc(r.listed(partMarks), func(id blob.ID) bool {
		_, err := r.Commit(id)
		return err != nil || r.isKept(id.String())
	})
	for _, id := range marked {
		options = append(options, "--negotiation-tip="+id.String())
	}
	if err := r.setShallow(true, marked...); err != nil {
		return err
	}
	err := r.request(ctx, ids, options...)
	// Git has made the repository a partial clone, which would fetch on its own.
	return errors.Join(err, r.setShallow(false, marked...), r.tidy())
}

// record keeps a ref that has turned out complete, and marks any other.
func (r *Repo) record(ref Ref) error {
	lacking, err := r.lacking(ref.Commit, "")
	if err == nil {
		err = r.setShallow(len(lacking) == 0, ref.Commit)
	}
	if err != nil {
		return err
	}
	if len(lacking) == 0 {
		return r.keep(ref.ID, ref.Commit)
	}
	err = os.MkdirAll(r.path(partMarks), 0o700)
	for _, id := range []blob.ID{ref.Commit, ref.ID} {
		r.complete.LoadOrStore(id, false)
		err = errors.Join(err, os.WriteFile(r.path(partMarks+"/"+id.String()), nil, 0o600))
	}
	return err
}

func (r *Repo) isMarked(id blob.ID) bool { return exists(r.path(partMarks + "/" + id.String())) }

// setShallow adds commits to git's list of those without parents, or removes them.
func (r *Repo) setShallow(shallow bool, commits ...blob.ID) error {
	old, _ := os.ReadFile(r.path("shallow")) // there may be none
	lines := slices.Collect(strings.Lines(string(old)))
	for _, id := range commits {
		if line := fmt.Sprintln(id); !shallow {
			lines = slices.DeleteFunc(lines, func(l string) bool { return l == line })
		} else if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if text := strings.Join(lines, ""); text != string(old) {
		return os.WriteFile(r.path("shallow"), []byte(text), 0o600)
	}
	return nil
}

// packMarked copies what is here of the marked commits into a pack, and returns
// its name. Repack would drop them, since no ref leads there.
func (r *Repo) packMarked(ctx context.Context, marked []blob.ID) (string, error) {
	objects, err := r.git.Run(ctx, idLines(marked), r.arguments("rev-list", "--objects", "--no-walk", "--missing=allow-any", "--stdin")...)
	if err != nil {
		return "", err
	}
	sum, err := r.git.Run(ctx, objects, r.arguments("pack-objects", "-q", "--window=0", r.path(packDir+"/pack"))...)
	return "pack-" + strings.TrimSpace(string(sum)) + ".pack", err
}
