package archive

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// signature is the gzip comment by which an export knows its predecessor.
// Hermes's own archive of the profile does not count: it may be a backup.
func signature(profile string) string { return "hermes-distro export of " + profile }

// destination returns the file to write, and whether an earlier export is there.
func destination(output, profile string) (file string, replaces bool, err error) {
	file = output
	if info, err := os.Stat(file); err == nil && info.IsDir() || os.IsPathSeparator(file[len(file)-1]) {
		file = filepath.Join(file, profile+".tar.gz")
	}
	info, err := os.Lstat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(file)); err != nil {
			return "", false, problem.New("cannot write %s: there is no folder %s", file, filepath.Dir(file)).Hint("make it, or choose another file with -o")
		}
		return file, false, nil
	case err != nil:
		return "", false, err
	case info.Mode().IsRegular() && comment(file) == signature(profile):
		return file, true, nil
	}
	return "", false, problem.New("%s already exists, and is not an earlier export of %s by hermes-distro", file, profile).
		Hint("remove it, or choose another file with -o")
}

// comment returns a gzip file's comment, and "" for any other file.
func comment(file string) string {
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	if err != nil {
		return ""
	}
	return unzipped.Comment
}

// write makes the archive appear whole, with mode 0600, or not at all.
func write(ctx context.Context, file, profile string, files blob.Tree, src blob.Source) error {
	draft, err := txn.NewDraft(file, ".export-*")
	if err != nil {
		return problem.New("cannot write %s: %w", file, err)
	}
	defer draft.Discard()
	if err := pack(ctx, draft, profile, files, src); err != nil {
		return err
	}
	// The scan can take minutes, in which another file may have come.
	return draft.Place(ctx, func() error {
		_, _, err := destination(file, profile)
		return err
	})
}

// pack writes regular files alone, since Hermes imports no archive with a link,
// and says nothing of their owner or age.
func pack(ctx context.Context, w io.Writer, profile string, files blob.Tree, src blob.Source) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	zipped := gzip.NewWriter(buffered)
	zipped.Comment = signature(profile)
	entries := tar.NewWriter(zipped)
	now := time.Now().Truncate(time.Second)
	if err := entries.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: profile + "/", Mode: 0o700, ModTime: now}); err != nil {
		return err
	}
	for _, name := range files.Paths() {
		f := files[name]
		header := &tar.Header{Typeflag: tar.TypeReg, Name: profile + "/" + name, Size: f.Size, Mode: 0o644, ModTime: now}
		if f.Exec {
			header.Mode = 0o755
		}
		if err := entries.WriteHeader(header); err != nil {
			return err
		}
		if err := packContent(ctx, entries, f, src); err != nil {
			return err
		}
	}
	return cmp.Or(entries.Close(), zipped.Close(), buffered.Flush())
}

// packContent reads to EOF, because only then does the source report that the
// file has changed since it was scanned.
func packContent(ctx context.Context, w io.Writer, f blob.File, src blob.Source) error {
	content, err := src.Open(f.ID)
	if err != nil {
		return err
	}
	defer content.Close()
	metered := &meter{ctx: ctx, r: content, limit: maxSize}
	if _, err := blob.Copy(w, io.LimitReader(metered, f.Size)); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, metered)
	return err
}
