// Package archive moves a profile as one .tar.gz file, in the layout of Hermes's
// own "profile export" and "profile import": a single folder, named after the
// profile, that holds its files.
//
// [Export] writes an archive without secrets. To make a profile from one, [Open]
// it, apply the plan that [Archive.Import] returns, and close it.
package archive

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Archive is an open archive that is whole, safe and within the limits. It is
// not safe for concurrent use.
type Archive struct {
	file   *os.File
	size   int64
	top    string
	spools []*spool
}

// OpenIn is [Open] with a relative path starting at the Dir of home's [distro.Config].
func OpenIn(ctx context.Context, home *distro.Home, file string) (*Archive, error) {
	return Open(ctx, inDir(home, file))
}

// inDir resolves a path against the home's Dir. If the working directory gives the
// same file, the path stays as it was typed, which reads better in messages.
func inDir(home *distro.Home, path string) string {
	resolved, _ := home.Locate(path)
	if same, _ := filepath.Abs(path); path == "" || same == resolved {
		return path
	}
	if os.IsPathSeparator(path[len(path)-1]) { // still names a folder
		return resolved + string(filepath.Separator)
	}
	return resolved
}

// Open reads an archive through and checks it, without writing anything. It has
// no home, so a relative path starts at the working directory; see [OpenIn].
func Open(ctx context.Context, file string) (*Archive, error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, problem.New("cannot import %s: %w", file, fs.ErrNotExist)
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, problem.New("%s is a folder, not an archive", file).Hint("to install a distribution from it, run: hermes-distro install FOLDER")
	case !info.Mode().IsRegular():
		return nil, problem.New("%s is not a regular file", file).Hint("save the archive as a file first: it is checked whole before it is unpacked")
	}
	a := &Archive{size: info.Size()}
	if a.file, err = os.Open(file); err != nil {
		return nil, err
	}
	found, err := a.read(ctx, func(io.Reader, int64) (blob.ID, error) { return blob.ID{}, nil })
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	a.top = found.top
	return a, nil
}

func (a *Archive) read(ctx context.Context, keep keeper) (*contents, error) {
	found, err := read(ctx, io.NewSectionReader(a.file, 0, a.size), sizeLimit(a.size), keep)
	if err != nil {
		return nil, problem.New("cannot import %s: %w", a.file.Name(), err)
	}
	return found, nil
}

// Import plans a new profile, which with name "" is called as the archive says.
// Memories and sessions are kept, credentials are not, and jobs are paused. The
// plan can be applied until the archive is closed.
func (a *Archive) Import(ctx context.Context, home *distro.Home, name string) (*install.Plan, error) {
	normal, err := hermes.NormalName(cmp.Or(name, a.top))
	switch {
	case err != nil && name != "":
		return nil, problem.Usage("%w", err)
	case err != nil:
		return nil, problem.New("%w", err).Hint("choose a name for the profile with --name")
	}

	var found *contents
	plan, err := install.PlanImport(ctx, home, normal, func() (blob.Tree, blob.Source, map[string]fs.FileMode, error) {
		unpacked, err := newSpool(home.Hermes().ProfileDir(normal))
		if err != nil {
			return nil, nil, nil, err
		}
		a.spools = append(a.spools, unpacked)
		found, err = a.read(ctx, unpacked.add)
		if err != nil {
			return nil, nil, nil, err
		}
		made := blob.Memory{}
		return found.files, blob.Sources{made, unpacked}, found.perms, found.disarm(normal, unpacked, made)
	})
	if err != nil {
		return nil, err
	}
	plan.Warnings = append(plan.Warnings, found.warnings...)
	for path, reason := range found.leftOut {
		plan.LeftOut = append(plan.LeftOut, install.Omission{Path: path, Reason: reason})
	}
	slices.SortFunc(plan.LeftOut, func(a, b install.Omission) int { return cmp.Compare(a.Path, b.Path) })
	return plan, nil
}

// Close releases the archive, and the disk space that its plans take.
func (a *Archive) Close() error {
	err := a.file.Close()
	for _, s := range a.spools {
		err = errors.Join(err, s.close())
	}
	return err
}

// isParsed reports whether an import reads a file whole.
func isParsed(path string) bool {
	file := format.Profile.Of(path)
	return file.ByValue() || file.Import != nil
}

// disarm puts edited settings into made. A file that does not parse is left out,
// since Hermes might still find a running job or a role in it.
func (c *contents) disarm(profile string, unpacked blob.Source, made blob.Memory) error {
	for _, name := range c.files.Paths() {
		edit := format.Profile.Of(name).Import
		if edit == nil {
			continue
		}
		data, err := blob.Read(unpacked, c.files[name].ID)
		if err != nil {
			return err
		}
		data, warnings, err := edit(data, profile)
		c.warnings = append(c.warnings, warnings...)
		if err != nil {
			delete(c.files, name)
			c.leftOut[name] = reasonUnparsed
			c.warnings = append(c.warnings, err.Error()+"; the file is not imported")
			continue
		}
		c.files[name] = made.Add(data)
	}
	return nil
}
