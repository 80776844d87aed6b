package gitstore

// A delta copies from anywhere in its base. go-git either holds the base in
// memory or, for a large one, reads it again for each step backwards and then
// loses its place. Here the base waits in a temporary file.

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

const maxChain = 4095 // of deltas upon deltas; git makes none longer

var errDamagedDelta = errors.New("a delta in the store is damaged")

// delta is an inflated delta after its header.
type delta struct {
	*bufio.Reader
	io.Closer
	baseSize, size int64
}

func (e packEntry) openDelta(buffer int) (delta, error) {
	content, err := e.inflate()
	if err != nil {
		return delta{}, err
	}
	in := bufio.NewReaderSize(content, buffer)
	baseSize, errBase := binary.ReadUvarint(in)
	size, errSize := binary.ReadUvarint(in)
	if errBase != nil || errSize != nil || int64(baseSize|size) < 0 {
		content.Close()
		return delta{}, errDamagedDelta
	}
	return delta{in, content, int64(baseSize), int64(size)}, nil
}

// chain returns e, its base, that one's base and so on, to a whole object.
func (e packEntry) chain() (entries []packEntry, ok bool) {
	for ok = true; ok && len(entries) <= maxChain; e, ok = e.pack.entry(e.base) {
		if entries = append(entries, e); !e.kind.IsDelta() {
			return entries, true
		}
	}
	return nil, false
}

// openChain reads the object that a chain makes, with temporary files in dir.
func openChain(dir string, chain []packEntry) (io.ReadCloser, error) {
	if len(chain) == 1 {
		return chain[0].inflate()
	}
	base, err := openChain(dir, chain[1:])
	if err != nil {
		return nil, err
	}
	p := &patcher{base: base, part: &io.LimitedReader{}}
	if p.delta, err = chain[0].openDelta(32 << 10); err != nil {
		base.Close()
		return nil, err
	}
	if p.spool, err = os.CreateTemp(dir, "base_"); err != nil {
		base.Close()
		p.delta.Close()
		return nil, err
	}
	p.named = os.Remove(p.spool.Name()) != nil // Windows removes no file that is open
	p.left = p.delta.size
	if len(chain) > 2 { // so that a long chain takes no more disk than a short one
		if err := p.fill(p.delta.baseSize); err != nil {
			p.Close()
			return nil, err
		}
	}
	return p, nil
}

// patcher applies a delta as it is read.
type patcher struct {
	delta delta
	part  *io.LimitedReader // what remains of the current instruction
	left  int64             // what later instructions have to give

	base    io.ReadCloser // nil once it is all in spool
	spool   *os.File
	spooled int64
	named   bool // spool is still in its folder
}

func (p *patcher) Read(out []byte) (n int, err error) {
	for n < len(out) && err == nil {
		if p.part.N == 0 {
			err = p.next()
			continue
		}
		more, failed := io.ReadFull(p.part, out[n:][:min(int64(len(out)-n), p.part.N)])
		if n += more; failed != nil {
			err = errDamagedDelta
		}
	}
	return n, err
}

// next reads an instruction. With the top bit set, the other bits say which
// bytes of an offset and a length in the base follow. Without it, it is the
// number of new bytes that follow.
func (p *patcher) next() error {
	if p.left == 0 {
		return io.EOF
	}
	op, err := p.delta.ReadByte()
	if err != nil || op == 0 {
		return errDamagedDelta
	}
	p.part.R, p.part.N = p.delta, int64(op)
	if op&0x80 != 0 {
		var fields [8]byte
		for i := range 7 {
			if op>>i&1 == 0 {
				continue
			}
			if fields[i], err = p.delta.ReadByte(); err != nil {
				return errDamagedDelta
			}
		}
		offset, length := int64(binary.LittleEndian.Uint32(fields[:])), int64(binary.LittleEndian.Uint32(fields[4:]))
		if length == 0 {
			length = 1 << 16
		}
		if err := p.fill(offset + length); err != nil {
			return err
		}
		p.part.R, p.part.N = io.NewSectionReader(p.spool, offset, length), length
	}
	if p.left -= p.part.N; p.left < 0 {
		return errDamagedDelta
	}
	return nil
}

// fill brings the base into the spool as far as end.
func (p *patcher) fill(end int64) error {
	if end <= p.spooled {
		return nil
	}
	if end > p.delta.baseSize {
		return errDamagedDelta
	}
	n, err := blob.Copy(p.spool, io.LimitReader(p.base, end-p.spooled))
	switch p.spooled += n; {
	case err == nil && p.spooled < end:
		err = errDamagedDelta
	case p.spooled == p.delta.baseSize:
		p.base.Close()
		p.base = nil
	}
	return err
}

func (p *patcher) Close() error {
	if p.base != nil {
		p.base.Close()
		p.base = nil
	}
	p.delta.Close()
	err := p.spool.Close()
	if p.named {
		err = errors.Join(err, os.Remove(p.spool.Name()))
	}
	return err
}
