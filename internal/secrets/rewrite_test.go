package secrets

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

// plant replaces each «NAME» in a template by a key of its own, and returns
// that text, the text with references, and the values by name.
func plant(template string) (planted, clean string, values map[string]string) {
	slot, values := regexp.MustCompile(`«(\w+)»`), map[string]string{}
	planted = slot.ReplaceAllStringFunc(template, func(m string) string {
		name := strings.Trim(m, "«»")
		if values[name] == "" {
			values[name] = secretstest.Shapeless(uint64(len(values)))[0].Value
		}
		return values[name]
	})
	return planted, slot.ReplaceAllString(template, "$${$1}"), values
}

func TestRewrite(t *testing.T) {
	for name, template := range map[string]string{
		"config.yaml": `# my settings
model:
  api_key: «FROM_ENV_KEY»   # was «FROM_ENV_KEY»
  max_tokens: 4096
  key_env: OTHER_KEY
delegation: {api_key: "«DELEGATION_API_KEY_2»", base_url: "${DELEGATION_API_KEY}"}
mcp_servers:
  notes:
    args: [-y, --token, "«NOTES_TOKEN»", "--api-key=«NOTES_API_KEY»", --header, "Authorization: Bearer «NOTES_TOKEN_2»"]
    env:
      WIKI_TOKEN: '«WIKI_TOKEN»'
      LOG_LEVEL: debug
      LICENCE: «NOTES_LICENCE_SECRET»
      DB: postgres://app:«NOTES_PASSWORD»@db/app
  remote:
    url: https://mcp.internal/sse?team=a&apiKey=«REMOTE_API_KEY»
    headers:
      Authorization: Bearer «REMOTE_TOKEN»
      X-Team: research
      Host: mcp-server-cloudwatch.tools.svc:8080
`,
		"mcp.json": "{\r\n\t\"mcpServers\": {\"a\": {\"env\": {\"A_TOKEN\": \"«FROM_ENV_KEY»\", \"B_TOKEN\": \"«B_TOKEN»\"}}}\r\n}",
	} {
		planted, want, values := plant(template)
		s := newScanner(t, Options{})
		var literals int
		for _, f := range scan(t, s, name, planted) {
			if f.Blocks && f.Line > 0 {
				literals++
			}
		}
		if literals != len(values) {
			t.Errorf("%s: %d findings for %d keys: %v", name, literals, len(values), scan(t, s, name, planted))
		}
		got, vars, err := s.Rewriter(map[string]string{"FROM_ENV_KEY": values["FROM_ENV_KEY"]}).Rewrite(name, []byte(planted))
		if err != nil || string(got) != want {
			t.Errorf("%s: %v\n%s", name, err, got)
		}
		wrong := slices.ContainsFunc(vars, func(v Variable) bool { return values[v.Name] == "" })
		if wrong || len(vars) != len(values) {
			t.Errorf("%s: variables %v", name, vars)
		}
		if found := scan(t, s, name, string(got)); found != nil {
			t.Errorf("%s after the rewrite: %v", name, found)
		}
	}
}

func TestRewriteWhereTextAloneWouldChangeTheMeaning(t *testing.T) {
	s := newScanner(t, Options{})
	for _, c := range []struct{ name, in, keeps string }{
		{"config.yaml", "model: {api_key: " + made("opaque").Value + "} # kept\n", "# kept"},
		{"config.yaml", "name: marmalade\ndashboard:\n  basic_auth:\n    password: marmalade\n", "name: marmalade"},
		{"config.yaml", "a: &k " + made("groq").Value + "\nmodel:\n  api_key: *k\n", "model:"},
		{"config.yaml", "mail:\n  password: 839201746352\n", "mail:"},
		{"mcp.json", `{"a": {"env": {"A_KEY": "q\u0041z\"81kd0ap"}}}`, `"A_KEY"`},
	} {
		got, vars, err := s.Rewriter(nil).Rewrite(c.name, []byte(c.in))
		if err != nil || len(vars) != 1 || !strings.Contains(string(got), c.keeps) || scan(t, s, c.name, string(got)) != nil {
			t.Errorf("%v, %v\n%s", err, vars, got)
		}
	}
}

func TestRewriteLeavesWaivedValues(t *testing.T) {
	const config = "model:\n  api_key: shared-lab-gateway\n"
	waiver := scan(t, newScanner(t, Options{}), "config.yaml", config)[0].Fingerprint
	got, vars, err := newScanner(t, Options{Waivers: []byte(waiver)}).Rewriter(nil).Rewrite("config.yaml", []byte(config))
	if err != nil || vars != nil || string(got) != config {
		t.Errorf("%v, %v\n%s", err, vars, got)
	}
}

func TestRewriteRefusesBrokenFile(t *testing.T) {
	_, _, err := newScanner(t, Options{}).Rewriter(nil).Rewrite("config.yaml", []byte("a: 1\n\tb: 2\n"))
	if err == nil || !strings.HasPrefix(err.Error(), "config.yaml:2: ") {
		t.Errorf("got %v", err)
	}
}
