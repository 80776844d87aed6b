// Package blob names file contents by their git object id, so that a release,
// a receipt and a file on disk can be compared without reading two of them.
package blob

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"strconv"
)

// ID is a git object id. The zero ID names nothing.
type ID [sha1.Size]byte

// ParseID reads 40 hexadecimal digits.
func ParseID(s string) (ID, error) {
	var id ID
	err := id.UnmarshalText([]byte(s))
	return id, err
}

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// IsZero reports whether id names nothing.
func (id ID) IsZero() bool { return id == ID{} }

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) error {
	if len(text) != 2*len(id) {
		return fmt.Errorf("%q is not an object id", text)
	}
	_, err := hex.Decode(id[:], text)
	return err
}

// NewHash returns a hash whose sum, after size bytes, is their blob id.
func NewHash(size int64) hash.Hash {
	h := sha1.New()
	h.Write(append(strconv.AppendInt([]byte("blob "), size, 10), 0))
	return h
}

// Sum returns the id that git gives data.
func Sum(data []byte) ID {
	h := NewHash(int64(len(data)))
	h.Write(data)
	return ID(h.Sum(nil))
}

// Source gives contents by id. It is safe for concurrent use, and reports an
// id that it lacks with an error that wraps fs.ErrNotExist.
type Source interface {
	Open(id ID) (io.ReadCloser, error)
}

// Read returns a whole blob. Callers bound its size first.
func Read(src Source, id ID) ([]byte, error) {
	r, err := src.Open(id)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// Memory is a Source of contents made in this process. Add is not safe for
// concurrent use.
type Memory map[ID][]byte

// Add keeps data and describes it as a plain file.
func (m Memory) Add(data []byte) File {
	f := FileOf(data)
	m[f.ID] = data
	return f
}

// Open implements Source.
func (m Memory) Open(id ID) (io.ReadCloser, error) {
	data, ok := m[id]
	if !ok {
		return nil, missing(id)
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}

// ErrDamaged marks a saved copy that no longer has its id.
var ErrDamaged = errors.New("damaged")

// Sources is a Source that asks each of its members in turn. It reports a
// damaged copy only if no other member has a sound one.
type Sources []Source

// Open implements Source.
func (s Sources) Open(id ID) (io.ReadCloser, error) {
	var failure error = missing(id)
	for _, src := range s {
		switch r, err := src.Open(id); {
		case errors.Is(err, ErrDamaged):
			failure = err
		case !errors.Is(err, fs.ErrNotExist):
			return r, err
		}
	}
	return nil, failure
}

// missing is an error that costs nothing until it is printed, as Sources passes
// over several for each file.
type missing ID

func (m missing) Error() string { return fmt.Sprintf("object %s: %v", ID(m), fs.ErrNotExist) }

func (missing) Unwrap() error { return fs.ErrNotExist }
