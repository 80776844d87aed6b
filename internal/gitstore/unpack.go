package gitstore

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
)

// go-git's Storage would do this in a few calls, but it hashes every object that
// it reads, cannot be shared by goroutines, and holds the base of a delta in
// memory however large it is. Its Scanner takes twice as long as inflating does,
// for a checksum that isSound makes needless. So only its index and patcher are used.

const (
	streamAbove = 1 << 20   // bytes; git reads a larger object, delta or base
	maxDeltas   = 100       // git, whose cache is larger, reads a longer chain
	deltaUnit   = 100 << 10 // a delta counts once more for each so many bytes that it makes
	cachedBases = 2 << 20   // bytes for each pack
)

// entryReader reads one entry of a pack: its header, and then its content.
type entryReader struct {
	kind plumbing.ObjectType
	size uint64 // of the content, which for a delta is its instructions
	base int64  // the offset of a delta's base

	in   *bufio.Reader
	zlib io.ReadCloser
}

var entryReaders = sync.Pool{New: func() any { return &entryReader{in: bufio.NewReader(nil)} }}

// readHeader moves to the entry at an offset.
func (e *entryReader) readHeader(p pack, offset int64) error {
	e.in.Reset(io.NewSectionReader(p.file, offset, math.MaxInt64-offset))
	// The kind is in bits 4 to 6 of a varint, and the size in the others.
	head, err := binary.ReadUvarint(e.in)
	if err != nil {
		return err
	}
	e.kind, e.size = plumbing.ObjectType(head>>4&7), head>>7<<4|head&0x0f
	switch e.kind {
	case plumbing.OFSDeltaObject:
		distance, err := gitbinary.ReadVariableWidthInt(e.in)
		e.base = offset - distance
		return err
	case plumbing.REFDeltaObject: // git stores a pack with all its bases
		id, err := gitbinary.ReadHash(e.in)
		if err != nil {
			return err
		}
		e.base, err = p.index.FindOffset(id)
		return err
	}
	return nil
}

func (e *entryReader) readContent() (data []byte, err error) {
	if e.size > streamAbove {
		return nil, errNeedsGit
	}
	if e.zlib == nil {
		e.zlib, err = zlib.NewReader(e.in)
	} else {
		err = e.zlib.(zlib.Resetter).Reset(e.in, nil)
	}
	if err != nil {
		return nil, err
	}
	// With room to spare, the stream is read to its end, where its checksum is.
	buf := bytes.NewBuffer(make([]byte, 0, e.size+bytes.MinRead))
	n, err := buf.ReadFrom(io.LimitReader(e.zlib, int64(e.size)+1))
	if err == nil && uint64(n) != e.size {
		err = errors.New("its size is not the one that its pack states")
	}
	return buf.Bytes(), err
}

func (p pack) size(offset int64) (int64, error) {
	e := entryReaders.Get().(*entryReader)
	defer entryReaders.Put(e)
	if err := e.readHeader(p, offset); err != nil || !e.kind.IsDelta() {
		return int64(e.size), err
	}
	delta, err := e.readContent()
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
	e := entryReaders.Get().(*entryReader)
	defer entryReaders.Put(e)
	if err := e.readHeader(p, offset); err != nil {
		return 0, nil, 0, err
	}
	data, err = e.readContent()
	return e.kind, data, e.base, err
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
