package capture

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/internal/worktree"
)

const recordFormat = 1

// record is what init or capture last did to a directory. It is kept in git's
// own folder, and lets the next capture tell its own output from the author's
// work. Without it, capture only replaces and removes less.
type record struct {
	Format int `json:"format"`
	// Wrote has the id of each file as it was left: zero if it was removed.
	Wrote map[string]blob.ID `json:"wrote"`
	// Had lists the files, jobs and servers that the profile had, and those that
	// it had lost and the source still held.
	Had []string `json:"had"`
}

// The prefixes of jobs and servers in record.Had.
const (
	jobPrefix    = "job:"
	serverPrefix = "server:"
)

func (o *output) recordFile() string {
	return o.Repo.Private(filepath.Join("hermes-distro", filepath.FromSlash(o.Folder), "captured.json"))
}

func (o *output) readRecord() (r record, err error) {
	data, err := os.ReadFile(o.recordFile())
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err == nil {
		err = json.Unmarshal(data, &r)
	}
	switch {
	case r.Format > recordFormat:
		return r, problem.New("%s comes from a newer hermes-distro", o.recordFile()).Hint("upgrade hermes-distro")
	case err != nil:
		return r, problem.New("cannot read %s: %w", o.recordFile(), err).Hint("commit your work, and remove that file")
	}
	return r, nil
}

// output is a set of changes to a source directory.
type output struct {
	*source.Dir
	result *Result
	files  map[string]blob.File // the zero File removes a path
	made   blob.Memory
}

func newOutput(dir *source.Dir) *output {
	return &output{dir, &Result{Dir: dir.Path}, map[string]blob.File{}, blob.Memory{}}
}

func (o *output) put(name string, data []byte) { o.files[name] = o.made.Add(data) }

// current describes a path of the directory as it is: zero unless it is a file.
func (o *output) current(name string) blob.File {
	if info, err := os.Lstat(o.OnDisk(name)); err != nil || !info.Mode().IsRegular() {
		return blob.File{}
	}
	file, _ := blob.DescribePath(o.OnDisk(name)) // writing to it will name the fault
	return file
}

// write makes the changes, each file whole, and the repository if there is none.
// It then stores r, with what it wrote.
func (o *output) write(ctx context.Context, src blob.Source, r record) (err error) {
	if err := os.MkdirAll(o.Path, 0o777); err != nil {
		return err
	}
	isNew := o.Repo == nil || !o.HasManifest()
	if o.Repo == nil {
		if o.Dir, err = source.Locate(ctx, o.Home, o.Path); err == nil && o.Repo == nil {
			o.Repo, err = worktree.Init(ctx, o.Git, o.Path)
		}
		if err != nil {
			return err
		}
	}
	if isNew {
		if err := o.guardNewRepository(ctx); err != nil {
			return err
		}
	}
	root, err := os.OpenRoot(o.Path)
	if err != nil {
		return err
	}
	defer root.Close()

	r.Format, r.Wrote = recordFormat, maps.Collect(maps.All(r.Wrote))
	// Removals go first, as a file may give way to a folder.
	for _, removing := range []bool{true, false} {
		for _, name := range slices.Sorted(maps.Keys(o.files)) {
			want := o.files[name]
			if err != nil || want.Exists() == removing {
				continue
			}
			if have := o.current(name); have.ID != want.ID || have.Exec != want.Exec && hasExecBit {
				if err = errors.Join(ctx.Err(), replace(root, name, want, blob.Sources{o.made, src})); err != nil {
					continue
				}
				o.result.Files = append(o.result.Files, Change{name, verb(have, want)})
			}
			if name != hermes.ManifestFile && name != hermes.LockFile && name != ignoreFile { // these are the author's from the start
				r.Wrote[name] = want.ID
			}
		}
	}
	slices.SortFunc(o.result.Files, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	data, _ := json.Marshal(r) // strings and numbers cannot fail
	return errors.Join(err, txn.WriteFile(o.recordFile(), data, 0o666))
}

func verb(have, want blob.File) string {
	switch {
	case !have.Exists():
		return "added"
	case !want.Exists():
		return "removed"
	}
	return "changed"
}

// replace writes or removes one file, and removes the folders that this empties.
func replace(root *os.Root, name string, want blob.File, src blob.Source) error {
	if !want.Exists() {
		err := root.Remove(name)
		for dir := path.Dir(name); dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
		return err
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	content, err := src.Open(want.ID)
	if err != nil {
		return err
	}
	defer content.Close()
	perm := fs.FileMode(0o666)
	if want.Exec {
		perm = 0o777
	}
	temporary := path.Join(path.Dir(name), ".hermes-distro.tmp")
	f, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return err
	}
	_, err = blob.Copy(f, content)
	if err = errors.Join(err, f.Close()); err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		return errors.Join(err, root.Remove(temporary))
	}
	return nil
}

// notePublishState records whether a release at version needs a remote or a bump.
func (o *output) notePublishState(ctx context.Context, version string) error {
	remotes, err := o.Repo.Remotes(ctx)
	if err != nil {
		return err
	}
	tag, err := o.TagOf(ctx, o.result.Name, version)
	o.result.HasRemote, o.result.Tagged = len(remotes) > 0, tag.Exists()
	return err
}

func (o *output) warn(format string, args ...any) {
	o.result.Warnings = append(o.result.Warnings, fmt.Sprintf(format, args...))
}
