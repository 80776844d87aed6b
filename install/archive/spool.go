package archive

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// spool holds unpacked contents end to end in one temporary file: a gzip stream
// can be read only in order, and a plan is applied in parallel.
type spool struct {
	file  *os.File
	named bool // the file is still in its folder
	end   int64
	spans map[blob.ID]*io.SectionReader
}

// newSpool makes the file on the disk where dir will be, since the system's
// temporary folder may be held in memory. Where an open file can lose its name
// it does so at once, and not even a killed process leaves it behind.
func newSpool(dir string) (*spool, error) {
	f, err := os.CreateTemp(dir, ".import-*")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return newSpool(parent)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot unpack the archive: %w", err)
	}
	return &spool{file: f, named: os.Remove(f.Name()) != nil, spans: map[blob.ID]*io.SectionReader{}}, nil
}

// add is a keeper.
func (s *spool) add(content io.Reader, size int64) (blob.ID, error) {
	sum := blob.NewHash(size)
	if _, err := blob.Copy(io.MultiWriter(s.file, sum), content); err != nil {
		return blob.ID{}, err
	}
	id := blob.ID(sum.Sum(nil))
	s.spans[id] = io.NewSectionReader(s.file, s.end, size)
	s.end += size
	return id, nil
}

// Open implements blob.Source.
func (s *spool) Open(id blob.ID) (io.ReadCloser, error) {
	span, ok := s.spans[id]
	if !ok {
		return nil, fmt.Errorf("object %s: %w", id, fs.ErrNotExist)
	}
	return io.NopCloser(io.NewSectionReader(span.Outer())), nil
}

func (s *spool) close() error {
	err := s.file.Close()
	if s.named {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}
