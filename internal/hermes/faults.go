package hermes

import (
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/secrets/secretname"
)

// ConfigFault is a setting that parses, and on which Hermes fails.
type ConfigFault struct {
	Rule          string
	Key           keyed.Path
	Message, Hint string
}

// PluginsFault is the rule of a plugins.enabled that is no list. Newer Hermes
// keeps the plugins of all profiles in one environment, so it can break them all.
const PluginsFault = "config-plugins"

// masked matches what "hermes profile export" leaves of a login or of a reference to one.
var masked = lazy.Regexp(`^(?i:bearer|basic|token|bot) +\*\*\*$|^\S*(?:=\*\*\*(?:&|$)|:\*\*\*@)|\$\{[\w:]*\.\.\.\w+\}`)

// ConfigFaults returns the faults of a config. They quote no value.
func ConfigFaults(config *keyed.Map) (faults []ConfigFault) {
	add := func(rule string, key keyed.Path, message, hint string) {
		faults = append(faults, ConfigFault{rule, key, key.String() + " " + message, hint})
	}
	for _, key := range []keyed.Path{{"provider"}, {"model", "provider"}} {
		if v := config.At(key...); !keyed.IsBlank(v) && keyed.Text(v) == "" {
			add("config-provider", key, "is not a provider's name, so Hermes finds no model",
				"give the name as model.provider, and describe a provider of your own under providers")
		}
	}
	enabled := keyed.Path{"plugins", "enabled"}
	if _, isList := config.At(enabled...).([]any); !isList && config.At(enabled...) != nil {
		add(PluginsFault, enabled, "is not a list, which can break the plugins of every profile", "write it as [NAME]")
	}
	keyed.Walk(config, func(key keyed.Path, v any) bool {
		s, _ := v.(string)
		if s == "***" && secretname.IsKey(key) || !strings.Contains(s, "\n") && masked().MatchString(s) {
			add("config-masked", key, "is masked, as by Hermes's export, so the login fails", "write ${NAME} in place of the mask")
		}
		return true
	})
	return faults
}
