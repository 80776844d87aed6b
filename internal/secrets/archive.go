package secrets

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"html"
	"io"
	"path"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// The limits on one file, with all the archives inside it.
const (
	maxArchive  = 32 << 20 // an archive is held in memory
	maxUnpacked = 256 << 20
	maxRatio    = 100
	freeBytes   = 4 << 20 // what may be unpacked whatever the ratio
	maxMembers  = 10_000
	maxDepth    = 4
)

// unopened says why an archive was not read to its end.
type unopened string

func (u unopened) Error() string { return string(u) }

const (
	errTooLarge    unopened = "it is larger than 32 MiB"
	errBomb        unopened = "it unpacks to more than 100 times its size, or 256 MiB"
	errManyMembers unopened = "it holds more than 10,000 files"
	errTooDeep     unopened = "archives are nested more than 4 deep"
	errEncrypted   unopened = "it is encrypted"
	errFormat      unopened = "only zip, tar, gzip and bzip2 are opened"
	errDamaged     unopened = "it is damaged, or packed in an unknown way"
)

// packing is how a file's content is packed.
type packing int

const (
	notPacked packing = iota
	zipped
	tarred
	gzipped
	bzipped
	otherwisePacked
)

// packingOf goes by the first bytes, so that office files and renamed archives count.
func packingOf(head []byte) packing {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("PK\x03\x04"), starts("PK\x05\x06"):
		return zipped
	case starts("\x1f\x8b\x08"):
		return gzipped
	case starts("BZh") && len(head) > 10 && string(head[4:10]) == "1AY&SY":
		return bzipped
	case len(head) > 263 && (string(head[257:263]) == "ustar\x00" || string(head[257:263]) == "ustar "):
		return tarred
	case starts("7z\xbc\xaf\x27\x1c"), starts("Rar!\x1a\x07"), starts("\xfd7zXZ\x00"), starts("\x28\xb5\x2f\xfd"), starts("\x04\x22\x4d\x18"):
		return otherwisePacked
	}
	return notPacked
}

// allowance is what one file may still unpack.
type allowance struct{ bytes, members int }

// metered is a reader whose bytes count against an allowance.
type metered struct {
	io.Reader
	left *allowance
}

func (m metered) Read(p []byte) (int, error) {
	if m.left.bytes < 0 {
		return 0, errBomb
	}
	n, err := m.Reader.Read(p)
	m.left.bytes -= n
	return n, err
}

// archive scans what is packed in content, and names what it cannot open.
func (r *report) archive(ctx context.Context, in member, kind packing, content io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(content, maxArchive+1))
	if err != nil {
		return err
	}
	if in.depth == 0 {
		r.left = allowance{bytes: min(freeBytes+maxRatio*len(data), maxUnpacked), members: maxMembers}
	}
	err = r.unpack(ctx, in, kind, data)
	if in.depth > 0 && (errors.Is(err, errBomb) || errors.Is(err, errManyMembers)) {
		return err // these are the outermost archive's limits
	}
	r.member = in
	r.nameUnopened(err)
	// Comments and stored files can be read as they stand, even in an archive that cannot be opened.
	return r.stream(ctx, io.MultiReader(bytes.NewReader(data), content))
}

func (r *report) nameUnopened(err error) {
	if err == nil {
		return
	}
	why, known := errors.AsType[unopened](err)
	if !known {
		why = errDamaged
	}
	r.add(hit{level: warn, rule: ruleUnopened, what: "an archive that is not scanned in full, because " + string(why)}, 0)
}

// nameUnreadable names a file that is not packed in a known way, but whose text is
// not in its bytes as they stand.
func (r *report) nameUnreadable(head []byte) {
	switch name := r.member.name; {
	case bytes.HasPrefix(head, []byte("%PDF-")):
		r.add(hit{level: warn, rule: ruleUnopened, what: "a PDF, whose pages are not scanned"}, 0)
	case bytes.HasPrefix(head, []byte(compoundFile)) && zippedOfficeName().MatchString(name):
		r.nameUnopened(errEncrypted)
	case archiveName().MatchString(name):
		r.nameUnopened(errDamaged)
	}
}

// compoundFile starts the container in which Office wraps a document that has a password.
const compoundFile = "\xd0\xcf\x11\xe0"

