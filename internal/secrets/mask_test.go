package secrets

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

func yamlMap(t *testing.T, source string) *keyed.Map {
	t.Helper()
	doc, err := yamldoc.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return doc.Root()
}

// sameData compares got with a mapping written as YAML.
func sameData(t *testing.T, what string, got any, want string) {
	t.Helper()
	if !keyed.Equal(got, yamlMap(t, want)) {
		t.Errorf("%s = %s, want %s", what, keyed.JSON(got), want)
	}
}

func TestMask(t *testing.T) {
	random := strings.Repeat("a1B2", 6)
	for source, want := range map[string]string{
		"{api_key: hunter2, password: 1234, token: '', max_tokens: 5}":         "{api_key: '***', password: '***', token: '', max_tokens: 5}",
		"{api_key: '${K}', secret: 'a${env:K}b', token: '${K:-x}'}":            "{api_key: '${K}', secret: '***${env:K}***', token: '***'}",
		"headers: {Authorization: 'Bearer ${K}', X-A: Bearer x}":               "headers: {Authorization: 'Bearer ${K}', X-A: 'Bearer ***'}",
		"env: {DB_PW: x, ANY: hunter22, REF: '${K}'}":                          "env: {DB_PW: '***', ANY: '***', REF: '${K}'}",
		"url: 'https://u:p@w@h/a?v=1&api_key=x&b=2'":                           "url: 'https://***@h/a?v=1&api_key=***&b=2'",
		"url: 'https://h/" + random + "/sse?token=${K}'":                       "url: 'https://h/***/sse?token=${K}'",
		"args: [-y, --token, x, --api-key=x, 'Authorization: Bot x']":          "args: [-y, --token, '***', --api-key=***, 'Authorization: Bot ***']",
		`command: 'A_KEY="x y" run --password x --port 1'`:                     "command: 'A_KEY=*** run --password *** --port 1'",
		"{A2A_PEER_TOKENS: 'a:b', API_KEY_2: x, webhook_url: 'https://h/a/b'}": "{A2A_PEER_TOKENS: '***', API_KEY_2: '***', webhook_url: 'https://h/***'}",
		"command: run API_KEY_2=x --webhook-url y":                             "command: run API_KEY_2=*** --webhook-url ***",
		"base_url: https://me:pw@example.com":                                  "base_url: https://***@example.com",
		"model: vendor/large-model-4-5-20250929":                               "model: vendor/large-model-4-5-20250929",
	} {
		config := yamlMap(t, source)
		sameData(t, source, Mask(nil, config), want)
		sameData(t, "the original", config, source)
	}
}

// Each made-up secret goes in each place. Wherever that makes the scan block, no
// way of showing the file may give the secret away.
func TestWhatBlocksIsHidden(t *testing.T) {
	s, blocked := newScanner(t, Options{}), 0
	all := append(secretstest.All(3),
		secretstest.Secret{Kind: "short", Value: made("opaque").Value[:11] + "7"},
		secretstest.Secret{Kind: "letters", Value: regexp.MustCompile(`\d`).ReplaceAllString(made("opaque").Value, "")},
		secretstest.Secret{Kind: "number", Value: "839201746352"})
	for _, secret := range all {
		text := cmp.Or(secret.Text, secret.Value)
		for _, format := range []string{
			"proxy: {auth: %q}", "note: %q", "SENTRY_DSN: %q", "my_credential_file: %q", "%q: 1", "a: {tokens: [x, %q]}",
			"args: [--auth, %q]", "args: [heroku, %q]", "auth_command: [%q]", "s: {extra_env: {LICENCE: %q}}", "headers: {X-A: %q}",
		} {
			source := fmt.Sprintf(format, text)
			if Refusal(scan(t, s, "skills/a/config.yaml", source)) == nil {
				continue
			}
			blocked++
			shown := string(keyed.JSON(Mask(nil, yamlMap(t, source))))
			for _, shown := range []string{shown, string(s.RedactFile("skills/a/config.yaml", []byte(source)))} {
				if holdsPartOf(shown, secret.Value) {
					t.Errorf("%s in %s is shown: %s", secret.Kind, format, shown)
				}
			}
		}
		for _, path := range []string{"SKILL.md", "main.tf"} {
			source := fmt.Sprintf("password = \"%s\"\n\nagain: %[1]s\n", text)
			if Refusal(scan(t, s, path, source)) != nil && holdsPartOf(string(s.RedactFile(path, []byte(source))), secret.Value) {
				t.Errorf("%s in %s is shown", secret.Kind, path)
			}
		}
	}
	if blocked < 10*len(all) {
		t.Errorf("only %d cases block", blocked)
	}
}

