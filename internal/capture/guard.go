package capture

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// skipUnwanted drops the changes that git would ignore, or that a link would
// carry out of the directory.
func (c *capturer) skipUnwanted(ctx context.Context) error {
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		linked := false
		for at := name; at != "." && !linked; at = path.Dir(at) {
			info, err := os.Lstat(c.OnDisk(at))
			linked = err == nil && txn.IsLink(info)
		}
		if linked {
			c.warn("%s differs in the profile, but is left alone: in the source it is reached through a link", name)
			delete(c.files, name)
		} else {
			paths = append(paths, c.FromTop(name))
		}
	}
	if c.Repo == nil {
		return nil
	}
	ignored, err := c.Repo.Ignored(ctx, paths)
	for _, full := range ignored {
		c.result.LeftOut = append(c.result.LeftOut, problem.Omission{Path: c.FromFolder(full), Reason: "ignored by git in the source"})
		delete(c.files, c.FromFolder(full))
	}
	return err
}

func (c *capturer) scan(ctx context.Context, src blob.Source) error {
	written := maps.Clone(c.files)
	maps.DeleteFunc(written, func(_ string, f blob.File) bool { return !f.Exists() })
	found, err := c.scanner.Tree(ctx, written, src)
	if err != nil {
		return err
	}
	if err := secrets.Refusal(found); err != nil {
		return problem.New("%w", err).Hint("nothing was written; correct these files in %s", c.profileDir)
	}
	for _, f := range append(found, c.scanner.Warnings()...) {
		c.warn("%s [%s]", f, f.Rule)
	}
	return nil
}

// protectWork refuses to replace what git could not give back.
func (c *capturer) protectWork() error {
	var lost []string
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		_, ours := c.earlier[name]
		_, tracked := c.tree[name]
		have := c.current(name)
		switch {
		case name == hermes.ManifestFile, ours, have.ID == c.files[name].ID: // the manifest is only added to
		case c.work[name], have.Exists() && (!tracked || c.Repo == nil), c.collidesWithFile(name):
			lost = append(lost, name)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return problem.Conflict("capturing would overwrite uncommitted work in %s", c.Path).Detail(problem.Abridge(lost)...).
		Hint("nothing was written; commit that work or move it away, and capture again")
}

// collidesWithFile reports whether a file that stays is under name, or on the way to it.
func (c *capturer) collidesWithFile(name string) (collides bool) {
	stays := func(other string) bool {
		f, planned := c.files[other]
		return other != name && (!planned || f.Exists())
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		collides = collides || c.current(dir).Exists() && stays(dir)
	}
	// The function returns no error, so neither does the walk.
	_ = fs.WalkDir(os.DirFS(c.Path), name, func(other string, d fs.DirEntry, err error) error {
		collides = collides || err == nil && !d.IsDir() && strings.HasPrefix(other, name+"/") && stays(other)
		return nil
	})
	return collides
}
