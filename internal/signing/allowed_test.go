package signing

import (
	"crypto/ed25519"
	"errors"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

func FuzzParseAllowed(f *testing.F) {
	public, err := ssh.NewPublicKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public())
	if err != nil {
		f.Fatal(err)
	}
	key := string(ssh.MarshalAuthorizedKey(public))
	f.Add("# signers\r\na@example.com " + key)
	f.Add(`"a b" namespaces="g*,!file",valid-after="20240101",valid-before="203001011200Z" ` + key)
	f.Add("*@example.com cert-authority " + key)
	f.Fuzz(func(t *testing.T, text string) {
		allowed, err := ParseAllowed("signers", []byte(text))
		if _, explained := errors.AsType[*problem.Error](err); explained == (len(allowed) > 0) {
			t.Fatalf("%d keys, error %v", len(allowed), err)
		}
		for _, g := range allowed {
			if !allowed.Permits(g.fingerprint, time.Time{}) || allowed.Permits("", time.Time{}) {
				t.Errorf("wrong answer about %q", g.fingerprint)
			}
		}
	})
}