// holdsPartOf reports whether text holds twelve bytes in a row of secret.
func holdsPartOf(text, secret string) bool {
	for i := 0; i+12 <= len(secret); i++ {
		if strings.Contains(text, secret[i:i+12]) {
			return true
		}
	}
	return false
}

func TestMaskKeepsAddressesAndCommands(t *testing.T) {
	key := made("opaque").Value
	for source, want := range map[string]string{
		"env: {API_URL: 'https://h/v1', HOST: h2.test, RUN: sh -c x, LEVEL: debug, PORT: 8080}": "env: {API_URL: 'https://h/v1', HOST: h2.test, RUN: sh -c x, LEVEL: debug, PORT: 8080}",
		`command: 'TOKEN="$(vault read x)" run'`:                                                `command: 'TOKEN="$(vault read x)" run'`,
		"headers: {X-Target: 'https://h/a'}":                                                    "headers: {X-Target: 'https://h/***'}",
		"auth_url: https://h/" + key:                                                            "auth_url: https://h/***",
		"auth_command: run " + key + " --now":                                                   "auth_command: run *** --now",
		"url: " + made("slack-webhook").Text:                                                    "url: https://hooks.slack.com/***",
		"url: 'https://real.test?@other.test/'":                                                 "url: 'https://real.test?@other.test/'",
	} {
		sameData(t, source, Mask(nil, yamlMap(t, source)), want)
	}
}

func TestMaskOfEnvironment(t *testing.T) {
	for setting, hidden := range map[string]bool{
		"NOTES=open-sesame": true, "NOTES=swordfish": true, "NOTES=p@ss!w0rd": true, "NOTES=83920174": true,
		"DB_PW=two words": true, "DB_PW=up/down": true, "DB_PW=a.b": true, "SK=" + made("opaque").Value[:9] + "/x7Qp2Lk9": true,
		"NOTES=notes.test": false, "NOTES=db:5432": false, "NOTES=bin/run": false, `NOTES=C:\notes`: false, "NOTES=--inspect": false,
		"GIT_SSH_COMMAND=other-program": false, "AUTH_HELPER=sh -c x": false, "NODE_ENV=production": false,
	} {
		name, value, _ := strings.Cut(setting, "=")
		if got := Mask(keyed.Path{"env", name}, value); hidden && got != "***" || !hidden && got != value {
			t.Errorf("%s is shown as %s", setting, got)
		}
	}
}

func TestMaskChanged(t *testing.T) {
	old := yamlMap(t, "{api_key: one, token: same, args: [--token, one], url: 'https://me:one@h'}")
	now := yamlMap(t, "{api_key: two, token: same, args: [--token, two, x], url: 'https://me:two@h', secret: new}")
	sameData(t, "MaskChanged", MaskChanged(nil, old, now),
		"{api_key: '*** (changed)', token: '***', args: [--token, '*** (changed)', x], url: 'https://***@h (changed)', secret: '***'}")
}

func TestMarkChangedLines(t *testing.T) {
	redact := func(data []byte) []byte { return regexp.MustCompile(`\d+`).ReplaceAll(data, []byte("*")) }
	got := MarkChangedLines([]byte("a=1\nb=23\n"), []byte("a=1\nb=2\nc\nd=4\n"), redact)
	if want := "a=*\nb=* (changed)\nc\nd=*\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRepeatedValueIsRedacted(t *testing.T) {
	key := made("bearer")
	if got := newScanner(t, Options{}).Redact(key.Text + "\nset " + key.Value); got != "Authorization: Bearer [redacted]\nset [redacted]" {
		t.Errorf("got %s", got)
	}
}

func TestPrivateKeyIsRedactedWhole(t *testing.T) {
	line := made("private-key").Value
	body := strings.Replace(made("private-key").Text, "\n-----END", "\n"+line[1:]+"\n"+line[2:]+"\n"+line[:14]+"==\n-----END", 1)
	if got := newScanner(t, Options{}).Redact(body + "\nrun this"); holdsPartOf(got, line) || !strings.HasSuffix(got, "KEY-----\nrun this") {
		t.Errorf("got %s", got)
	}
}
