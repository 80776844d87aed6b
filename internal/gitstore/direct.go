package gitstore

// Most objects lie whole in a pack, and reading one is a search in the index
// and an inflation. Doing just that, with one copy of each index and no lock,
// takes half the time that go-git does. Deltas and loose objects are left to it.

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
	"github.com/klauspost/compress/zlib"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// The layout of a version 2 index: a header, 256 running counts, then all ids,
// all checksums and all offsets.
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

// find passes over an object beyond 2 GiB, whose offset is in another table.
func (p indexedPack) find(id blob.ID) (offset int64, ok bool) {
	i, ok := sort.Find(len(p.ids)/idSize, func(i int) int { return bytes.Compare(id[:], p.ids[i*idSize:][:idSize]) })
	if ok {
		offset = int64(binary.BigEndian.Uint32(p.offsets[i*4:]))
	}
	return offset, ok && offset <= math.MaxInt32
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

// wholeObject is an object that is stored without a delta.
type wholeObject struct {
	kind plumbing.ObjectType
	size int64
	file *os.File
	data int64 // where its deflated bytes start
}

func (r *Repo) whole(id blob.ID) (o wholeObject, ok bool) {
	for _, p := range r.direct.list(r) {
		offset, found := p.find(id)
		if !found {
			continue
		}
		// The header is a varint whose bits 4 to 6 are the type; the rest is the size.
		var head [binary.MaxVarintLen64]byte
		n, _ := p.file.ReadAt(head[:], offset)
		bits, length := binary.Uvarint(head[:n])
		o = wholeObject{plumbing.ObjectType(bits >> 4 & 7), int64(bits&15 | bits>>7<<4), p.file, offset + int64(length)}
		if length > 0 && !o.kind.IsDelta() {
			return o, true
		}
	}
	return o, false
}

// inflater is the reusable state for reading a wholeObject.
type inflater struct {
	input  *bufio.Reader
	output io.ReadCloser
}

var inflaters = sync.Pool{New: func() any { return &inflater{input: bufio.NewReader(nil)} }}

func (o wholeObject) open() (_ io.ReadCloser, err error) {
	in := inflaters.Get().(*inflater)
	in.input.Reset(io.NewSectionReader(o.file, o.data, math.MaxInt64-o.data))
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
func (o wholeObject) load() (plumbing.EncodedObject, error) {
	content, err := o.open()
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
