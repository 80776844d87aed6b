package secrets

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/betterleaks/betterleaks/config"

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
	allow    func(string) bool     // may be nil; says that a value is no key
	path     func() *regexp.Regexp // may be nil; the files that the rule is for
	needs    []*rule               // without these in the same text the rule only warns
}

// ours covers the model providers and chat bots that agents use, also in
// prose, where betterleaks wants an assignment or lacks the kind.
func ours() []*rule {
	key := func(name, keywords, expr string) *rule {
		return &rule{name: name, keywords: strings.Split(keywords, "|"), expr: lazy.Regexp(expr), level: block, entropy: 3}
	}
	password := func(name, keywords, expr string, l level) *rule {
		r := key(name, keywords, expr)
		r.level, r.entropy, r.allow = l, 2.5, isPlain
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

// replaced are the rules of betterleaks whose work ours do: they span many
// lines, or depend on its expression language.
const replaced = "private-key gcp-service-account generic-password generic-credential-uri mongodb-connection-string"

var (
	entropyFilter = lazy.Regexp(`entropy\(finding\["secret"\]\) <=? ([\d.]+)`)
	valueFilter   = lazy.Regexp(`(!?)(?:filter\.)?matchesAny\(finding\["secret"\], \[((?:\s*(?:\x60[^\x60]*\x60|"[^"]*"),?)+)\s*\]`)
	quoted        = lazy.Regexp(`\x60[^\x60]*\x60|"[^"]*"`)
	// Public halves of a key pair, and shapes that documentation is full of.
	uncertain = lazy.Regexp(`^(?:generic|curl|kubernetes)-|-id(?:\.\d+)?$|-pub(?:lic)?-key|-pub-|^jwt-base64$`)
)

// Rules of betterleaks end at a quote or a space, and so miss a key before a
// comma, a bracket or the end of a sentence.
const (
	theirEnd = `(?:\\?['"\x60]|[\s;]|\\[nr]|$)`
	ourEnd   = `(?:[^\w+/=-]|$)`
)

// theirs translates the rule file that betterleaks embeds. Only the file is
// used: its detector would add 3 ms to the start of every command, and brings
// inline exemptions and calls to providers that must never apply here.
func theirs() []*rule {
	cfg, err := config.Default()
	if err != nil {
		panic(err) // the file is part of the program, and the tests load it
	}
	var rules []*rule
	for _, id := range cfg.OrderedRules {
		from := cfg.Rules[id]
		if from.Regex == nil || from.SkipReport || slices.Contains(strings.Fields(replaced), id) {
			continue
		}
		r := translate(from)
		for _, part := range from.Components {
			if !part.Optional {
				r.needs = append(r.needs, translate(cfg.Rules[part.RuleID]))
			}
		}
		rules = append(rules, r)
	}
	return rules
}

func translate(from config.Rule) *rule {
	r := &rule{
		name:     strings.ReplaceAll(from.RuleID, ".", "-"),
		keywords: from.Keywords,
		expr:     lazy.Regexp(strings.ReplaceAll(from.Regex.String(), theirEnd, ourEnd)),
		group:    from.SecretGroup,
		level:    block,
	}
	if uncertain().MatchString(from.RuleID) {
		r.level = warn
	}
	if from.Path != nil {
		r.path = lazy.Regexp(from.Path.String())
	}
	if m := entropyFilter().FindStringSubmatch(from.Filter); m != nil {
		r.entropy, _ = strconv.ParseFloat(m[1], 64)
	}
	filters := sync.OnceValue(func() []filter { return valueFilters(from.Filter) })
	r.allow = func(value string) bool {
		return slices.ContainsFunc(filters(), func(f filter) bool { return f.expr.MatchString(value) != f.negated })
	}
	return r
}

type filter struct {
	expr    *regexp.Regexp
	negated bool
}

// valueFilters reads the lists of values that a filter lets pass. A filter
// that is a program, not a row of alternatives, lets none pass.
func valueFilters(source string) (filters []filter) {
	if strings.Contains(source, "let ") {
		return nil
	}
	for _, m := range valueFilter().FindAllStringSubmatch(source, -1) {
		var exprs []string
		for _, q := range quoted().FindAllString(m[2], -1) {
			if expr, err := strconv.Unquote(q); err == nil {
				exprs = append(exprs, "(?:"+expr+")")
			}
		}
		if expr, err := regexp.Compile(strings.Join(exprs, "|")); err == nil && exprs != nil {
			filters = append(filters, filter{expr, m[1] == "!"})
		}
	}
	return filters
}
