package archive

import (
	"archive/tar"
	"bufio"
	"compress/flate"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// contents is what an archive holds. Paths are relative to its top folder.
type contents struct {
	top      string
	files    blob.Tree
	perms    map[string]fs.FileMode // of the files that only their owner could read
	leftOut  map[string]string      // path to reason; a folder stands for all in it
	warnings []string
}

// keeper takes the content of a file that is imported, and names it.
type keeper func(content io.Reader, size int64) (blob.ID, error)

type reader struct {
	contents
	budget
	keep     keeper
	isFolder map[string]bool // of each path so far that was not left out by name
	skipping string          // the folder last left out, whose entries need no second look
}

const layoutHint = "an archive holds one folder, named after the profile, as export writes it"

// read goes through an archive once. It writes nothing itself, and follows no link.
func read(ctx context.Context, packed io.Reader, limit int64, keep keeper) (*contents, error) {
	unzipped, err := gzip.NewReader(bufio.NewReaderSize(packed, 64<<10))
	if errors.Is(err, gzip.ErrHeader) || errors.Is(err, io.EOF) {
		return nil, problem.New("it is not a .tar.gz archive").Hint("give the file that export wrote, as it was written")
	} else if err != nil {
		return nil, damaged(err)
	}
	r := &reader{
		contents: contents{files: blob.Tree{}, perms: map[string]fs.FileMode{}, leftOut: map[string]string{}},
		budget:   budget{limit: limit}, keep: keep, isFolder: map[string]bool{},
	}
	stream := &meter{ctx: ctx, r: unzipped, limit: limit}
	entries := tar.NewReader(stream)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			// The holes of a sparse file do not pass through stream.
			err = r.add(header, &meter{ctx: ctx, r: entries, limit: limit})
		}
		if err != nil {
			return nil, damaged(err)
		}
	}
	// The checksum comes last. Some programs pad the file after it.
	if _, err := io.Copy(io.Discard, stream); err != nil && !errors.Is(err, gzip.ErrHeader) {
		return nil, damaged(err)
	}
	if r.top == "" {
		return nil, problem.New("it holds no profile").Hint(layoutHint)
	}
	return &r.contents, r.checkNames(runtime.GOOS)
}

// damaged explains the errors that say a stream is not as it was written.
func damaged(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	if corrupt || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) || errors.Is(err, tar.ErrHeader) {
		return problem.New("it is damaged or cut short (%w)", err).Hint("copy or export it again")
	}
	return err
}

func (r *reader) add(h *tar.Header, content io.Reader) error {
	isFolder := h.Typeflag == tar.TypeDir
	isFile := h.Typeflag == tar.TypeReg || h.Typeflag == tar.TypeGNUSparse
	top, name, unsafe := split(h.Name)
	if h.Typeflag == tar.TypeXGlobalHeader {
		top, name, unsafe = "", "", false
	}
	if err := r.entry(name, max(h.Size, 0)); err != nil {
		return err
	}
	switch {
	case unsafe:
		return problem.New("the path %.200q could lead out of the profile", h.Name)
	case len(top) > maxPath:
		return r.entry(top, 0)
	case top == "", name == "" && isFinderFile(top):
		return nil
	case name == "" && !isFolder:
		return problem.New("%.200q is not in a folder", top).Hint(layoutHint)
	case r.top != "" && r.top != top:
		return problem.New("it has more than one top folder: %.200q and %.200q", r.top, top).Hint(layoutHint)
	}
	r.top = top
	if name == "" {
		return nil
	}

	if r.skipping != "" && strings.HasPrefix(name, r.skipping) {
		return nil
	}
	if folder, reason := withheld(name); reason != "" {
		if !isFolder { // an empty folder is no loss
			r.leftOut[folder], r.skipping = reason, folder+"/"
		}
		return nil
	}
	if err := r.claim(name, isFolder); err != nil || isFolder {
		return err
	}
	switch {
	case h.Typeflag == tar.TypeSymlink || h.Typeflag == tar.TypeLink:
		r.leftOut[name] = reasonLink
		return nil
	case !isFile:
		r.leftOut[name] = reasonSpecial
		return nil
	}
	if err := r.file(name, h.Size); err != nil {
		return err
	}
	id, err := r.keep(content, h.Size)
	r.files[name] = blob.File{ID: id, Size: h.Size, Exec: h.Mode&0o100 != 0}
	if h.Mode&0o077 == 0 {
		r.perms[name] = 0o600
	}
	return err
}

// split divides an entry's name into its top folder and the clean path in that.
// It is unsafe if it is absolute or climbs on any system.
func split(entry string) (top, name string, unsafe bool) {
	slashed := strings.ReplaceAll(entry, `\`, "/")
	unsafe = strings.HasPrefix(slashed, "/") || strings.Index(slashed, ":") == 1 || strings.Contains("/"+slashed+"/", "/../")
	// The copy lets go of the header, which can be far larger than the name.
	top, name, _ = strings.Cut(path.Clean("/" + entry)[1:], "/")
	return strings.Clone(top), strings.Clone(name), unsafe
}

// claim notes a path and its parents, and fails if an earlier entry is in the way.
func (r *reader) claim(name string, isFolder bool) error {
	for at := name; ; isFolder = true {
		if wasFolder, seen := r.isFolder[at]; seen && wasFolder && isFolder {
			return nil
		} else if seen && at == name {
			return problem.At(name, 0, "is in the archive twice")
		} else if seen {
			return problem.At(name, 0, "lies under %s, which is not a folder", at)
		}
		r.isFolder[at] = isFolder
		slash := strings.LastIndexByte(at, '/')
		if slash < 0 {
			return nil
		}
		at = at[:slash]
		if _, seen := r.isFolder[at]; !seen {
			if err := r.entry("", 0); err != nil { // a folder that has no entry of its own
				return err
			}
		}
	}
}

// checkNames refuses a file where every profile has a folder, and names that the
// system treats as one. It counts the settings and the state even if they are
// absent: Hermes would read another spelling of them, which nothing had checked.
func (r *reader) checkNames(system string) error {
	all := maps.Clone(r.files)
	all[hermes.DistroState] = blob.File{}
	for _, file := range format.Profile {
		if isParsed(file.Path) {
			all[file.Path] = blob.File{}
		}
	}
	for _, folder := range slices.Concat(hermes.ProfileDirs(), []string{path.Dir(hermes.DistroState)}) {
		if _, isFile := r.files[folder]; isFile {
			return problem.At(folder, 0, "is a file, but a profile has a folder of that name")
		}
	}
	if bad := payload.CheckNames(all, system); len(bad) > 0 {
		return problem.At(bad[0].Path, 0, "%s", bad[0].Message).Hint("rename it in the profile, and export that again")
	}
	return nil
}
