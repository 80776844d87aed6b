package secrets

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

func TestOwnValuesInEveryEncoding(t *testing.T) {
	all := secretstest.All(2)
	s := newScanner(t, Options{Source: folder(t, map[string]string{".env": secretstest.EnvFile(all)})})
	for _, secret := range all {
		var percent strings.Builder
		for _, b := range []byte(secret.Value) {
			fmt.Fprintf(&percent, "%%%02x", b)
		}
		forms := []string{"x" + secret.Value + "y", url.QueryEscape(secret.Value), url.PathEscape(secret.Value), percent.String()}
		for _, lead := range []string{"", "a", "ab", strings.Repeat("\xff", 50)} {
			for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
				flat := encoding.EncodeToString([]byte(lead + secret.Value + "!"))
				forms = append(forms, flat, regexp.MustCompile(`.{76}`).ReplaceAllString(flat, "$0\r\n  "))
			}
		}
		for i, form := range forms {
			found := scan(t, s, "a.md", "see\n"+form+"\n")
			if !strings.Contains(verdict(found), "2:forbid") || !strings.Contains(fmt.Sprint(found), secret.Env) {
				t.Errorf("%s, form %d: %v", secret.Kind, i, found)
			}
			if got := s.Redact("(" + form + ")"); !strings.Contains(got, "[redacted]") || secretstest.Leaked(got, all) != nil {
				t.Errorf("%s, form %d is not redacted", secret.Kind, i)
			}
		}
	}
}

func TestOwnValuesComeFromEveryStore(t *testing.T) {
	var v []string
	for seed := range uint64(12) {
		v = append(v, secretstest.Shapeless(seed)[0].Value)
	}
	root := folder(t, map[string]string{
		".env":      "\uFEFFA2A_PEER_TOKENS=research-agent:" + v[0] + ", " + v[1] + "\r\n# OLD_KEY=" + v[2] + "\r\nDB=mysql://a:" + v[3] + "@db/x\r\n",
		"auth.json": `{"providers": {"a": [{"refresh_token": "` + v[4] + `"}]}}`,

		"profiles/b/.env":                               "A_KEY=" + v[5] + "\nA_KEY=\nSLACK_WEBHOOK_URL=https://chat.internal/hooks/" + v[10],
		"profiles/b/mcp-tokens/x.json":                  `{"accessToken": "` + v[6] + `"}`,
		"profiles/b/skills/s/.env.local":                "export S_TOKEN='" + v[7] + "'",
		"profiles/b/workspace/meetings/node_token.json": `{"token": "` + v[8] + `"}`,
		"profiles/b/.aws/credentials":                   "[default]\naws_session_token = " + v[9],
		"profiles/b/config.yaml":                        "model: {api_key: " + v[11] + "}",
	})
	home, err := hermes.FindHome([]string{"HERMES_HOME=" + root})
	if err != nil {
		t.Fatal(err)
	}
	dirs, err := ProfileDirs(home)
	if err != nil {
		t.Fatal(err)
	}
	s := newScanner(t, Options{Profiles: dirs})
	for i, value := range v {
		want := "1:forbid"
		if i == 11 {
			want = "1:block"
		}
		if got := verdict(s.Text("message", "research-agent uses "+value)); got != want {
			t.Errorf("value %d: %q, want %q", i, got, want)
		}
	}
}

func TestHarmlessOwnValues(t *testing.T) {
	const shared = "local-gateway-2024"
	harmless := []string{
		"https://auth.internal/oauth/token", "/home/me/keys/service.json", `C:\keys\service`, "your_api_key_here",
		"short1Xq", "someone@mail.internal", "op://vault/item/field",
	}
	var env strings.Builder
	env.WriteString("MODEL=anthropic/claude-sonnet-4\nGATEWAY_KEY=" + shared + "\n")
	for i, value := range harmless {
		fmt.Fprintf(&env, "N%d_TOKEN=%s\n", i, value)
	}
	s := newScanner(t, Options{Source: folder(t, map[string]string{".env": env.String()}), Defaults: []string{shared}})
	if got := verdict(scan(t, s, "a.md", strings.Join(harmless, " ")+" anthropic/claude-sonnet-4\n"+shared)); got != "2:block" {
		t.Errorf("want only the declared default, and waivable: %q", got)
	}
}

func TestOwnValueIgnoresWaiver(t *testing.T) {
	key := made("groq")
	waiver := scan(t, newScanner(t, Options{}), "a.md", key.Text)[0].Fingerprint
	s := newScanner(t, Options{Waivers: []byte(waiver), Source: folder(t, map[string]string{".env": key.Env + "=" + key.Value})})
	if got := verdict(scan(t, s, "a.md", key.Text)); got != "1:forbid" {
		t.Errorf("got %q", got)
	}
}

func TestUnreadableStoreIsNamed(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(".env", filepath.Join(dir, ".env")); err != nil {
		t.Skip(err)
	}
	if got := newScanner(t, Options{Source: dir}).Warnings(); len(got) != 1 || got[0].Rule != ruleUnreadStore {
		t.Errorf("got %v", got)
	}
}
