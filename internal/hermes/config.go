package hermes

import (
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/secrets/secretname"
)

// versionKey holds the number of the last migration that a config has had.
const versionKey = "_config_version"

// ConfigRules says how the keys of config.yaml merge.
type ConfigRules struct{}

var nameSets = keyed.Glob(`**.toolsets **.enabled_toolsets **.disabled_toolsets platform_toolsets.*
	plugins.enabled plugins.disabled skills.external_dirs skills.disabled skills.platform_disabled.*`)

// Set reports whether the list at path is a set of names.
func (ConfigRules) Set(path keyed.Path) bool { return nameSets.Match(path) }

// Local reports whether a key is Hermes's own note about this copy of the file.
func (ConfigRules) Local(path keyed.Path) bool { return len(path) == 1 && path[0] == versionKey }

// Whole reports whether a mapping must not be merged key by key, because one
// side's credential could then be sent to the other side's address.
func (ConfigRules) Whole(path keyed.Path, base, mine, theirs *keyed.Map) bool {
	if len(path) == 0 {
		return false
	}
	if len(path) == 1 && path[0] == "model" {
		return true
	}
	was, a, b := connectionOf(base), connectionOf(mine), connectionOf(theirs)
	return a.misdirectedBy(b, was) || b.misdirectedBy(a, was)
}

// connection is what a mapping says about where to connect and with what.
type connection struct{ credentials, address *keyed.Map }

// misdirectedBy reports whether c set a credential while other changed the
// address to one that c does not share.
func (c connection) misdirectedBy(other, base connection) bool {
	if keyed.Equal(other.address, base.address) || keyed.Equal(other.address, c.address) {
		return false
	}
	return slices.ContainsFunc(c.credentials.Keys(), func(key string) bool {
		return !keyed.Equal(c.credentials.At(key), base.credentials.At(key))
	})
}

var (
	addressWords = strings.Fields("url uri api endpoint host hostname homeserver port provider command")
	// The parts of an entry that belong to its connection. Other sub-mappings
	// are entries in their own right.
	connectionParts = keyed.Glob("env headers extra_headers extra args")
	// KeyNames are the settings that name the variable which holds a key.
	KeyNames = keyed.Glob("**.key_env **.api_key_env **.keyEnv **.apiKeyEnv")
)

func connectionOf(m *keyed.Map) connection {
	c := connection{&keyed.Map{}, &keyed.Map{}}
	keyed.Walk(m, func(path keyed.Path, v any) bool {
		if len(path) == 0 || connectionParts.Match(path) {
			return true
		}
		value := keyed.Text(v)
		switch {
		case value == "":
		case secretname.IsWebhook(path[len(path)-1]):
			c.address.Set(path.String(), v)
		case secretname.IsKey(path), KeyNames.Match(path):
			c.credentials.Set(path.String(), v)
		case slices.Contains(addressWords, secretname.LastWord(path[len(path)-1])), strings.Contains(value, "://") && len(path) > 1:
			c.address.Set(path.String(), v)
		}
		return false
	})
	return c
}

var migrated = keyed.Of(
	"agent", keyed.Of("verify_on_stop", false),
	"display", keyed.Of("tool_progress", "all"),
	"plugins", keyed.Of("enabled", []any{}),
)

// IsMigrated reports whether Hermes adds this very setting to a config file that lacks it.
func IsMigrated(path keyed.Path, v any) bool {
	stock, ok := migrated.Get(path...)
	return ok && keyed.Equal(stock, v)
}

// SkillDirsKey is the setting that lists further folders of skills.
var SkillDirsKey = keyed.Path{"skills", "external_dirs"}

// AddSkillDirs appends folders to a config's skills.external_dirs. A relative
// path starts at the profile.
func AddSkillDirs(config *keyed.Map, dirs []string) {
	if len(dirs) == 0 {
		return
	}
	list := slices.Clone(keyed.List(config.At(SkillDirsKey...)))
	for _, dir := range dirs {
		if !slices.Contains(list, any(dir)) {
			list = append(list, dir)
		}
	}
	config.Apply(keyed.Edit{Path: SkillDirsKey, Value: list})
}
