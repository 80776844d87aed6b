package secrets

import (
	"encoding/base64"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var seededDir = flag.String("seeded-dir", "", "write the seeded set to this folder, to try another scanner on it")

var placeholder = regexp.MustCompile(`«(\w+)(?::([^»]+))?»`)

// fill replaces each «KIND:N» in template with a generated value, and returns the values too.
func fill(t testing.TB, random *rand.Rand, template string) (text string, values []string) {
	const digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alphabets := map[string]string{
		"hex": digits + "abcdef", "HEX": digits + "ABCDEF", "digits": digits, "lower": lower, "upper": upper,
		"alnum": digits + lower + upper, "b64": digits + lower + upper + "+/", "b64url": digits + lower + upper + "-_",
		"b58": strings.NewReplacer("0", "", "O", "", "I", "", "l", "").Replace(digits + lower + upper), "password": digits + lower + upper + "!#%*_-",
	}
	of := func(kind string, n int) string {
		out := make([]byte, n)
		for i := range out {
			out[i] = alphabets[kind][random.IntN(len(alphabets[kind]))]
		}
		return string(out)
	}
	segment := func(json string) string { return base64.RawURLEncoding.EncodeToString([]byte(json)) }
	generate := func(kind, argument string) string {
		n, _ := strconv.Atoi(argument)
		switch kind {
		case "uuid":
			return fmt.Sprintf("%s-%s-4%s-a%s-%s", of("hex", 8), of("hex", 4), of("hex", 3), of("hex", 3), of("hex", 12))
		case "jwt":
			return segment(`{"alg":"HS256","typ":"JWT"}`) + "." + segment(`{"sub":"`+of("hex", 24)+`"}`) + "." + of("b64url", 43)
		case "pem":
			return fmt.Sprintf("-----BEGIN %s-----\n%s\n%s\n%s\n-----END %[1]s-----", argument, of("b64", 64), of("b64", 64), of("b64", 64))
		case "mnemonic":
			words := make([]string, n)
			for i := range words {
				words[i] = phraseWords()[random.IntN(len(phraseWords()))]
			}
			return strings.Join(words, " ")
		}
		if alphabets[kind] == "" || n == 0 {
			t.Fatalf("unknown placeholder %s:%s", kind, argument)
		}
		return of(kind, n)
	}
	text = placeholder.ReplaceAllStringFunc(template, func(found string) string {
		m := placeholder.FindStringSubmatch(found)
		values = append(values, generate(m[1], m[2]))
		return values[len(values)-1]
	})
	return text, values
}

// tally counts the cases of each kind, and those that block.
type tally struct{ all, blocked map[string]int }

func (n tally) String() string {
	return fmt.Sprintf("%d of %d accidents and %d of %d look-alikes blocked", n.blocked["accident"], n.all["accident"], n.blocked["harmless"], n.all["harmless"])
}

func runSet(t *testing.T, file string, seed uint64) tally {
	set, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	s, random := newScanner(t, Options{}), rand.New(rand.NewPCG(seed, 0))
	n := tally{map[string]int{}, map[string]int{}}
	for _, f := range set.Files {
		parts := strings.SplitN(f.Name, "/", 3)
		kind, path := parts[0], parts[2]
		content, values := fill(t, random, string(f.Data))
		if *seededDir != "" && seed == 1 {
			name := filepath.Join(*seededDir, filepath.Base(file), f.Name)
			if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		found := scan(t, s, path, content)
		blocked := Refusal(found) != nil
		n.all[kind]++
		if blocked {
			n.blocked[kind]++
		}
		if blocked != (kind == "accident") {
			t.Logf("seed %d: wrong for %s: %v", seed, f.Name, found)
		}
		if blocked && !strings.Contains(string(s.RedactFile(path, []byte(content))), "[redacted]") && found[0].Line > 0 {
			t.Errorf("seed %d: %s blocks, but nothing in it is hidden", seed, f.Name)
		}
		for _, value := range values {
			if holdsPartOf(fmt.Sprintf("%#v", found), value) {
				t.Errorf("seed %d: the findings of %s show its value", seed, f.Name)
			}
		}
	}
	return n
}

func TestSeededSet(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatal("no sets: ", err)
	}
	for _, file := range files {
		for seed := uint64(1); seed <= 2; seed++ {
			n := runSet(t, file, seed)
			t.Logf("%s, seed %d: %s", file, seed, n)
			if 100*n.blocked["accident"] < 95*n.all["accident"] || 100*n.blocked["harmless"] > 2*n.all["harmless"] {
				t.Errorf("%s, seed %d: want at least 95%% and at most 2%%", file, seed)
			}
		}
	}
}

// The sets may miss a few cases. These common ones must never be among them.
func TestCommonCases(t *testing.T) {
	t.Parallel()
	s, random := newScanner(t, Options{}), rand.New(rand.NewPCG(1, 0))
	for _, c := range []struct {
		path, template string
		blocks         bool
	}{
		{"scripts/a.sh", "PGPASSWORD=«alnum:16» psql", true},
		{"scripts/a.sh", "curl -u admin:«alnum:16» https://api.corp.io", true},
		{"scripts/a.py", `APP_SECRET = "«alnum:32»"`, true},
		{"SOUL.md", "password: «alnum:16»", true},
		{"SOUL.md", "Post to https://open.feishu.cn/open-apis/bot/v2/hook/«uuid»", true},
		{"config.yaml", "mcp_servers: {a: {url: 'https://mcp.corp.io/s/«alnum:32»/mcp'}}", true},
		{"distribution.yaml", "env_requires: [{name: SEARCH_API_KEY, default: «alnum:32»}]", true},
		{"config.yaml", "mcp_servers: {jira: {env: {JIRA_PROJECT_KEY: OPS}}}", false},
		{"config.yaml", "browser: {session_key: visible-tab}", false},
	} {
		content, _ := fill(t, random, c.template)
		if found := scan(t, s, c.path, content); (Refusal(found) != nil) != c.blocks {
			t.Errorf("%s in %s: %v", c.template, c.path, found)
		}
	}
}
