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
		if _, explained := errors.AsType[*problem.Error](err); !explained && (err != nil || len(allowed) == 0) {
			t.Fatalf("%d keys, error %v", len(allowed), err)
		}
		for _, g := range allowed {
			if allowed.Permits(Key{}, g.after) || g.authority && (Allowed{g}).Permits(keyOf(g.key), time.Now()) {
				t.Errorf("%q admits a key that it does not list", g.principals)
			}
		}
	})
}

func FuzzRevokedBy(f *testing.F) {
	public, err := ssh.NewPublicKey(ed25519.PublicKey(make([]byte, ed25519.PublicKeySize)))
	if err != nil {
		f.Fatal(err)
	}
	header := krlMagic + "\x00\x00\x00\x01" + string(make([]byte, 32))
	f.Add(header + "\x02" + string(ssh.Marshal(struct{ Section []byte }{ssh.Marshal(struct{ Key []byte }{public.Marshal()})})))
	f.Add(header + "\x02\xff\xff\xff\xff")
	f.Add("# lost\r\n" + keyOf(public).Text)
	f.Fuzz(func(t *testing.T, text string) {
		revoked, err := keyOf(public).RevokedBy("revoked", []byte(text))
		if _, explained := errors.AsType[*problem.Error](err); err != nil && (revoked || !explained) {
			t.Errorf("revoked %t, error %v", revoked, err)
		}
	})
}
