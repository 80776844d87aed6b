package secrets

import (
	"path/filepath"
	"testing"
)

func TestCredentialFilesOfOtherPrograms(t *testing.T) {
	s := newScanner(t, Options{})
	cookie := "# Netscape HTTP Cookie File\r\n.shop.test\tTRUE\t/\tTRUE\t1900000000\tsid\t" + made("opaque").Value + "\r\n"
	for _, c := range []struct {
		name, content string
		want          bool
	}{
		{".netrc", "machine h login me password hunter", true},
		{"skills/a/cookies.txt", cookie, true},
		{"skills/a/Prod.env", "", true},
		{"skills/a/mail.env", "\uFEFFSMTP_PASSWORD=walnut-harbour\n", true},
		{"skills/a/.aws/config", "", true},
		{"skills/a/.docker/config.json", "{}", true},
		{"skills/a/mcp-tokens/notes.json", "{}", true},
		{"skills/a/.npmrc", "//r.test/:_authToken=" + made("opaque").Value, true},
		{"skills/a/.npmrc", "//r.test/:_authToken=${NPM_TOKEN}\nsave-exact=true", false},
		{"skills/a/cookies.txt", "200 g butter\n", false},
		{"skills/a/defaults.env", "LOG_LEVEL=verbose\nAPI_KEY=\nMAX_TOKENS=100000\n", false},
		{"skills/a/id_rsa.pub", "", false},
	} {
		file := filepath.Join(folder(t, map[string]string{c.name: c.content}), c.name)
		if got := IsCredentialFile(c.name, file); got != c.want {
			t.Errorf("%s: %t", c.name, got)
		}
		if found := scan(t, s, c.name, c.content); (Refusal(found) != nil) != c.want {
			t.Errorf("%s: %v", c.name, found)
		}
	}
}
