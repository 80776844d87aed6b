package hermes

import (
	"fmt"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// Risk is a change to a config key that decides what the agent may run, or
// where its keys and prompts go.
type Risk struct {
	Path     keyed.Path
	Effect   string // what such a key does, as in "runs commands"
	Old, New any    // not masked; nil where the key is not set
	Removed  bool
}

const runsCommands = "runs commands"

var riskyKeys = []struct {
	effect string
	keys   keyPatterns
}{
	{runsCommands, keys(`hooks hooks_auto_accept plugins.enabled memory.provider context.engine
		skills.inline_shell terminal.shell_init_files lsp.servers security.tirith_path
		secrets.onepassword.binary_path`)},
	{"controls approval", keys(`approvals.mode approvals.cron_mode approvals.deny command_allowlist
		delegation.subagent_auto_approve`)},
	{"controls a guard", keys(`security.redact_secrets security.tirith_enabled security.tirith_fail_open
		security.allow_private_urls security.website_blocklist security.allow_lazy_installs
		browser.allow_private_urls browser.allow_unsafe_evaluate browser.cdp_url
		gateway.media_delivery_allow_dirs **.*toolsets`)},
	{"changes the sandbox", keys(`terminal.backend terminal.cwd terminal.env_passthrough terminal.docker_image
		terminal.docker_volumes terminal.docker_extra_args terminal.docker_forward_env
		terminal.docker_mount_cwd_to_workspace`)},
	{"sends keys or prompts elsewhere", append(keys(`**.*base_url **.*BASE_URL **.baseUrl secrets.bitwarden.server_url
		providers.*.url providers.*.api custom_providers.*.url custom_providers.*.api`), keyNames...)},
	{"adds prompt text", keys(`agent.system_prompt personalities agent.personalities
		**.prefill_messages_file skills.external_dirs`)},
}

var (
	// For most keys an empty value is the same as none. For these it overrides
	// a default.
	emptyMatters = keys(`plugins.enabled approvals.mode approvals.cron_mode security.redact_secrets
		security.tirith_enabled **.toolsets **.enabled_toolsets`)
	quickCommands   = keys("quick_commands.*")
	speechProviders = keys("tts.* stt.* tts.providers.* stt.providers.*")
)

// RiskyChanges returns the risky keys that were set or changed, in the order of
// the file, and then those that were removed. MCP servers are left to Servers.
func RiskyChanges(before, after *keyed.Map) (risks []Risk) {
	was := riskySettings(before)
	old := map[string]any{}
	for _, s := range was {
		old[s.key] = s.value
	}
	for _, s := range riskySettings(after) {
		if value, ok := old[s.key]; !ok || !keyed.Equal(value, s.value) {
			risks = append(risks, Risk{Path: s.path, Effect: s.effect, Old: value, New: s.value})
		}
		delete(old, s.key)
	}
	for _, s := range was {
		if _, removed := old[s.key]; removed {
			risks = append(risks, Risk{Path: s.path, Effect: s.effect, Old: s.value, Removed: true})
		}
	}
	return risks
}

type setting struct {
	path   keyed.Path
	key    string // unlike the dotted form, tells the key "a.b" from b inside a
	effect string
	value  any
}

func riskySettings(config *keyed.Map) (found []setting) {
	keyed.Walk(config, func(path keyed.Path, v any) bool {
		if len(path) == 1 && path[0] == ServersKey {
			return false
		}
		effect := effectOf(config, path, v)
		if effect != "" && (!isBlank(v) || emptyMatters.match(path)) {
			found = append(found, setting{path, fmt.Sprintf("%q", []string(path)), effect, v})
		}
		return effect == ""
	})
	return found
}

func effectOf(config *keyed.Map, path keyed.Path, v any) string {
	for _, group := range riskyKeys {
		if group.keys.match(path) {
			return group.effect
		}
	}
	entry, _ := v.(*keyed.Map)
	switch {
	case len(path) == 1 && isForbiddenName(path[0]): // the gateway exports top-level values
		return "sets a variable that controls Hermes"
	case quickCommands.match(path) && textAt(entry, "type") == "exec":
		return runsCommands
	case !speechProviders.match(path):
		return ""
	case len(path) == 2 && path[1] == "provider": // choosing a provider is what makes it run
		section, name := keyed.As[*keyed.Map](config, path[0]), scalarText(v)
		if textAt(section, "providers", name, "command") != "" || textAt(section, name, "command") != "" {
			return runsCommands
		}
	case textAt(entry, "command") != "":
		return runsCommands
	}
	return ""
}
