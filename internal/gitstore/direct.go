package gitstore

// Most objects lie whole in a pack, and reading one is a search in the index
// and an inflation. Doing just that, with one copy of each index and no lock,
// takes half the time that go-git does. Small deltas, whose bases it caches, and
// loose objects are left to it.

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"io/fs"
	"math"
	"os"
	"sort"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
	"github.com/klauspost/compress/zlib"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// The layout of a version 2 index: a header, 256 running counts, then all ids,
// all checksums, all offsets, and those offsets that need more than 31 bits.
const (
	indexHeader = "\xfftOc\x00\x00\x00\x02"
	idsStart    = len(indexHeader) + 256*4
	idSize      = len(blob.ID{})
)

type indexedPack struct {
	file         *os.File
	ids, offsets []byte
}

func openPack(name string) (p indexedPack, ok bool) {
	index, err := os.ReadFile(strings.TrimSuffix(name, ".pack") + ".idx")
	if err != nil || len(index) < idsStart || !bytes.HasPrefix(index, []byte(indexHeader)) {
		return p, false
	}
	count, tables := int(binary.BigEndian.Uint32(index[idsStart-4:])), index[idsStart:]
	if count < 0 || count > len(tables)/(idSize+8) {
		return p, false
	}
	p.ids, p.offsets = tables[:count*idSize], tables[count*(idSize+4):]
	p.file, err = os.Open(name)
	return p, err == nil
}

func (p indexedPack) find(id blob.ID) (offset int64, ok bool) {
	count := len(p.ids) / idSize
	i, ok := sort.Find(count, func(i int) int { return bytes.Compare(id[:], p.ids[i*idSize:][:idSize]) })
	if !ok {
		return 0, false
	}
	if offset = int64(binary.BigEndian.Uint32(p.offsets[i*4:])); offset <= math.MaxInt32 {
		return offset, true
	}
	at := int64(count)*4 + offset&math.MaxInt32*8
	if at+8 > int64(len(p.offsets)) {
		return 0, false
	}
	return int64(binary.BigEndian.Uint64(p.offsets[at:])), true
}

// directPacks are a repository's packs, opened when they are first needed.
type directPacks struct {
	mu     sync.Mutex
	loaded bool
	packs  []indexedPack
}

func (d *directPacks) list(r *Repo) []indexedPack {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.loaded {
		for _, name := range r.packs() {
			if p, ok := openPack(r.path(name)); ok {
				d.packs = append(d.packs, p)
			}
		}
		d.loaded = true
	}
	return d.packs
}

// forget has the next read look for packs again. A pack that a reader still
// streams from stays open until the collector finds it unused.
func (d *directPacks) forget(closing bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if closing {
		for _, p := range d.packs {
			p.file.Close()
		}
	}
	d.packs, d.loaded = nil, false
}

// packs returns the names of the packs, relative to the repository.
func (r *Repo) packs() []string {
	names, _ := fs.Glob(os.DirFS(r.dir), packDir+"/*.pack")
	return names
}

// packEntry is a whole object or a delta.
type packEntry struct {
	pack       indexedPack
	kind       plumbing.ObjectType
	size       int64 // inflated
	data, base int64 // where its deflated bytes start, and the entry of a delta's base
}

func (p indexedPack) entry(offset int64) (e packEntry, ok bool) {
	// The header is a varint whose bits 4 to 6 are the type; the rest is the size.
	var head [binary.MaxVarintLen64 + idSize]byte
	n, _ := p.file.ReadAt(head[:], offset)
	bits, length := binary.Uvarint(head[:n])
	if length <= 0 {
		return e, false
	}
	e = packEntry{pack: p, kind: plumbing.ObjectType(bits >> 4 & 7), size: int64(bits&15 | bits>>7<<4), data: offset + int64(length)}
	switch ok = true; e.kind {
	case plumbing.REFDeltaObject: // git stores a pack with all its bases
		e.data += int64(idSize)
		e.base, ok = p.find(blob.ID(head[length:]))
	case plumbing.OFSDeltaObject:
		rest := bytes.NewReader(head[length:])
		back, err := gitbinary.ReadVariableWidthInt(rest)
		e.data += rest.Size() - int64(rest.Len())
		e.base, ok = offset-back, err == nil
	}
	return e, ok
}

// packedObject is an object in a pack. A small delta has only its size.
type packedObject struct {
	kind  plumbing.ObjectType
	size  int64
	chain []packEntry
}

func (r *Repo) packed(id blob.ID) (o packedObject, ok bool) {
	for _, p := range r.direct.list(r) {
		if offset, found := p.find(id); found {
			if o, ok = p.object(offset); o.chain != nil {
				break
			}
		}
	}
	return o, ok
}

func (p indexedPack) object(offset int64) (o packedObject, ok bool) {
	e, ok := p.entry(offset)
	if !ok {
		return o, false
	}
	if o.size = e.size; e.kind.IsDelta() {
		d, err := e.openDelta(2 * binary.MaxVarintLen64)
		if err != nil {
			return o, false
		}
		d.Close()
		if o.size = d.size; max(d.size, d.baseSize) <= streamAbove {
			return o, true
		}
	}
	if o.chain, ok = e.chain(); ok {
		o.kind = o.chain[len(o.chain)-1].kind
	}
	return o, ok
}

// inflater is the reusable state for reading a packEntry.
type inflater struct {
	input  *bufio.Reader
	output io.ReadCloser
}

var inflaters = sync.Pool{New: func() any { return &inflater{input: bufio.NewReader(nil)} }}

func (e packEntry) inflate() (_ io.ReadCloser, err error) {
	in := inflaters.Get().(*inflater)
	in.input.Reset(io.NewSectionReader(e.pack.file, e.data, math.MaxInt64-e.data))
	if in.output == nil {
		in.output, err = zlib.NewReader(in.input)
	} else {
		err = in.output.(zlib.Resetter).Reset(in.input, nil)
	}
	if err != nil {
		return nil, err
	}
	return &inflation{in.output, in}, nil
}

// load gives the object in the form that go-git decodes.
func (o packedObject) load(dir string) (plumbing.EncodedObject, error) {
	content, err := openChain(dir, o.chain)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	loaded := &plumbing.MemoryObject{}
	loaded.SetType(o.kind)
	_, err = blob.Copy(loaded, content)
	return loaded, err
}

type inflation struct {
	io.Reader
	state *inflater
}

func (i *inflation) Close() error {
	if i.state != nil {
		inflaters.Put(i.state)
		i.Reader, i.state = nil, nil
	}
	return nil
}
