package signing

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// RevokedBy reports whether the contents of git's gpg.ssh.revocationFile, a KRL or
// a list of public keys, revoke k, its certificate or that certificate's authority.
func (k Key) RevokedBy(file string, data []byte) (bool, error) {
	public, err := ssh.ParsePublicKey([]byte(k.wire))
	if err != nil {
		return false, err
	}
	keys := []ssh.PublicKey{public}
	c := k.certificate()
	if c != nil {
		keys = []ssh.PublicKey{c.Key, c.SignatureKey}
	}
	if list, ok := bytes.CutPrefix(data, []byte(krlMagic)); ok {
		revoked, err := inKRL(list, keys, c)
		if err != nil {
			return false, problem.At(file, 0, "%w", err).Hint("make the list again with ssh-keygen -k")
		}
		return revoked, nil
	}
	for i, line := range text.Lines(data) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		listed, err := ParseKey(line)
		if err != nil {
			return false, problem.At(file, i+1, "%w", err).Hint("write one revoked key on each line, without a name before it")
		}
		if slices.ContainsFunc(keys, func(key ssh.PublicKey) bool { return keyOf(key).Fingerprint == listed.Fingerprint }) {
			return true, nil
		}
	}
	return false, nil
}
