package gitstore

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"encoding/binary"
	"hash"
	"hash/crc32"
	"io"
	"os"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// packObject is an object whose content is data, or else is in file.
type packObject struct {
	id   blob.ID
	kind plumbing.ObjectType
	size int64
	data []byte
	file string
}

func inMemory(kind plumbing.ObjectType, data []byte) packObject {
	return packObject{id: blob.ID(plumbing.ComputeHash(kind, data)), kind: kind, size: int64(len(data)), data: data}
}

// writePack adds objects as one pack. go-git's encoder would hold every file in
// memory and compress it, which takes longer than all the rest of an install.
func (r *Repo) writePack(ctx context.Context, objects []packObject) error {
	if len(objects) == 0 {
		return nil
	}
	file, err := os.CreateTemp(r.path(packDir), "tmp_pack_")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()

	sum, index, err := encodePack(ctx, file, objects)
	if err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	// The index goes first: readers find a pack by its own name, and fail on
	// one that has no index.
	name := r.path(packDir + "/pack-" + sum.String())
	if err := txn.WriteFile(name+".idx", index, 0o600); err != nil {
		return err
	}
	r.sound.Store(name+".pack", true)
	return os.Rename(file.Name(), name+".pack")
}

func encodePack(ctx context.Context, file io.Writer, objects []packObject) (sum plumbing.Hash, index []byte, err error) {
	whole := sha1.New()
	w := &packWriter{out: bufio.NewWriterSize(io.MultiWriter(file, whole), 256<<10), crc: crc32.NewIEEE()}
	if w.zlib, err = zlib.NewWriterLevel(w, zlib.NoCompression); err != nil {
		return sum, nil, err
	}
	if _, err := w.Write(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(objects)))); err != nil {
		return sum, nil, err
	}
	var entries idxfile.Writer
	for _, o := range objects {
		if err := ctx.Err(); err != nil {
			return sum, nil, err
		}
		offset := w.offset
		if err := w.object(o); err != nil {
			return sum, nil, err
		}
		entries.Add(plumbing.Hash(o.id), offset, w.crc.Sum32())
	}
	if err := w.out.Flush(); err != nil {
		return sum, nil, err
	}
	sum = plumbing.Hash(whole.Sum(nil))
	if _, err := file.Write(sum[:]); err != nil {
		return sum, nil, err
	}
	if err := entries.OnFooter(sum); err != nil {
		return sum, nil, err
	}
	table, err := entries.Index()
	if err != nil {
		return sum, nil, err
	}
	var encoded bytes.Buffer
	_, err = idxfile.NewEncoder(&encoded).Encode(table)
	return sum, encoded.Bytes(), err
}

type packWriter struct {
	out    *bufio.Writer
	zlib   *zlib.Writer
	crc    hash.Hash32 // of the current object
	offset uint64
}

func (w *packWriter) Write(p []byte) (int, error) {
	w.offset += uint64(len(p))
	w.crc.Write(p)
	return w.out.Write(p)
}

func (w *packWriter) object(o packObject) error {
	w.crc.Reset()
	header := []byte{byte(o.kind)<<4 | byte(o.size&0x0f)}
	if rest := uint64(o.size >> 4); rest > 0 {
		header[0] |= 0x80
		header = binary.AppendUvarint(header, rest)
	}
	if _, err := w.Write(header); err != nil {
		return err
	}
	w.zlib.Reset(w)
	if err := o.writeTo(w.zlib); err != nil {
		return err
	}
	return w.zlib.Close()
}

func (o packObject) writeTo(w io.Writer) error {
	if o.file == "" {
		_, err := w.Write(o.data)
		return err
	}
	f, err := os.Open(o.file)
	if err != nil {
		return err
	}
	defer f.Close()
	sum := blob.NewHash(o.size)
	if _, err := blob.Copy(io.MultiWriter(w, sum), io.LimitReader(f, o.size+1)); err != nil {
		return err
	}
	if blob.ID(sum.Sum(nil)) != o.id {
		return problem.New("%s changed while it was being read", o.file).Hint("run the command again")
	}
	return nil
}
