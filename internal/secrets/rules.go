package secrets

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// rule is the shape of one kind of key. The value is the expression's first
// group that matched, or else the whole match. The generator writes the exported fields.
type rule struct {
	Name     string
	Keywords []string // in lower case; the expression is tried only near one
	Expr     expression
	Group    int          // if not 0, the group that holds the value
	Warn     bool         // a match does not block
	Entropy  float64      // values at or below this are no keys
	Except   []expression // a key matches none of these
	Require  []expression // and all of these
	Path     expression   // may be nil; the files that the rule is for
	Needs    []*rule      // without these in the same text the rule only warns
	password bool         // the value has no shape of its own, so isHarmless can exempt it
}

// expression is a regular expression that is compiled at its first use.
type expression func() *regexp.Regexp

func (e *expression) UnmarshalText(source []byte) error {
	*e = lazy.Regexp(string(source))
	return nil
}

// agentRules covers the model providers and chat bots that agents use, also in
// prose, where betterleaks wants an assignment or lacks the kind.
func agentRules() []*rule {
	key := func(name, keywords, expr string) *rule {
		return &rule{Name: name, Keywords: strings.Split(keywords, "|"), Expr: lazy.Regexp(expr), Entropy: 3}
	}
	password := func(name, keywords, expr string, l level) *rule {
		r := key(name, keywords, expr)
		r.Warn, r.Entropy, r.password = l == warn, 2.5, true
		return r
	}
	return []*rule{
		key("anthropic-key", "sk-ant-", `sk-ant-[a-z]+\d\d-[\w-]{32,}`),
		key("openrouter-key", "sk-or-", `sk-or-v\d-[0-9a-f]{48,}`),
		key("model-provider-key", "sk-", `(?:\b|_)(c?sk-(?:[a-z]+-){0,2}(?:[A-Za-z0-9]{32,}|[\w-]{40,}|[0-9a-f]{8}-[0-9a-f-]{27}))`),
		key("tavily-key", "tvly-", `tvly-(?:[a-z]+-)?[\w-]{24,}`),
		key("groq-key", "gsk_", `gsk_[A-Za-z0-9]{40,}`),
		key("xai-key", "xai-", `\bxai-[A-Za-z0-9]{48,}`),
		key("perplexity-key", "pplx-", `pplx-[A-Za-z0-9]{40,}`),
		key("nvidia-key", "nvapi-", `nvapi-[\w-]{48,}`),
		key("huggingface-token", "hf_", `\bhf_[A-Za-z0-9]{34,}`),
		key("elevenlabs-key", "sk_", `\bsk_[0-9a-f]{48}\b`),
		key("firecrawl-key", "fc-", `\bfc-[0-9a-f]{32}\b`),
		key("browserbase-key", "bb_live_", `bb_live_[\w-]{24,}`),
		key("google-oauth-token", "ya29.|1//0|gocspx-", `\b(?:ya29\.[\w.-]{40,}|1//0[\w-]{40,}|GOCSPX-[\w-]{24,})`),
		key("aws-key-id", "akia", `\bAKIA[A-Z0-9]{16}\b`),
		key("aws-secret-key", "secret_access_key|secretaccesskey", `(?i)secret_?access_?key["' ]*[=: ]["' ]*([a-z0-9/+]{40})`),
		key("telegram-bot-token", ":aa", `\d{6,12}:AA[\w-]{32,}`),
		key("discord-bot-token", discordKeyword, `\b[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}`),
		key("discord-webhook", "/api/webhooks/", `discord(?:app)?\.com/api/webhooks/\d{15,}/([\w-]{60,})`),
		key("slack-token", "xox|xapp-", `\b(?:xox[abeprs]|xapp)-\d[\dA-Z-]{9,}-[A-Za-z0-9]{24,}`),
		key("matrix-token", "syt_", `\bsyt_[A-Za-z0-9]+_[A-Za-z]{20}_[A-Za-z0-9]{6}`),
		key("private-key", "private key", `PRIVATE KEY(?: BLOCK)?-----(?:\s+[\w-]+: [ -~]{0,80}?)*?[\s"'+,>#]+([A-Za-z0-9+/]{48,}(?:\s+[A-Za-z0-9+/]{20,})?)`),
		key("wallet-key", "xprv|yprv|zprv|nsec1|suiprivkey1", `\b(?:[xyz]prv[1-9A-HJ-NP-Za-km-z]{100,}|(?:nsec|suiprivkey)1[a-z0-9]{58,})`),
		key("zhipu-key", "zhipu|glm|bigmodel|z.ai|智谱", `\b[0-9a-f]{32}\.[A-Za-z0-9]{16}\b`),
		key("cloud-key-id", "ltai|akid|aklt", `\b(?:LTAI[A-Za-z0-9]{16,20}|AKID[A-Za-z0-9]{32}|AKLT[A-Za-z0-9]{40,})\b`),
		key("baidu-key", "bce-v3/", `bce-v3/ALTAK-\w{16,}/[0-9a-f]{32,}`),
		key("bearer-token", "bearer ", `(?i)\bbearer +([\w.~+/=-]{20,})`),
		key("basic-auth", "authorization", `(?i)authorization["']?[:=] *["']?basic +([a-z0-9+/]{16,}=*)`),
		key("application-password", "curl|passw", `(?:\w:|[=:] ?["'])([A-Za-z0-9]{4}(?: [A-Za-z0-9]{4}){5})["']`),
		password("url-password", "://", `\w://[^\s:/@"'<>]*:([^\s/@"'\x60]{6,})@[\w\[]`, block),
		password("generic-password", "passw|passphrase", `(?i)pass(?:word|wd|phrase)["']? *[:=] *["']([^\s"']{8,})["']`, warn),
	}
}

// discordKeyword stands for the one shape with no fixed text: six characters
// between two dots.
const discordKeyword = "\x00discord"

// betterleaksRules come from github.com/betterleaks/betterleaks, under the licence
// in betterleaks.LICENSE. gen/go.mod names the version.
//
//go:generate go run -C gen . ../betterleaks.json
//go:embed betterleaks.json
var betterleaksRules []byte

// importedRules yields the keywords of each rule, and a function that parses the
// rest, which few texts call for. The generator writes one rule on each line.
func importedRules(yield func([]string, func() *rule) bool) {
	for line := range bytes.Lines(betterleaksRules) {
		_, rest, isRule := bytes.Cut(line, []byte(`"keywords":`))
		if !isRule {
			continue
		}
		keywords, _, _ := bytes.Cut(rest, []byte(`,"expr":`))
		whole := sync.OnceValue(func() *rule { return parseEmbedded[*rule](bytes.TrimRight(line, ",\r\n")) })
		if !yield(parseEmbedded[[]string](keywords), whole) {
			return
		}
	}
}

func parseEmbedded[T any](data []byte) (v T) {
	if err := json.Unmarshal(data, &v); err != nil {
		panic(err) // the file is part of the program, and the tests load it
	}
	return v
}
