package secrets

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

func newScanner(t testing.TB, opts Options) *Scanner {
	t.Helper()
	s, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func scan(t testing.TB, s *Scanner, path, content string) []problem.Finding {
	t.Helper()
	found, err := s.File(t.Context(), path, strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func folder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// verdict sums findings up as "LINE:warn", "LINE:block" or "LINE:forbid".
func verdict(found []problem.Finding) string {
	var all []string
	for _, f := range found {
		kind := "warn"
		if f.Blocks && f.Fingerprint != "" {
			kind = "block"
		} else if f.Blocks {
			kind = "forbid"
		}
		all = append(all, fmt.Sprintf("%d:%s", f.Line, kind))
	}
	return strings.Join(all, " ")
}

func made(kind string) secretstest.Secret {
	all := secretstest.All(1)
	return all[slices.IndexFunc(all, func(s secretstest.Secret) bool { return s.Kind == kind })]
}

func TestEveryKindIsRefusedWhereverItStands(t *testing.T) {
	s := newScanner(t, Options{})
	places := map[string]func(string) string{
		"alone":       func(k string) string { return k },
		"prose":       func(k string) string { return "Use this (" + k + "), then go on." },
		"sentence":    func(k string) string { return "It is " + k + "." },
		"exempted":    func(k string) string { return k + " # gitleaks:allow betterleaks:allow" },
		"JSON prompt": func(k string) string { return fmt.Sprintf(`{"prompt": %q}`, "Post it with\n"+k+"\nthanks") },
		"binary":      func(k string) string { return "\x89PNG\x00\xff" + k + "\x00\x01" },
		"base64":      func(k string) string { return "echo " + base64.StdEncoding.EncodeToString([]byte(k)) },
	}
	for seed := range uint64(4) {
		if seed > 0 && testing.Short() {
			break
		}
		all := secretstest.Recognisable(seed)
		for _, secret := range all {
			for place, put := range places {
				found := scan(t, s, "skills/a/logo.png", put(secret.Text))
				if Refusal(found) == nil {
					t.Errorf("seed %d: %s in %s passes", seed, secret.Kind, place)
				}
				if leaked := secretstest.Leaked(fmt.Sprintf("%#v", found), all); leaked != nil {
					t.Errorf("findings show %v", leaked)
				}
			}
		}
	}
}

func TestPlaceholdersPass(t *testing.T) {
	s := newScanner(t, Options{})
	for _, value := range []string{
		"sk-...", "sk-ant-api03-...", "YOUR_API_KEY", "your-api-key-here", "xxxx", "${KEY}", "${env:KEY}", "$API_KEY",
		"<token>", "{{ secrets.TOKEN }}", "changeme", "ollama", "not-needed", "sk-no-key-required", "OPENAI_API_KEY", "",
		"TBD", "FIXME", "REPLACE", "CHANGE", "fill-me-in", "set in .env", "add-api-key", "enter-key", "my-openai-key", "llama.cpp", "xoxb-token",
		"sk-my-own-mcp-key-xxx", "Bearer ${KEY}", "Bearer YOUR_ACCESS_TOKEN_GOES_HERE", "ghp_" + strings.Repeat("x", 36), "AKIA" + "IOSFODNN7EXAMPLE",
		"sk-" + strings.Repeat("1234567890abcdef", 2), "123456789:AA" + strings.Repeat("X", 33), "~/keys/service.json",
		"postgres://user:password@host/db", "https://me:${PASSWORD}@example.org", "https://example.org/mcp?key=YOUR_KEY",
	} {
		for path, format := range map[string]string{
			"README.md":   "Set `api_key=%s` and run.",
			"config.yaml": "model:\n  api_key: %q\n",
		} {
			if found := scan(t, s, path, fmt.Sprintf(format, value)); found != nil {
				t.Errorf("%q: %v", value, found)
			}
		}
	}
}

func TestGenericRulesOnlyWarnOutsideConfig(t *testing.T) {
	s, line := newScanner(t, Options{}), "# api_region: "+made("opaque").Value+"\n"
	for path, want := range map[string]string{"skills/a/run.py": "1:warn", "config.yaml": "1:block"} {
		if got := verdict(scan(t, s, path, line)); got != want {
			t.Errorf("%s: %q, want %q", path, got, want)
		}
	}
}

func TestEveryRuleCompiles(t *testing.T) {
	var rules, imported []*rule
	for _, r := range patterns().rules {
		rules = append(rules, r())
	}
	for keywords, r := range importedRules {
		if imported = append(imported, r()); !slices.Equal(keywords, r().Keywords) {
			t.Errorf("%s is indexed by %q", r().Name, keywords)
		}
	}
	if all := parseEmbedded[[]*rule](betterleaksRules); len(all) != len(imported) {
		t.Errorf("%d of %d rules are imported", len(imported), len(all))
	}
	if len(rules) < 400 {
		t.Fatalf("only %d rules", len(rules))
	}
	for _, r := range slices.Clone(rules) {
		rules = append(slices.Clip(rules), r.Needs...)
	}
	for _, r := range rules {
		if r.Group > r.Expr().NumSubexp() || len(r.Keywords) == 0 {
			t.Errorf("%s has no such group, or no keyword", r.Name)
		}
	}
}

func TestPaths(t *testing.T) {
	s := newScanner(t, Options{Roots: []string{"bots/a"}})
	for path, want := range map[string]string{
		"bots/a/.env": "0:forbid", "bots/a/.ENV.bak": "0:forbid", "bots/a/mcp-tokens/a.json": "0:forbid",
		"bots/a/google_token.json": "0:forbid", "bots/a/pairing/x": "0:forbid", "docs/auth.json": "0:forbid",
		"bots/a/skills/x/.env.local": "0:block", "bots/a/memories/USER.md": "0:block", "bots/a/state.db": "0:block",
		"bots/a/bot.tar.gz": "0:block 0:warn", "Backup.ZIP": "0:block 0:warn", "bots/a/skills/x/assets/fonts.zip": "0:warn",
		"bots/a/.env.EXAMPLE": "", "bots/a/memories/.gitkeep": "", "bots/a/tools/lint.sh": "", "webapp/index.html": "",
	} {
		if got := verdict(scan(t, s, path, "text")); got != want {
			t.Errorf("%s: %q, want %q", path, got, want)
		}
	}
	s = newScanner(t, Options{Memories: true})
	if got := verdict(scan(t, s, "memories/MEMORY.md", "a\n"+made("github").Text)); got != "2:block" {
		t.Errorf("memories that may travel: %q", got)
	}
}

func TestSecretInName(t *testing.T) {
	found := scan(t, newScanner(t, Options{}), "notes/"+made("github").Value+".md", made("groq").Text)
	if verdict(found) != "0:block 1:block" || found[0].Path != "notes/[redacted].md" || found[1].Path != found[0].Path {
		t.Errorf("got %v", found)
	}
}

func TestEncodingsOfAFile(t *testing.T) {
	s, content := newScanner(t, Options{}), "é\r\n\r\nkey "+made("telegram").Text+"\r\n"
	want := scan(t, s, "a.md", strings.ReplaceAll(content, "\r", ""))
	if verdict(want) != "3:block" {
		t.Fatalf("got %v", want)
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			wide, _ := unicode.UTF16(order, mark).NewEncoder().String(content)
			if got := scan(t, s, "a.md", wide); !slices.Equal(got, want) {
				t.Errorf("order %v, mark %v: %v", order, mark, got)
			}
		}
	}
}

func TestKeyAcrossChunks(t *testing.T) {
	s := newScanner(t, Options{})
	for _, at := range []int{chunkSize - 2*margin, chunkSize - margin, chunkSize, 2 * chunkSize} {
		lines := at/16 - 1
		content := strings.Repeat("just some prose\n", lines) + made("openrouter").Text + strings.Repeat("\n", 3*margin)
		if got, want := verdict(scan(t, s, "big.txt", content)), fmt.Sprintf("%d:block", lines+1); got != want {
			t.Errorf("at %d: %q, want %q", at, got, want)
		}
	}
}

func TestWaivers(t *testing.T) {
	key := made("anthropic").Text
	first := scan(t, newScanner(t, Options{}), "a.md", key)
	s := newScanner(t, Options{Waivers: []byte("\uFEFF# fixtures\r\n\r\n " + strings.ToUpper(first[0].Fingerprint) + " # revoked\r\n")})
	if got := verdict(scan(t, s, "a.md", "moved\n"+key+" "+made("groq").Text)); got != "2:block" {
		t.Errorf("want only the other key: %q", got)
	}
	if got := verdict(scan(t, s, "b.md", key)); got != "1:block" {
		t.Errorf("another file: %q", got)
	}
	if got := scan(t, newScanner(t, Options{Waivers: []byte("# fixtures\r" + first[0].Fingerprint + "\r")}), "a.md", key); got != nil {
		t.Errorf("lines that end in CR alone: %v", got)
	}
	if a, b := s.Text("commit 1", key), s.Text("commit 2", "x\n"+key); a[0].Fingerprint != b[0].Fingerprint {
		t.Error("a message's fingerprint depends on its label")
	}
	for content, want := range map[string]string{"\n" + key: ":2: this line is not", "# a\r\r\nb": ":3: this line is not", "v2-00": ":1: this fingerprint comes from a newer"} {
		if _, err := New(Options{Waivers: []byte(content)}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFingerprintConfirmsNoGuess(t *testing.T) {
	prints := map[string]bool{}
	for i := range 5000 {
		prints[fingerprint("config.yaml", fmt.Sprint("hunter", i))] = true
	}
	if len(prints) != 256 {
		t.Errorf("5000 guesses have %d fingerprints", len(prints))
	}
}

func TestTree(t *testing.T) {
	s, store := newScanner(t, Options{}), blob.Memory{}
	tree := blob.Tree{"b.md": store.Add([]byte(made("npm").Text)), ".env": store.Add(nil), "c.md": store.Add([]byte("fine"))}
	found, err := s.Tree(t.Context(), tree, store)
	if err != nil || verdict(found) != "0:forbid 1:block" {
		t.Fatalf("got %v, %v", found, err)
	}
	refusal := Refusal(found)
	if details, _ := problem.Advice(refusal); !errors.Is(refusal, problem.ErrRefused) || !strings.HasSuffix(details[1], found[1].Fingerprint) {
		t.Errorf("refusal: %v, %q", refusal, details)
	}
	if _, err := s.Tree(t.Context(), tree, blob.Memory{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing blob: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Tree(ctx, tree, store); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func BenchmarkFile(b *testing.B) {
	s := newScanner(b, Options{Source: folder(b, map[string]string{".env": secretstest.EnvFile(secretstest.All(1))})})
	skill, err := os.ReadFile("../../examples/research-bot/skills/topic-watch/SKILL.md")
	if err != nil {
		b.Fatal(err)
	}
	content := strings.Repeat(string(skill), 500)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		scan(b, s, "a.md", content)
	}
}

func TestRedactError(t *testing.T) {
	key := made("github").Value
	err := newScanner(t, Options{}).RedactError(problem.Refused("cannot read %s: %w", key, os.ErrNotExist).Detail("a "+key).Hint("b %s", key))
	details, hints := problem.Advice(err)
	if got := fmt.Sprint(err, details, hints); got != "cannot read [redacted]: file does not exist [a [redacted]] [b [redacted]]" {
		t.Errorf("got %s", got)
	}
	if !errors.Is(err, problem.ErrRefused) || !errors.Is(err, os.ErrNotExist) {
		t.Error("the error has lost its kind")
	}
}
