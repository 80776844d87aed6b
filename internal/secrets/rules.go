package secrets

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// rule is the shape of one kind of key. The value is the expression's first
// group that matched, or else the whole match.
type rule struct {
	name     string
	keywords []string // in lower case; the expression is tried only near one
	expr     func() *regexp.Regexp
	group    int // if not 0, the group that holds the value
	level    level
	entropy  float64               // values at or below this are no keys
	exempt   []func(string) bool   // each can say that a value is no key
	path     func() *regexp.Regexp // may be nil; the files that the rule is for
	needs    []*rule               // without these in the same text the rule only warns
}

// agentRules covers the model providers and chat bots that agents use, also in
// prose, where betterleaks wants an assignment or lacks the kind.
func agentRules() []*rule {
	key := func(name, keywords, expr string) *rule {
		return &rule{name: name, keywords: strings.Split(keywords, "|"), expr: lazy.Regexp(expr), level: block, entropy: 3}
	}
	password := func(name, keywords, expr string, l level) *rule {
		r := key(name, keywords, expr)
		r.level, r.entropy, r.exempt = l, 2.5, []func(string) bool{isHarmless}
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
		key("bearer-token", "bearer ", `(?i)\bbearer +([\w.~+/=-]{20,})`),
		key("basic-auth", "authorization", `(?i)authorization["']?[:=] *["']?basic +([a-z0-9+/]{16,}=*)`),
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

// importedRule is a rule as the generator stores it.
type importedRule struct {
	Name, Expr, Path string
	Keywords         []string
	Group            int
	Warn             bool
	Entropy          float64
	Except, Require  []string // a key matches none of the first, and all of the second
	Needs            []importedRule
}

func importedRules() []*rule {
	var stored []importedRule
	if err := json.Unmarshal(betterleaksRules, &stored); err != nil {
		panic(err) // the file is part of the program, and the tests load it
	}
	return toRules(stored)
}

func toRules(stored []importedRule) (rules []*rule) {
	for _, s := range stored {
		r := &rule{name: s.Name, keywords: s.Keywords, expr: lazy.Regexp(s.Expr), group: s.Group, level: block, entropy: s.Entropy, needs: toRules(s.Needs)}
		if s.Warn {
			r.level = warn
		}
		if s.Path != "" {
			r.path = lazy.Regexp(s.Path)
		}
		for _, expr := range s.Except {
			except := lazy.Regexp(expr)
			r.exempt = append(r.exempt, func(value string) bool { return except().MatchString(value) })
		}
		for _, expr := range s.Require {
			require := lazy.Regexp(expr)
			r.exempt = append(r.exempt, func(value string) bool { return !require().MatchString(value) })
		}
		rules = append(rules, r)
	}
	return rules
}
