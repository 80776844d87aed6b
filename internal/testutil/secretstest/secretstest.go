// Package secretstest makes up secrets at run time, so that tests can plant
// them and none sits in the repository.
package secretstest

import (
	"encoding/base64"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
)

// Secret is one made-up key.
type Secret struct {
	Kind  string // in kebab case, and fit for a file's name
	Env   string // a variable that would hold it
	Value string // what must never appear in any output; one line
	// Text holds Value as it would be pasted into a skill or a script, with the
	// context, if any, that gives it away. It may have several lines.
	Text string
}

const (
	digits = "0123456789"
	hex    = digits + "abcdef"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alnum  = digits + upper + "abcdefghijklmnopqrstuvwxyz"
)

type maker struct{ *rand.Rand }

func (m maker) of(alphabet string, n int) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[m.IntN(len(alphabet))]
	}
	return string(out)
}

// Recognisable returns one secret of each kind that the scan refuses by its
// Text alone. The same seed gives the same values.
func Recognisable(seed uint64) []Secret {
	m := maker{rand.New(rand.NewPCG(seed, 1))}
	var all []Secret
	within := func(kind, before, value, after string) {
		env := strings.ToUpper(strings.ReplaceAll(kind, "-", "_")) + "_TOKEN"
		all = append(all, Secret{Kind: kind, Env: env, Value: value, Text: before + value + after})
	}
	bare := func(kind string, parts ...string) { within(kind, "", strings.Join(parts, ""), "") }
	segment := func(json string) string { return base64.RawURLEncoding.EncodeToString([]byte(json)) }

	bare("anthropic", "sk-ant-", "api03-", m.of(alnum, 93), "AA")
	bare("anthropic-oauth", "sk-ant-", "oat01-", m.of(alnum, 95))
	bare("openai", "sk-proj-", m.of(alnum, 74), "T3Blbk", "FJ", m.of(alnum, 74))
	bare("openrouter", "sk-or-", "v1-", m.of(hex, 64))
	bare("deepseek", "sk-", m.of(hex, 32))
	bare("groq", "gsk_", m.of(alnum, 52))
	bare("xai", "xai-", m.of(alnum, 80))
	bare("perplexity", "pplx-", m.of(alnum, 48))
	bare("nvidia", "nvapi-", m.of(alnum, 64))
	bare("huggingface", "hf_", m.of(alnum, 34))
	bare("replicate", "r8_", m.of(alnum, 37))
	bare("tavily", "tvly-", "dev-", m.of(alnum, 32))
	bare("firecrawl", "fc-", m.of(hex, 32))
	bare("elevenlabs", "sk_", m.of(hex, 48))
	bare("browserbase", "bb_live_", m.of(alnum, 27))
	bare("google", "AIza", "Sy", m.of(alnum, 33))
	bare("google-oauth", "ya29.", m.of(alnum, 120))
	bare("google-client", "GOCSPX-", m.of(alnum, 28))
	bare("github", "ghp_", m.of(alnum, 36))
	bare("github-fine", "github_pat_", m.of(alnum, 22), "_", m.of(alnum, 59))
	bare("gitlab", "glpat-", m.of(alnum, 20))
	bare("npm", "npm_", m.of(alnum, 36))
	bare("stripe", "sk_", "live_", m.of(alnum, 32))
	bare("sendgrid", "SG.", m.of(alnum, 22), ".", m.of(alnum, 43))
	bare("linear", "lin_api_", m.of(alnum, 40))
	bare("notion", "ntn_", m.of(digits, 11), m.of(alnum, 35))
	bare("telegram", "7", m.of(digits, 9), ":AA", m.of(alnum, 33))
	bare("discord", "M", m.of(alnum, 25), ".", m.of(alnum, 6), ".", m.of(alnum, 38))
	bare("slack-bot", "xox", "b-", m.of(digits, 12), "-", m.of(digits, 13), "-", m.of(alnum, 24))
	bare("slack-app", "xapp", "-1-A", m.of(upper+digits, 10), "-", m.of(digits, 13), "-", m.of(hex, 64))
	bare("matrix", "syt_", m.of(alnum, 8), "_", m.of(alnum[10:], 20), "_", m.of(alnum, 6))
	bare("jwt", segment(`{"alg":"HS256","typ":"JWT"}`), ".", segment(`{"sub":"`+m.of(hex, 24)+`"}`), ".", m.of(alnum, 43))
	within("aws", "aws_secret_access_key = ", m.of(alnum, 40), "")
	within("discord-webhook", "https://discord.com/api/webhooks/"+m.of(digits, 19)+"/", m.of(alnum, 68), "")
	within("slack-webhook", "https://hooks.slack.com/services/T"+m.of(upper, 10)+"/B"+m.of(upper, 10)+"/", m.of(alnum, 24), "")
	within("bearer", "Authorization: Bearer ", m.of(alnum, 40), "")
	within("basic-auth", "Authorization: Basic ", base64.StdEncoding.EncodeToString([]byte("ops:"+m.of(alnum, 20))), "")
	within("database-url", "postgres://app:", m.of(alnum, 20), "@db.internal:5432/app")
	const armour = "OPENSSH PRIVATE KEY-----"
	within("private-key", "-----BEGIN "+armour+"\n", m.of(alnum, 70), "\n"+m.of(alnum, 70)+"\n-----END "+armour)
	return all
}

// Shapeless returns secrets that fit no pattern. The scan knows them only from
// a .env file, a credential store or a secret-bearing config key.
func Shapeless(seed uint64) []Secret {
	m := maker{rand.New(rand.NewPCG(seed, 2))}
	secret := func(kind, env, value string) Secret { return Secret{kind, env, value, value} }
	return []Secret{
		secret("opaque", "INTRANET_TOKEN", m.of(alnum, 28)),
		secret("hex", "WEBHOOK_SECRET", m.of(hex, 32)),
		secret("password", "EMAIL_PASSWORD", m.of(alnum, 7)+"?>~&+/"+m.of(alnum, 7)),
		secret("passphrase", "BACKUP_PASSWORD", "walnut-harbour-"+m.of(digits, 4)+"-lantern"),
	}
}

// All returns Recognisable and then Shapeless.
func All(seed uint64) []Secret { return append(Recognisable(seed), Shapeless(seed)...) }

// EnvFile returns a .env file that holds the secrets.
func EnvFile(secrets []Secret) string {
	var file strings.Builder
	for _, s := range secrets {
		file.WriteString(s.Env + "=" + s.Value + "\n")
	}
	return file.String()
}

// Leaked returns the kinds of the secrets that output holds plainly,
// URL-encoded or in base64.
func Leaked(output string, secrets []Secret) (kinds []string) {
	for _, s := range secrets {
		forms := []string{s.Value, url.QueryEscape(s.Value)}
		for skip := range 3 {
			whole := s.Value[skip:]
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(whole[:len(whole)/3*3])))
		}
		if slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(output, form) }) {
			kinds = append(kinds, s.Kind)
		}
	}
	return kinds
}
