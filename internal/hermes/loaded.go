package hermes

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

var dotenvReference = lazy.Regexp(`\$\{([^}:]*)(?::-([^}]*))?\}`)

// Load returns h with the environment of a running profile, whose .env file
// holds dotenv. The managed .env wins over that.
func (h Home) Load(profile string, dotenv []byte) Home {
	h.environ = slices.Clone(h.environ)
	if profile != DefaultProfile || h.Getenv("HERMES_HOME") != "" {
		h.environ = append(h.environ, "HERMES_HOME="+h.ProfileDir(profile))
	}
	for _, a := range slices.Concat(assignments(string(text.Decode(dotenv))), assignments(string(text.Decode(h.ManagedEnv())))) {
		if !a.bare {
			h.environ = append(h.environ, a.name+"="+dotenvReference().ReplaceAllStringFunc(a.value, func(ref string) string {
				m := dotenvReference().FindStringSubmatch(ref)
				return cmp.Or(h.Getenv(m[1]), m[2])
			}))
		}
	}
	return h
}

// ManagedEnv returns the .env that an administrator keeps for every profile, or nil.
func (h Home) ManagedEnv() []byte {
	dir := cmp.Or(strings.TrimSpace(h.Getenv("HERMES_MANAGED_DIR")), "/etc/hermes")
	return ReadHead(filepath.Join(dir, EnvFile), keyed.MaxSize)
}

// IgnoresConfig reports whether a profile takes its settings from a service and
// not from config.yaml, where h has loaded its .env.
func (h Home) IgnoresConfig() bool {
	return strings.EqualFold(strings.TrimSpace(h.Getenv("HERMES_CONFIG_BACKEND")), "remote") && !h.Lacks(RemoteConfig)
}

// interpolate fills in the references of a config value. Those to variables that
// are unset or empty stay as they are.
func (h Home) interpolate(s string) string {
	return Reference().ReplaceAllStringFunc(s, func(ref string) string {
		return cmp.Or(h.Getenv(Reference().FindStringSubmatch(ref)[1]), ref)
	})
}

// Unset returns the variables that a config value refers to and that have no value.
func (h Home) Unset(v any) []string {
	return slices.DeleteFunc(References(v), func(name string) bool { return h.Getenv(name) != "" })
}

// ExternalDir is an entry of skills.external_dirs.
type ExternalDir struct {
	Entry string // as written
	Path  string // absolute; it need not exist
}

// ExternalDirs returns the folders in which a profile looks for skills after
// its own, in that order.
func (h Home) ExternalDirs(profile string, config *keyed.Map) (dirs []ExternalDir) {
	for _, v := range keyed.Names(config.At("skills", "external_dirs")) {
		entry := keyed.Text(v)
		path, err := h.expand(entry)
		if err != nil { // without a home directory, ~ is a name like any other
			path = entry
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(resolve(h.ProfileDir(profile)), path)
		}
		dirs = append(dirs, ExternalDir{entry, filepath.Clean(path)})
	}
	return dirs
}

// SoulLimit returns how many characters of SOUL.md a config lets Hermes load, or 0 if it does not say.
func SoulLimit(config *keyed.Map) int { return int(keyed.As[int64](config, "context_file_max_chars")) }

// botVariables hold the identity of a chat bot, which one gateway can use at a time.
var botVariables = strings.Fields(`TELEGRAM_BOT_TOKEN DISCORD_BOT_TOKEN SLACK_BOT_TOKEN SLACK_APP_TOKEN
	MATTERMOST_TOKEN MATRIX_ACCESS_TOKEN WEIXIN_TOKEN LINE_CHANNEL_ACCESS_TOKEN QQ_CLIENT_SECRET
	FEISHU_APP_SECRET YUANBAO_APP_SECRET`)

// BotToken is a chat bot's credential, with the file and the name that hold it.
type BotToken struct{ File, Name, Value string }

// BotTokens returns those that a profile's own files set, where h has loaded dotenv.
func (h Home) BotTokens(dotenv []byte, config *keyed.Map) (tokens []BotToken) {
	add := func(file, name, values string) {
		for value := range strings.SplitSeq(values, ",") { // Slack takes one for each workspace
			value = strings.TrimSpace(value)
			if value != "" && !Reference().MatchString(value) {
				tokens = append(tokens, BotToken{file, name, value})
			}
		}
	}
	own := ParseEnv(dotenv)
	for _, name := range botVariables {
		if own[name] != "" {
			add(EnvFile, name, h.Getenv(name))
		}
	}
	for name, v := range keyed.As[*keyed.Map](config, "platforms").All() {
		if platform, _ := v.(*keyed.Map); platform.Switch("enabled", false) {
			add(ConfigFile, "platforms."+name+".token", h.interpolate(platform.Text("token")))
		}
	}
	return tokens
}

// Zone returns the time zone of a profile's jobs, where h has loaded its .env.
// With an error it returns local, to which Hermes falls back too.
func (h Home) Zone(config *keyed.Map, local *time.Location) (*time.Location, error) {
	name := cmp.Or(strings.TrimSpace(h.Getenv("HERMES_TIMEZONE")), strings.TrimSpace(config.Text("timezone")))
	if name == "" {
		return local, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return local, errors.New("the time zone in HERMES_TIMEZONE or config.yaml is not a known one")
	}
	return zone, nil
}

// Reference matches ${NAME} and ${env:NAME}; its group is the name.
var Reference = lazy.Regexp(`\$\{(?:env:)?(` + envName + `)\}`)

// References returns the variables that the strings in v name as ${NAME} or
// ${env:NAME}, each once, in order of appearance.
func References(v any) (names []string) {
	seen := map[string]bool{}
	keyed.Walk(v, func(_ keyed.Path, v any) bool {
		for _, m := range Reference().FindAllStringSubmatch(keyed.Text(v), -1) {
			if !seen[m[1]] {
				seen[m[1]] = true
				names = append(names, m[1])
			}
		}
		return true
	})
	return names
}
