package worktree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// Draft is the commit that would result from adding everything in a work tree's
// folder; the rest of the repository is as HEAD has it. Its index and its new
// objects are in a temporary folder, so making one changes nothing in the
// repository. It reads those objects and the repository's, and must be closed.
type Draft struct {
	blob.Objects
	Tree blob.ID

	of, in  *WorkTree // the author's, and the same with the draft's index and objects
	reader  *gitcmd.CatFile
	scratch string
}

// Draft stages the folder's files as git would, by its own ignore rules and filters.
func (w *WorkTree) Draft(ctx context.Context) (*Draft, error) {
	objects, err := w.gitPath(ctx, "objects")
	if err != nil {
		return nil, err
	}
	in, scratch, err := w.withOwnIndex()
	if err != nil {
		return nil, err
	}
	in.env = append(in.env, "GIT_OBJECT_DIRECTORY="+filepath.Join(scratch, "objects"))
	in.config = append(in.config, "-c", "core.hooksPath="+os.DevNull, "-c", "core.fsmonitor=",
		"-c", "core.looseCompression=0", "-c", "lfs.storage="+filepath.Join(scratch, "lfs"))
	reader := gitcmd.NewCatFile(ctx, in.command)
	d := &Draft{Objects: reader, reader: reader, of: w, in: in, scratch: scratch}
	err = txn.WriteFile(filepath.Join(scratch, "objects", "info", "alternates"), []byte(filepath.ToSlash(objects)+"\n"), 0o600)
	if err == nil {
		err = in.stage(ctx)
	}
	if err == nil {
		err = d.writeTree(ctx)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Revert puts paths in the draft as HEAD has them.
func (d *Draft) Revert(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	specs := make([]string, len(paths))
	for i, path := range paths {
		specs[i] = ":(literal)" + path
	}
	if _, err := d.in.run(ctx, nulTerminated(specs), "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
		return err
	}
	return d.writeTree(ctx)
}

// Uncommitted lists the paths at which the draft differs from HEAD. It fails
// while the folder has an unresolved conflict, as "git stash pop" can leave one
// with no operation under way: the draft would hold its markers.
func (d *Draft) Uncommitted(ctx context.Context) ([]string, error) {
	if err := d.of.checkResolved(ctx); err != nil {
		return nil, err
	}
	out, err := d.in.run(ctx, nil, "diff", "--cached", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=none", "-z")
	return nulSeparated(out), err
}

// HasFolderOf reports whether the draft's folder is as a commit has it. It is
// not if the repository lacks that commit.
func (d *Draft) HasFolderOf(ctx context.Context, commit blob.ID) (bool, error) {
	ids, err := d.in.ResolveAll(ctx, []string{d.Tree.String() + ":" + d.in.Folder, commit.String() + ":" + d.in.Folder})
	return err == nil && !ids[0].IsZero() && ids[0] == ids[1], err
}

func (w *WorkTree) checkResolved(ctx context.Context) error {
	out, err := w.run(ctx, nil, "ls-files", "--unmerged", "-z", "--", w.pathspec())
	if err != nil || out == "" {
		return err
	}
	var paths []string
	for _, entry := range nulSeparated(out) { // one for each side
		_, path, _ := strings.Cut(entry, "\t")
		paths = append(paths, path)
	}
	return problem.New("some files have unresolved conflicts").Detail(slices.Compact(paths)...).
		Hint("resolve them, then run: %s", w.Typed("add", "FILE"))
}

func (d *Draft) writeTree(ctx context.Context) error {
	out, err := d.in.run(ctx, nil, "write-tree")
	if err == nil {
		d.Tree, err = blob.ParseID(strings.TrimSpace(out))
	}
	return err
}

// Close removes the temporary folder.
func (d *Draft) Close() error {
	d.reader.Stop()
	return os.RemoveAll(d.scratch)
}

// withOwnIndex returns w with a copy of its index in a new temporary folder. The
// copy knows which files are unchanged, and which were added although ignored.
func (w *WorkTree) withOwnIndex() (in *WorkTree, scratch string, err error) {
	if scratch, err = os.MkdirTemp("", "hermes-distro-"); err != nil {
		return nil, "", err
	}
	index := filepath.Join(scratch, "index")
	if err := copyWithTime(w.Private("index"), index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		os.RemoveAll(scratch)
		return nil, "", err
	}
	own := *w
	own.env, own.config = []string{"GIT_INDEX_FILE=" + index}, []string{"-c", "core.splitIndex=false"}
	return &own, scratch, nil
}

// copyWithTime keeps the time, by which git tells the entries that it may not trust.
func copyWithTime(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

func (w *WorkTree) pathspec() string { return ":(literal)" + cmp.Or(w.Folder, ".") }

func (w *WorkTree) stage(ctx context.Context) error {
	if w.Folder != "" {
		if _, err := w.run(ctx, nil, "reset", "--quiet", "--", ".", ":(exclude,literal)"+w.Folder); err != nil {
			return err
		}
	}
	_, err := w.run(ctx, nil, "add", "--all", "--", w.pathspec())
	return err
}
