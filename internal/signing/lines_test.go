package signing

import (
	"crypto/ed25519"
	"crypto/rand"
	"strings"
	"testing"
	"time"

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

func TestARefusalNamesItsCause(t *testing.T) {
	signer := func() ssh.Signer {
		_, private, _ := ed25519.GenerateKey(nil) // never fails
		s, err := ssh.NewSignerFromKey(private)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	bare, authority := signer().PublicKey(), signer()
	cert := &ssh.Certificate{Key: bare, CertType: ssh.UserCert, ValidPrincipals: []string{"a"}, ValidBefore: ssh.CertTimeInfinity}
	if err := cert.SignCert(rand.Reader, authority); err != nil {
		t.Fatal(err)
	}
	expired := &ssh.Certificate{Key: bare, CertType: ssh.UserCert, ValidPrincipals: []string{"a"}, ValidBefore: 1}
	if err := expired.SignCert(rand.Reader, authority); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		start          string
		listed, signed ssh.PublicKey
		want           string
	}{
		{"a", bare, cert, "line 2 has the key, but the tag was signed with a certificate"},
		{"a", cert, bare, "signed with the bare key"},
		{"a", authority.PublicKey(), cert, "lacks the option cert-authority"},
		{"a cert-authority", bare, bare, "signs certificates and not tags"},
		{"a cert-authority", authority.PublicKey(), expired, "the certificate is not"},
		{"b cert-authority", authority.PublicKey(), cert, "names that do not admit"},
		{`a valid-before="20200101"`, bare, bare, "not valid at the tag's date, 2024-01-02T00:00:00Z"},
		{`a namespaces="file"`, bare, bare, "leave out git"},
		{"a namespaces=git", bare, bare, `as in namespaces="git"`},
		{`a namespaces="git",namespaces="git"`, bare, bare, "given twice"},
	} {
		key, at := keyOf(c.signed), time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC)
		file := "other " + keyOf(signer().PublicKey()).Text + "\n" + c.start + " " + string(ssh.MarshalAuthorizedKey(c.listed))
		allowed, flaw := ParseAllowed("signers", []byte(file))
		causes := allowed.Objections(key, at)
		if flaw != nil {
			causes = append(causes, flaw.Error())
		}
		if allowed.Permits(key, at) || len(causes) != 1 || !strings.Contains(causes[0], c.want) {
			t.Errorf("%s: got %q, want a refusal with %q", c.start, causes, c.want)
		}
	}
}
