package hermes

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/secrets/secretname"
)

// Access is how a profile reaches its model, as far as its files tell.
type Access struct {
	Provider string // empty if Hermes finds none
	Chosen   bool   // the config names the provider or its address
	Model    string
	Address  string // where the key goes; a ${NAME} of a secret stays as written
	Stock    bool   // Address is the provider's own, or comes from its address variable
	// Key is the variable that holds the key, or else the one that should.
	Key string
	// Variables are Key and the others that the choice depends on.
	Variables []string
	// Settings are the parts of the config that make the choice.
	Settings *keyed.Map

	// At most one of these says why the model may not answer.
	Missing, Unknown string
	NeedsKey         bool // a value for Key would help
}

// Access works out a profile's provider and key, where h has loaded its .env.
func (h Home) Access(profile string, config *keyed.Map) Access {
	if h.IgnoresConfig() {
		return Access{Unknown: "Hermes takes its settings from a service"}
	}
	model := modelOf(config)
	name := strings.ToLower(h.showable(firstText(model, "provider")))
	address := firstText(model, "base_url", "api_base")
	a := Access{Model: firstText(model, "default", "model", "name"), Settings: keyed.Of("model", model)}
	a.Chosen = name != "" && name != "auto"
	name = cmp.Or(name, strings.ToLower(strings.TrimSpace(h.Getenv("HERMES_INFERENCE_PROVIDER"))), "auto")
	switch {
	case strings.HasPrefix(a.Model, "moa:"):
		name, a.Chosen = "moa", true
	case name != "auto":
	case address != "" && !inDomain(address, "openrouter.ai", "anthropic.com", "openai.com"):
		name, a.Chosen = customProvider, true
	default:
		name = h.detectProvider(profile)
	}
	a.Provider = name
	if !a.Chosen && name != "" {
		model.Set("provider", name) // among other keys, Hermes might detect another
	}

	entry, setting := namedEntry(config, name)
	p, known := builtIn(name)
	switch {
	case name == "":
		a.Missing = "no model provider is chosen, and Hermes finds no key or login for one"
		if h.Getenv("AWS_ACCESS_KEY_ID") != "" || h.Getenv("AWS_PROFILE") != "" || h.Getenv("AWS_BEARER_TOKEN_BEDROCK") != "" {
			a.Missing, a.Unknown = "", "no model provider is chosen, so Hermes tries Bedrock with your AWS credentials"
		}
	case !keyed.As[*keyed.Map](config, "providers", name).Switch("enabled", true):
		a.Missing = "the provider " + name + " is disabled in config.yaml"
	case entry != nil:
		a.Settings = keyed.Overlay(a.Settings, setting)
		a.Model = cmp.Or(a.Model, firstText(entry, "default_model", "model"))
		a.Address = firstText(entry, "api", "url", "base_url", "baseUrl")
		h.customKey(&a, profile, entry, firstText(entry, keyVariableSpellings...))
	case !known && exists(filepath.Join(h.ProfileDir(profile), "plugins", "model-providers")):
		a.Unknown = "the provider " + name + " may come from one of the profile's plugins"
	case !known && (name == "openai" || strings.HasPrefix(name, "custom:")):
		a.Missing = "the provider " + name + " is neither built into Hermes nor defined in config.yaml"
	case !known:
		a.Unknown = "the provider " + name + " is not defined in config.yaml, and only a newer Hermes could have it built in"
	case p.id == customProvider:
		h.customAddress(&a, address)
		h.customKey(&a, profile, model, "")
	default:
		h.builtInKey(&a, profile, p, address)
	}
	h.finishAccess(&a, config)
	return a
}

// finishAccess adds what holds for every kind of provider.
func (h Home) finishAccess(a *Access, config *keyed.Map) {
	for _, name := range append(References(a.Settings), a.Key) {
		if name != "" && !slices.Contains(a.Variables, name) {
			a.Variables = append(a.Variables, name)
		}
	}
	if unset := h.Unset([]any{a.Model, a.Address, modelIn(a.Settings).Text("provider")}); len(unset) > 0 && a.Missing == "" {
		a.Missing, a.Unknown = "the model's settings refer to "+unset[0]+", which is not set", ""
		a.Key, a.NeedsKey = unset[0], true
	}
	a.Address = h.showable(a.Address)
	if a.Missing != "" && (a.NeedsKey || a.Provider == "") {
		if source := SecretSource(config, a.Key); source != "" {
			a.Missing, a.Unknown = "", "the key may come from secrets."+source+", which only Hermes reads"
		}
	}
	if a.Missing == "" && a.Unknown == "" && a.Model == "" {
		a.Unknown = "no model is named, so Hermes has to pick one of " + a.Provider + "'s"
	}
}

// showable fills in a setting's references, except those to secrets.
func (h Home) showable(setting string) string {
	return Reference().ReplaceAllStringFunc(setting, func(ref string) string {
		if secretname.Is(References(ref)[0]) {
			return ref
		}
		return h.interpolate(ref)
	})
}

// detectProvider returns the provider that Hermes takes when none is chosen, or "".
func (h Home) detectProvider(profile string) string {
	if h.firstKey("OPENROUTER_API_KEY", "OPENAI_API_KEY") != "" || h.inAuth(profile, "credential_pool", openRouter) {
		return openRouter
	}
	for _, p := range providers() {
		if p.id != "copilot" && p.id != "lmstudio" && h.firstKey(p.keys...) != "" {
			return p.id
		}
	}
	if active := h.auth(profile).Text("active_provider"); h.loggedIn(profile, active) {
		return active
	}
	return ""
}