var zippedOfficeName = lazy.Regexp(`(?i)\.(?:doc|xls|ppt)[xm]$`)

func (r *report) unpack(ctx context.Context, in member, kind packing, data []byte) error {
	switch {
	case kind == otherwisePacked:
		return errFormat
	case len(data) > maxArchive:
		return errTooLarge
	case in.depth >= maxDepth:
		return errTooDeep
	case kind == zipped:
		return r.unzip(ctx, in, data)
	case kind == tarred:
		return r.untar(ctx, in, bytes.NewReader(data))
	}
	packed := bzip2.NewReader(bytes.NewReader(data))
	if kind == gzipped {
		var err error
		if packed, err = gzip.NewReader(bytes.NewReader(data)); err != nil {
			return err
		}
	}
	head, content := peek(metered{packed, &r.left})
	if packingOf(head) == tarred {
		return r.untar(ctx, in, content)
	}
	name := path.Base(in.name)
	return r.unpacked(ctx, in, strings.TrimSuffix(name, path.Ext(name)), content)
}

func (r *report) untar(ctx context.Context, in member, content io.Reader) error {
	files := tar.NewReader(content)
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if !header.FileInfo().Mode().IsRegular() {
			continue
		}
		var file io.Reader = files
		// Only a sparse file is longer than the bytes that hold it, which have been counted.
		if header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.realsize"]+header.PAXRecords["GNU.sparse.size"] != "" {
			file = metered{files, &r.left}
		}
		if err := r.unpacked(ctx, in, header.Name, file); err != nil {
			return err
		}
	}
}

// unzip goes on after a file that it cannot read, and returns the first such failure.
func (r *report) unzip(ctx context.Context, in member, data []byte) (failure error) {
	// The reader would load the whole directory.
	if bytes.Count(data, []byte("PK\x01\x02")) > maxMembers {
		return errManyMembers
	}
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	for _, f := range files.File {
		err := r.unzipFile(ctx, in, f)
		if errors.Is(err, errBomb) || errors.Is(err, errManyMembers) || ctx.Err() != nil {
			return err
		}
		if failure == nil {
			failure = err
		}
	}
	return failure
}

func (r *report) unzipFile(ctx context.Context, in member, f *zip.File) error {
	if f.FileInfo().IsDir() {
		return nil
	}
	if f.Flags&1 != 0 { // its name can still give it away
		return errors.Join(errEncrypted, r.unpacked(ctx, in, f.Name, strings.NewReader("")))
	}
	if f.UncompressedSize64 > uint64(max(r.left.bytes, 0)) {
		r.left.bytes = min(r.left.bytes, freeBytes) // it cannot be read to its end, so stop early
	}
	file, err := f.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	var content io.Reader = metered{file, &r.left}
	if officePart().MatchString(f.Name) {
		markup, err := io.ReadAll(io.LimitReader(content, maxArchive))
		if err != nil {
			return err
		}
		content = io.MultiReader(strings.NewReader(officeText(string(markup))), bytes.NewReader(markup), content)
	}
	return r.unpacked(ctx, in, f.Name, content)
}

// unpacked scans one file of the archive in.
func (r *report) unpacked(ctx context.Context, in member, name string, content io.Reader) error {
	if r.left.members--; r.left.members < 0 {
		return errManyMembers
	}
	name = strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(name, `\`, "/")), "/")
	return r.file(ctx, member{name: name, within: &in, depth: in.depth + 1}, content)
}

var officePart = lazy.Regexp(`^(?:(?:word|xl|ppt)/.*|content)\.xml$`)

// officeText returns a document's text, a paragraph or cell to a word. Editors
// split a word into several elements, so the markup alone would hide a key.
func officeText(markup string) string {
	var out strings.Builder
	for markup != "" {
		var text, tag string
		text, markup, _ = strings.Cut(markup, "<")
		tag, markup, _ = strings.Cut(markup, ">")
		out.WriteString(text)
		switch strings.TrimRight(tag, " /") {
		case "/w:p", "/a:p", "/text:p", "/text:h", "/si", "/c", "w:br", "w:tab", "a:br", "text:s", "text:tab", "text:line-break":
			out.WriteByte(' ')
		}
	}
	return html.UnescapeString(out.String()) + "\n"
}
