package signing

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"math/big"
	"slices"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/ssh"
)

// The marks of a key revocation list, as ssh-keygen -k writes it.
const (
	krlMagic = "SSHKRL\n\x00"

	krlCertificates = 1
	krlKeys         = 2
	krlSHA1         = 3
	krlSHA256       = 5

	krlSerials      = 0x20
	krlSerialRange  = 0x21
	krlSerialBitmap = 0x22
	krlKeyIDs       = 0x23
)

// krlReader reads SSH's wire format. A failure empties it and sets *bad.
type krlReader struct {
	rest cryptobyte.String
	bad  *bool
}

func (r *krlReader) need(ok bool) {
	if !ok {
		r.rest, *r.bad = nil, true
	}
}

func (r *krlReader) number() (n uint64) {
	r.need(r.rest.ReadUint64(&n))
	return n
}

func (r *krlReader) field() (data []byte) {
	var size uint32
	r.need(r.rest.ReadUint32(&size) && r.rest.ReadBytes(&data, int(size)))
	return data
}

// lists reads the remaining fields, and reports whether value is among them.
func (r *krlReader) lists(value []byte) (found bool) {
	for !r.rest.Empty() {
		found = bytes.Equal(r.field(), value) || found
	}
	return found
}

// anySection reads the remaining sections, and reports whether one revokes.
func (r *krlReader) anySection(revokes func(kind uint8, section *krlReader) bool) (found bool) {
	for !r.rest.Empty() {
		var kind uint8
		r.need(r.rest.ReadUint8(&kind))
		found = revokes(kind, &krlReader{r.field(), r.bad}) || found
	}
	return found
}

// inKRL reports whether a KRL, less its magic, revokes one of keys, or c unless it
// is nil. A section of an unknown kind is an error, since it may revoke anything.
func inKRL(data []byte, keys []ssh.PublicKey, c *ssh.Certificate) (bool, error) {
	r := &krlReader{data, new(bool)}
	var format uint32
	r.need(r.rest.ReadUint32(&format) && format == 1 && r.rest.Skip(3*8)) // its version, date and flags
	r.field()                                                             // reserved
	r.field()                                                             // a comment
	revoked := r.anySection(func(kind uint8, section *krlReader) bool {
		if kind == krlCertificates {
			return section.revokesCertificate(c)
		}
		section.need(kind == krlKeys || kind == krlSHA1 || kind == krlSHA256)
		return slices.ContainsFunc(keys, func(key ssh.PublicKey) bool {
			wire := key.Marshal()
			short, long := sha1.Sum(wire), sha256.Sum256(wire)
			entries := *section
			return entries.lists(map[uint8][]byte{krlKeys: wire, krlSHA1: short[:], krlSHA256: long[:]}[kind])
		})
	})
	if *r.bad {
		return false, errors.New("the key revocation list is damaged, or has a section of an unknown kind")
	}
	return revoked, nil
}

func (r *krlReader) revokesCertificate(c *ssh.Certificate) bool {
	authority := r.field() // empty for any
	r.field()              // reserved
	if c == nil || len(authority) > 0 && !bytes.Equal(authority, c.SignatureKey.Marshal()) {
		return false
	}
	return r.anySection(func(kind uint8, section *krlReader) (found bool) {
		switch kind {
		case krlSerials:
			for !section.rest.Empty() {
				found = section.number() == c.Serial || found
			}
		case krlSerialRange:
			first, last := section.number(), section.number()
			found = first <= c.Serial && c.Serial <= last
		case krlSerialBitmap:
			first, bits := section.number(), new(big.Int).SetBytes(section.field())
			found = first <= c.Serial && c.Serial-first < uint64(bits.BitLen()) && bits.Bit(int(c.Serial-first)) == 1
		case krlKeyIDs:
			found = section.lists([]byte(c.KeyId))
		default:
			section.need(false)
		}
		return found
	})
}
