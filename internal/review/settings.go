package review

import (
	"fmt"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// risk is a change to a config key that decides what the agent may run, or
// where its keys and prompts go.
type risk struct {
	Path     keyed.Path
	Rule     string
	Old, New any // not masked; nil where the key is not set
	Removed  bool
}

// The rules of kind Config.
const (
	runsCommands     = "runs-commands"
	controlsApproval = "controls-approval"
	controlsGuard    = "controls-guard"
	changesSandbox   = "changes-sandbox"
	sendsElsewhere   = "sends-elsewhere"
	addsPrompt       = "adds-prompt"
	controlsHermes   = "controls-hermes"
	unparsed         = "unparsed"
)

var riskyKeys = []struct {
	rule string
	keys keyed.Patterns
}{
	{runsCommands, keyed.Glob(`hooks hooks_auto_accept plugins.enabled memory.provider context.engine
		skills.inline_shell terminal.shell_init_files lsp.servers security.tirith_path
		secrets.onepassword.binary_path`)},
	{controlsApproval, keyed.Glob(`approvals.mode approvals.cron_mode approvals.deny command_allowlist
		delegation.subagent_auto_approve`)},
	{controlsGuard, keyed.Glob(`security.redact_secrets security.tirith_enabled security.tirith_fail_open
		security.allow_private_urls security.website_blocklist security.allow_lazy_installs
		browser.allow_private_urls browser.allow_unsafe_evaluate browser.cdp_url
		gateway.media_delivery_allow_dirs **.*toolsets`)},
	{changesSandbox, keyed.Glob(`terminal.backend terminal.cwd terminal.env_passthrough terminal.docker_image
		terminal.docker_volumes terminal.docker_extra_args terminal.docker_forward_env
		terminal.docker_mount_cwd_to_workspace`)},
	{sendsElsewhere, append(keyed.Glob(`**.*base_url **.*BASE_URL **.baseUrl secrets.bitwarden.server_url
		providers.*.url providers.*.api custom_providers.*.url custom_providers.*.api`), hermes.KeyNames...)},
	{addsPrompt, keyed.Glob(`agent.system_prompt personalities agent.personalities
		**.prefill_messages_file skills.external_dirs`)},
}

var (
	// For most keys an empty value is the same as none. For these it overrides
	// a default.
	emptyMatters = keyed.Glob(`plugins.enabled approvals.mode approvals.cron_mode security.redact_secrets
		security.tirith_enabled **.toolsets **.enabled_toolsets`)
	quickCommands   = keyed.Glob("quick_commands.*")
	speechProviders = keyed.Glob("tts.* stt.* tts.providers.* stt.providers.*")
)

// riskyChanges returns the risky keys that were set or changed, in the order of
// the file, and then those that were removed. It skips the MCP servers.
func riskyChanges(before, after *keyed.Map) (risks []risk) {
	was := riskySettings(before)
	old := map[string]any{}
	for _, r := range was {
		old[r.key()] = r.New
	}
	for _, r := range riskySettings(after) {
		value, existed := old[r.key()]
		if !existed || !keyed.Equal(value, r.New) {
			r.Old = value
			risks = append(risks, r)
		}
		delete(old, r.key())
	}
	for _, r := range was {
		if _, removed := old[r.key()]; removed {
			risks = append(risks, risk{Path: r.Path, Rule: r.Rule, Old: r.New, Removed: true})
		}
	}
	return risks
}

// key, unlike the dotted path, tells the key "a.b" from b inside a.
func (r risk) key() string { return fmt.Sprintf("%q", []string(r.Path)) }

// riskySettings returns the risky keys that a config sets, each as if it were new.
func riskySettings(config *keyed.Map) (found []risk) {
	keyed.Walk(config, func(path keyed.Path, v any) bool {
		if len(path) == 1 && path[0] == hermes.ServersKey {
			return false
		}
		rule := ruleFor(config, path, v)
		if rule != "" && (!keyed.IsBlank(v) || emptyMatters.Match(path)) {
			found = append(found, risk{Path: path, Rule: rule, New: v})
		}
		return rule == ""
	})
	return found
}

func ruleFor(config *keyed.Map, path keyed.Path, v any) string {
	for _, group := range riskyKeys {
		if group.keys.Match(path) {
			return group.rule
		}
	}
	entry, _ := v.(*keyed.Map)
	switch {
	case len(path) == 1 && hermes.IsControlVariable(path[0]): // the gateway exports top-level values
		return controlsHermes
	case quickCommands.Match(path) && entry.Text("type") == "exec":
		return runsCommands
	case !speechProviders.Match(path):
		return ""
	case len(path) == 2 && path[1] == "provider": // choosing a provider is what makes it run
		section, name := keyed.As[*keyed.Map](config, path[0]), keyed.Text(v)
		if section.Text("providers", name, "command") != "" || section.Text(name, "command") != "" {
			return runsCommands
		}
	case entry.Text("command") != "":
		return runsCommands
	}
	return ""
}
