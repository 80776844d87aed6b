package bundlefile

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

const (
	format    = 1
	heading   = "hermes-distro bundle %d\n"
	sumLine   = "\nsha256 %x\n"
	sumSize   = int64(len("\nsha256 \n") + 2*sha256.Size)
	indexName = "index.json"
	maxIndex  = 64 << 20
)

// CopyAgain is the hint for a bundle that is not as it was written.
const CopyAgain = "copy it again, or make a new one with: hermes-distro bundle"

func packName(n int) string { return fmt.Sprintf("%d.pack", n) }

// Write writes a bundle, in which pack supplies the packs from 0 to packs-1.
func Write(w io.Writer, index Index, packs int, pack func(n int, w io.Writer) error) error {
	sum := sha256.New()
	summed := io.MultiWriter(w, sum)
	start, err := fmt.Fprintf(summed, heading, format)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(summed)
	archive.SetOffset(int64(start))
	for n := range packs {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: packName(n), Method: zip.Store})
		if err != nil {
			return err
		}
		if err := pack(n, entry); err != nil {
			return err
		}
	}
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: indexName, Method: zip.Store})
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(entry)
	encoder.SetIndent("", "  ")
	if err := errors.Join(encoder.Encode(index), archive.Close()); err != nil {
		return err
	}
	_, err = w.Write(lastLine(sum))
	return err
}

func lastLine(sum hash.Hash) []byte { return fmt.Appendf(nil, sumLine, sum.Sum(nil)) }

// File is an open bundle whose checksum holds.
type File struct {
	Index
	file    *os.File
	archive *zip.Reader
}

// Open reads a bundle to its end. The error for one that is foreign, newer or
// not whole wraps [problem.ErrRefused].
func Open(name string) (*File, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the bundle: %w", err)
	}
	if !info.Mode().IsRegular() {
		return nil, problem.Refused("%s is not a regular file, so it is no bundle", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the bundle: %w", err)
	}
	f := &File{file: file}
	if err := f.read(name, info.Size()); err != nil {
		file.Close()
		return nil, err
	}
	return f, nil
}

// IsBundle reports whether a regular file starts as a bundle of any format does.
func IsBundle(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	return formatOf(file) > 0
}

// formatOf returns 0 for a file that is no bundle.
func formatOf(file *os.File) (number int) {
	if _, err := fmt.Fscanf(io.NewSectionReader(file, 0, 64), heading, &number); err != nil {
		return 0
	}
	return number
}

func (f *File) read(name string, size int64) error {
	switch number := formatOf(f.file); {
	case number < 1 && gitstore.IsGitBundle(name):
		return problem.Refused("%s is a git bundle, not one of hermes-distro bundle", name).Hint("name it as a source, in the team file or to install")
	case number < 1:
		return problem.Refused("%s is not a bundle that hermes-distro made", name).Hint(CopyAgain)
	case number > format:
		return problem.Refused("the bundle %s has format %d, and this hermes-distro knows only format %d", name, number, format).Hint("upgrade hermes-distro")
	}
	end, sum := max(size-sumSize, 0), sha256.New()
	if _, err := io.Copy(sum, io.NewSectionReader(f.file, 0, end)); err != nil {
		return fmt.Errorf("cannot read the bundle: %w", err)
	}
	stated, err := io.ReadAll(io.NewSectionReader(f.file, end, sumSize))
	if err != nil {
		return fmt.Errorf("cannot read the bundle: %w", err)
	}
	if !bytes.Equal(stated, lastLine(sum)) {
		return problem.Refused("the bundle %s does not match its checksum: it is cut short or was changed", name).Hint(CopyAgain)
	}
	if err := f.readIndex(end); err != nil {
		return problem.Refused("the bundle %s is damaged: %w", name, err).Hint(CopyAgain)
	}
	return nil
}

func (f *File) readIndex(end int64) (err error) {
	if f.archive, err = zip.NewReader(f.file, end); err != nil {
		return err
	}
	entry, err := f.archive.Open(indexName)
	if err != nil {
		return err
	}
	defer entry.Close()
	decoder := json.NewDecoder(io.LimitReader(entry, maxIndex))
	decoder.DisallowUnknownFields()
	return decoder.Decode(&f.Index)
}

// Pack opens the git pack of a number.
func (f *File) Pack(n int) (io.ReadCloser, error) { return f.archive.Open(packName(n)) }

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }
