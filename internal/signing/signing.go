// Package signing verifies the SSH signatures of git tags, and reads the lists
// of keys that may make them. A key is known by its SHA256 fingerprint.
package signing

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// The kinds of signature that git makes. Only SSH ones are verified.
const (
	SSH     = "ssh"
	OpenPGP = "openpgp"
	X509    = "x509"
)

const namespace = "git"

// Kind tells what made an armoured signature. It is "" for none.
func Kind(armoured string) string {
	switch {
	case armoured == "":
		return ""
	case strings.HasPrefix(armoured, "-----BEGIN SSH "):
		return SSH
	case strings.HasPrefix(armoured, "-----BEGIN PGP "):
		return OpenPGP
	}
	return X509
}

// Key is a public key.
type Key struct {
	Text        string // its type and its base64, as in a .pub file
	Fingerprint string

	wire string // as it was presented, which may be inside a certificate
}

// certificate returns nil for a plain key.
func (k Key) certificate() *ssh.Certificate {
	public, _ := ssh.ParsePublicKey([]byte(k.wire)) // nil for the zero Key
	c, _ := public.(*ssh.Certificate)
	return c
}

func keyOf(public ssh.PublicKey) Key {
	wire := string(public.Marshal())
	if certificate, ok := public.(*ssh.Certificate); ok {
		public = certificate.Key
	}
	return Key{strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public))), ssh.FingerprintSHA256(public), wire}
}

// ParseKey reads the one line of a .pub file.
func ParseKey(line string) (Key, error) {
	public, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil || len(options) > 0 || strings.Contains(strings.TrimSpace(line), "\n") {
		return Key{}, errors.New("it is not an SSH public key, such as the line in id_ed25519.pub")
	}
	return keyOf(public), nil
}

// Verify returns the key that made an SSH signature of payload.
func Verify(payload []byte, armoured string) (Key, error) {
	signature, err := sshsig.Unarmor([]byte(armoured))
	if err == nil {
		err = sshsig.Verify(bytes.NewReader(payload), signature, signature.PublicKey, signature.HashAlgorithm, namespace)
	}
	if err != nil {
		return Key{}, fmt.Errorf("its signature is not valid: %w", err)
	}
	return keyOf(signature.PublicKey), nil
}
