package secrets

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// Shorter memories and ids turn up in text by chance.
const (
	minMemoryLength = 20
	minIDLength     = 7
)

var (
	chatSetting = lazy.Regexp(`(?i)(?:HOME_(?:CHANNEL|ROOM|ADDRESS)|CHAT_IDS?|USER_ID|ALLOWED_(?:USERS|CHATS|CHANNELS)|ALLOW_FROM|PHONE_NUMBER|SIGNAL_ACCOUNT|EMAIL_ADDRESS)$`)
	// The homes of containers and manuals, which identify nobody.
	commonHome = lazy.Regexp(`(?i)^[/\\]?[^/\\]*$|[/\\](?:user|ubuntu|runner|node|app|hermes|agent|admin)$`)
)

// readPersonal adds what identifies the owner of the profiles without being a key.
func (o *ownValues) readPersonal(profiles []string) {
	if home, err := os.UserHomeDir(); err == nil && len(profiles) > 0 && !commonHome().MatchString(home) {
		o.addPersonal(home, "the path of your home folder")
		o.addPersonal(filepath.ToSlash(home), "the path of your home folder")
	}
	for _, dir := range profiles {
		for _, name := range []string{"USER.md", "MEMORY.md"} {
			for _, line := range text.Lines(readSmall(filepath.Join(dir, hermes.MemoriesDir, name))) {
				if line = strings.Trim(line, " \t-*.。"); len(line) >= minMemoryLength && line[0] != '#' {
					o.addPersonal(line, "a line of your "+hermes.MemoriesDir+"/"+name)
				}
			}
		}
		env := hermes.ParseEnv(readSmall(filepath.Join(dir, hermes.EnvFile)))
		for _, name := range slices.Sorted(maps.Keys(env)) {
			if chatSetting().MatchString(name) {
				o.addIDs(env[name], name+" in your "+hermes.EnvFile)
			}
		}
		// Hermes lists there the chats that its gateway has seen.
		chats, _ := keyed.ParseJSON(readSmall(filepath.Join(dir, "channel_directory.json"))) // nil if it does not parse
		for key, value := range stringsIn(chats) {
			if lastName(key) == "id" {
				o.addIDs(value, "your channel_directory.json")
			}
		}
	}
}

func (o *ownValues) addIDs(list, source string) {
	for id := range strings.SplitSeq(list, ",") {
		if id = strings.TrimSpace(id); len(id) >= minIDLength && strings.ContainsAny(id, "0123456789@") && !isPlaceholder(id) {
			o.addPersonal(id, "the id of a chat or person, from "+source)
		}
	}
}

func (o *ownValues) addPersonal(value, what string) {
	if o.known[value] {
		return
	}
	o.known[value] = true
	o.forms.add(value)
	o.hits = append(o.hits, hit{value: value, level: warn, rule: rulePersonal, what: what})
}

// readSmall returns a small regular file, and else nothing.
func readSmall(file string) []byte { return (&ownValues{}).read(file) }

// standsAlone reports whether a part of text is no part of a longer word.
func standsAlone(text string, at span) bool {
	return (at.start == 0 || !isAlnum(text[at.start-1])) && (at.end == len(text) || !isAlnum(text[at.end]))
}
