package secrets

import (
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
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
		"env: {ANY: x, REF: '${K}'}":                                           "env: {ANY: '***', REF: '${K}'}",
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
