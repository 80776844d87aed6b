package signing

import (
	"crypto/ed25519"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

func TestEveryLineEndingSeparatesSigners(t *testing.T) {
	public, err := ssh.NewPublicKey(ed25519.PublicKey(make([]byte, ed25519.PublicKeySize)))
	if err != nil {
		t.Fatal(err)
	}
	file := "# signers\n" + strings.Repeat("a@example.com "+string(ssh.MarshalAuthorizedKey(public)), 2)
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		if allowed, err := ParseAllowed("signers", []byte(strings.ReplaceAll(file, "\n", ending))); len(allowed) != 2 {
			t.Errorf("%q: %d keys, %v", ending, len(allowed), err)
		}
	}
}
