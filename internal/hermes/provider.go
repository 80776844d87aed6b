package hermes

import (
	_ "embed"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

const (
	customProvider = "custom"
	openRouter     = "openrouter"
)

//go:embed providers.txt
var providerTable string

// provider is one that Hermes has built in.
type provider struct {
	id              string
	aliases, keys   []string
	login, outside  bool
	addressVariable string
	address         string
}

var providers = sync.OnceValue(func() (all []provider) {
	for line := range strings.Lines(providerTable) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		cells := strings.Split(line, "|")
		cell := func(i int) string { return strings.TrimPrefix(strings.TrimSpace(cells[i]), "-") }
		names := strings.Fields(cell(0))
		p := provider{
			id: names[0], aliases: names[1:], login: cell(1) == "login", outside: cell(1) == "outside",
			addressVariable: cell(2), address: cell(3),
		}
		if !p.login && !p.outside {
			p.keys = strings.Fields(cell(1))
		}
		all = append(all, p)
	}
	return all
})

func builtIn(name string) (provider, bool) {
	for _, p := range providers() {
		if p.id == name || slices.Contains(p.aliases, name) {
			return p, true
		}
	}
	return provider{}, false
}

// keyVariableSpellings are the settings by which a custom provider names the variable with its key.
var keyVariableSpellings = []string{"key_env", "api_key_env", "keyEnv", "apiKeyEnv"}

// usualKey returns the one of a provider's keys to ask for.
func (p provider) usualKey() string {
	if p.id == "anthropic" {
		return "ANTHROPIC_API_KEY" // the others hold OAuth tokens
	}
	return p.keys[0]
}

// MainRoute returns a config's choice of provider and model.
func MainRoute(config *keyed.Map) *keyed.Map {
	route := modelOf(config)
	for _, key := range keyVariableSpellings { // not every Hermes reads them here
		route.Delete(key)
	}
	return route
}

// FallbackRoutes returns the choices that Hermes tries when the main one fails.
func FallbackRoutes(config *keyed.Map) (routes []*keyed.Map) {
	for _, key := range []string{"fallback_providers", "fallback_model"} {
		for _, v := range append([]any{config.At(key)}, keyed.As[[]any](config, key)...) {
			if route, ok := v.(*keyed.Map); ok && firstText(route, "provider") != "" && firstText(route, "model") != "" {
				routes = append(routes, route)
			}
		}
	}
	return routes
}

// ProviderKeys returns the variables in which Hermes looks for the key of the
// provider that a route of config or a job chooses, the one to ask for first.
// There are none if it takes no key, or if the key is given as a value or as ${NAME}.
func ProviderKeys(config, route *keyed.Map) []string {
	name := strings.ToLower(firstText(route, "provider"))
	if variable := firstText(route, "key_env", "api_key_env"); variable != "" && firstText(route, "api_key") == "" {
		return []string{variable}
	}
	if entry, _ := namedEntry(config, name); entry != nil {
		return strings.Fields(firstText(entry, keyVariableSpellings...))
	}
	p, _ := builtIn(name)
	if len(p.keys) == 0 || p.id == "lmstudio" || firstText(route, "api_key", "api") != "" {
		return nil
	}
	return append([]string{p.usualKey()}, p.keys...)
}

var placeholderKeys = strings.Fields("changeme your_api_key your_api_key_here your-api-key placeholder example dummy null none")

// UsableKey reports whether Hermes takes a value for a key.
func UsableKey(value string) bool {
	value = strings.ToLower(strings.TrimSpace(value))
	return len(value) >= 4 && !slices.Contains(placeholderKeys, value)
}

var chatPrefixes = strings.Fields(`TELEGRAM DISCORD SLACK WHATSAPP SIGNAL MATRIX MATTERMOST EMAIL TWILIO TEAMS GOOGLE_CHAT HASS
	DINGTALK FEISHU WECOM WEIXIN QQ YUANBAO BLUEBUBBLES LINE IRC NTFY PHOTON BUZZ SIMPLEX RAFT A2A API_SERVER WEBHOOK`)

// IsChatVariable reports whether a variable belongs to a chat platform, whose
// identity two profiles cannot share.
func IsChatVariable(name string) bool {
	return slices.ContainsFunc(chatPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix+"_") })
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Hostname())
}

func inDomain(address string, domains ...string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix("."+hostOf(address), "."+domain) })
}

// hostKey returns the variable that Hermes sends to an address for which the
// config names no key, or "". It goes by the host's second-last label alone.
func hostKey(address string) string {
	host := hostOf(address)
	labels := strings.Split(host, ".")
	switch {
	case inDomain(address, "openai.com", "openai.azure.com"):
		return "OPENAI_API_KEY"
	case inDomain(address, "openrouter.ai"):
		return "OPENROUTER_API_KEY"
	case inDomain(address, "ollama.com"):
		return "OLLAMA_API_KEY"
	case len(labels) < 2 || net.ParseIP(host) != nil:
		return ""
	}
	vendor := strings.ToUpper(strings.ReplaceAll(labels[len(labels)-2], "-", "_"))
	if slices.Contains([]string{"OPENAI", "OPENROUTER", "OLLAMA"}, vendor) {
		return ""
	}
	return vendor + "_API_KEY"
}

// firstText returns the first of a setting's spellings that has a value.
func firstText(m *keyed.Map, spellings ...string) string {
	for _, key := range spellings {
		if text := strings.TrimSpace(m.Text(key)); text != "" {
			return text
		}
	}
	return ""
}

// modelOf returns the model setting as one mapping, whichever way it is written.
func modelOf(config *keyed.Map) *keyed.Map {
	model := keyed.As[*keyed.Map](config, "model").Clone()
	if name := config.Text("model"); name != "" {
		model.Set("default", name)
	}
	if inner, ok := model.At("default").(*keyed.Map); ok {
		model.Set("default", inner.Text("model"))
		if outer := model.Text("provider"); outer == "" || outer == "auto" {
			model.Set("provider", inner.Text("provider"))
		}
	}
	for _, key := range []string{"provider", "base_url", "api_base", "context_length"} {
		if model.Text(key) == "" && config.Text(key) != "" {
			model.Set(key, config.At(key))
		}
	}
	return model
}

// namedEntry returns the entry of providers or custom_providers that a
// provider's name selects, and the setting that holds just that entry.
func namedEntry(config *keyed.Map, name string) (entry, setting *keyed.Map) {
	if p, ok := builtIn(name); ok && p.id == name {
		return nil, nil
	}
	matches := func(s string) bool {
		return s != "" && strings.ReplaceAll(strings.ToLower(s), " ", "-") == strings.ReplaceAll(strings.TrimPrefix(name, "custom:"), " ", "-")
	}
	for key, v := range keyed.As[*keyed.Map](config, "providers").All() {
		if entry, ok := v.(*keyed.Map); ok && (matches(key) || matches(entry.Text("name"))) {
			return entry, keyed.Of("providers", keyed.Of(key, entry))
		}
	}
	for _, v := range keyed.List(config.At("custom_providers")) {
		if entry, ok := v.(*keyed.Map); ok && matches(entry.Text("name")) {
			return entry, keyed.Of("custom_providers", []any{entry})
		}
	}
	return nil, nil
}
