package gitstore

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// go-git's Storage would do this in a few calls, but it hashes every object that
// it reads, cannot be shared by goroutines, and holds the base of a delta in
// memory however large it is. So its index, scanner and patcher are used directly.

const (
	streamAbove = 1 << 20   // bytes; git reads a larger object, delta or base
	maxDeltas   = 100       // git, whose cache is larger, reads a longer chain
	deltaUnit   = 100 << 10 // a delta counts once more for each so many bytes that it makes
	cachedBases = 2 << 20   // bytes for each pack
)

var scanners = sync.Pool{New: func() any { return packfile.NewScanner(nil) }}

// seek returns a scanner at the entry at an offset. It goes back to scanners after use.
func (p pack) seek(offset int64) (*packfile.Scanner, *packfile.ObjectHeader, error) {
	s := scanners.Get().(*packfile.Scanner)
	s.Reset(io.NewSectionReader(p.file, 0, math.MaxInt64))
	header, err := s.SeekObjectHeader(offset)
	return s, header, err
}

// inflate reads the entry that s is at. A delta's content is its instructions.
func inflate(s *packfile.Scanner, header *packfile.ObjectHeader) ([]byte, error) {
	if header.Length > streamAbove {
		return nil, errNeedsGit
	}
	data := bytes.NewBuffer(make([]byte, 0, header.Length+1)) // with room for the kind, in the cache
	_, _, err := s.NextObject(data)
	return data.Bytes(), err
}

func (p pack) size(offset int64) (int64, error) {
	s, header, err := p.seek(offset)
	defer scanners.Put(s)
	if err != nil {
		return 0, err
	}
	if !header.Type.IsDelta() {
		return header.Length, nil
	}
	delta, err := inflate(s, header)
	return int64(patchedSize(delta)), err
}

// patchedSize returns the size of a delta's result, which follows that of its base.
func patchedSize(delta []byte) uint64 {
	_, n := binary.Uvarint(delta)
	size, _ := binary.Uvarint(delta[max(n, 0):])
	return size
}

// entry returns what is stored at an offset, and for a delta where its base is.
func (p pack) entry(offset int64) (kind plumbing.ObjectType, data []byte, base int64, err error) {
	s, header, err := p.seek(offset)
	defer scanners.Put(s)
	if err != nil {
		return 0, nil, 0, err
	}
	if header.Type == plumbing.REFDeltaObject { // git stores a pack with all its bases
		if header.OffsetReference, err = p.index.FindOffset(header.Reference); err != nil {
			return 0, nil, 0, err
		}
	}
	data, err = inflate(s, header)
	return header.Type, data, header.OffsetReference, err
}

// load reads a small object, through at most that many deltas. Its content must
// not be changed.
func (p pack) load(offset int64, deltas int) (plumbing.ObjectType, []byte, error) {
	if cached, ok := p.bases.Get(offset); ok {
		end := len(cached) - 1
		return plumbing.ObjectType(cached[end]), cached[:end:end], nil
	}
	kind, data, baseOffset, err := p.entry(offset)
	if err != nil || !kind.IsDelta() {
		return kind, data, err
	}
	size := patchedSize(data)
	if size > streamAbove || deltas <= 0 {
		return 0, nil, errNeedsGit
	}
	kind, base, err := p.load(baseOffset, deltas-1-int(size/deltaUnit))
	if err != nil {
		return 0, nil, err
	}
	if _, ok := p.bases.Get(baseOffset); !ok {
		p.bases.Put(baseOffset, append(base, byte(kind)))
	}
	patched, err := packfile.PatchDelta(base, data)
	return kind, patched, err
}