func (h Home) builtInKey(a *Access, profile string, p provider, address string) {
	a.Provider = p.id
	a.Address = cmp.Or(address, h.Getenv(p.addressVariable), p.address)
	a.Stock = address == "" || strings.TrimRight(address, "/") == p.address
	if address == "" && h.Getenv(p.addressVariable) != "" {
		a.Variables = append(a.Variables, p.addressVariable)
	}
	a.Key = h.firstKey(p.keys...)
	switch {
	case p.outside:
		a.Unknown = p.id + " takes its credentials from outside the profile"
	case a.Key != "" || h.loggedIn(profile, p.id) || p.id == "lmstudio" || !p.login && len(p.keys) == 0:
	case h.borrowsLogin(p.id):
		a.Unknown = p.id + " has no key or login here, but may borrow another program's login"
	case p.login:
		a.Missing = "there is no login to " + p.id
	default:
		a.Key, a.NeedsKey = p.usualKey(), true
		a.Missing = p.id + " needs a key in " + a.Key
		if firstText(modelIn(a.Settings), "api_key", "api", "key_env", "api_key_env") != "" {
			a.Missing, a.Unknown = "", a.Key+" is not set, and not every Hermes sends "+p.id+" the key that model names"
		}
	}
}

func modelIn(settings *keyed.Map) *keyed.Map { return keyed.As[*keyed.Map](settings, "model") }

func (h Home) customAddress(a *Access, address string) {
	fallback, _ := builtIn(openRouter)
	a.Address = cmp.Or(h.Getenv("CUSTOM_BASE_URL"), address, h.Getenv(fallback.addressVariable), fallback.address)
	for _, name := range []string{"CUSTOM_BASE_URL", fallback.addressVariable} {
		if h.Getenv(name) == a.Address {
			a.Variables = append(a.Variables, name)
		}
	}
}

// customKey finds the key for an address that the config gives. Hermes also
// runs with none, which suits a server that asks for none.
func (h Home) customKey(a *Access, profile string, entry *keyed.Map, keyVariable string) {
	inline := firstText(entry, "api_key", "apiKey")
	address := h.interpolate(a.Address)
	named := References(inline)
	if keyVariable != "" {
		named = slices.Insert(named, 0, keyVariable)
	}
	a.Key = h.firstKey(named...)
	switch {
	case a.Address == "":
		a.Missing = "the provider " + a.Provider + " has no address in config.yaml"
	case entry.Text("key_cmd") != "":
		a.Unknown = "the key comes from a command, which was not run"
	case a.Key != "" || h.inAuth(profile, "credential_pool", "custom:"+strings.TrimPrefix(a.Provider, "custom:")):
	case UsableKey(inline) && len(References(inline)) == 0:
	case len(named) > 0:
		a.Key, a.NeedsKey = named[0], true
		a.Missing = a.Provider + " needs a key in " + a.Key
	case hostKey(address) != "":
		a.Key = hostKey(address)
		a.NeedsKey = h.firstKey(a.Key) == ""
		if a.NeedsKey && inDomain(address, "openrouter.ai", "openai.com") {
			a.Missing = a.Provider + " needs a key in " + a.Key
		} else if a.NeedsKey {
			a.Unknown = a.Key + " is not set, and " + hostOf(a.Address) + " may want a key"
		}
	}
}

func (h Home) firstKey(names ...string) string {
	for _, name := range names {
		if UsableKey(h.Getenv(name)) {
			return name
		}
	}
	return ""
}

func (h Home) auth(profile string) *keyed.Map {
	root, _ := keyed.ParseJSON(ReadHead(filepath.Join(h.ProfileDir(profile), "auth.json"), keyed.MaxSize))
	m, _ := root.(*keyed.Map)
	return m
}

// inAuth reports whether auth.json has something at a path. A profile falls back on the root's.
func (h Home) inAuth(profile string, path ...string) bool {
	return !keyed.IsBlank(h.auth(profile).At(path...)) || !keyed.IsBlank(h.auth(DefaultProfile).At(path...))
}

func (h Home) loggedIn(profile, id string) bool {
	return h.inAuth(profile, "providers", id) || h.inAuth(profile, "credential_pool", id)
}

// borrowsLogin reports whether another program's login, which Hermes can use, may be there.
func (h Home) borrowsLogin(id string) bool {
	dir, ok := map[string]string{"anthropic": ".claude", "openai-codex": ".codex", "qwen-oauth": ".qwen", "copilot": ".config/gh"}[id]
	return ok && h.UserHome != "" && exists(filepath.Join(h.UserHome, filepath.FromSlash(dir)))
}

// SecretSource returns an enabled entry of a config's secrets that may supply a
// variable, or any variable if name is empty. With none it returns "".
func SecretSource(config *keyed.Map, name string) string {
	for source, v := range keyed.As[*keyed.Map](config, "secrets").All() {
		settings, _ := v.(*keyed.Map)
		if settings.Switch("enabled", false) && (source != "onepassword" || name == "" || settings.Text("env", name) != "") {
			return source
		}
	}
	return ""
}

// HasProgram reports whether a profile's commands would find a program, where h has loaded its .env.
func (h Home) HasProgram(profile, name string) bool { return h.findProgram(profile, name) != "" }
