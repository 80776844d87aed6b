// Package setting knows what each key of Hermes's structured files does: which are
// harmless, what the others let Hermes do, their defaults, and which changes only
// take away. A key that it does not know is never harmless.
//
// A table is a text file of headings, each followed by indented lines of keys:
//
//	harmless: TYPE...
//	LEVEL [RULE] [runs]: EFFECT
//		KEY... [| ORDER...]
//
// A key is a pattern of keyed.Glob, and a.{b,c} stands for a.b and a.c. A harmless
// key is so only with a value of one of its types (see Entry.Allows). Any other key
// covers all below it. "runs" marks values that can name a program, and an order
// says which changes narrow (see Entry.Narrows).
package setting

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

var (
	//go:embed config.txt
	configText string
	//go:embed defaults.yaml
	configDefaults []byte
	//go:embed job.txt
	jobText string
	//go:embed profile.txt
	profileText string
)

// The tables of config.yaml, a cron job and profile.yaml.
var (
	Config  = sync.OnceValue(func() *Table { return parse(configText, configDefaults) })
	Job     = sync.OnceValue(func() *Table { return parse(jobText, nil) })
	Profile = sync.OnceValue(func() *Table { return parse(profileText, nil) })
)

// Harmless is the Level of a key that needs no review.
const Harmless = "harmless"

// Table is what is known of the keys of one file.
type Table struct {
	Entries  []Entry
	Defaults func() *keyed.Map // of the keys that are not harmless, where known; parsed at first use
}

// Entry is what is known of a key. The zero Entry stands for an unknown one.
type Entry struct {
	Key    keyed.Path // a pattern
	Level  string     // Harmless, "review" or "high"
	Rule   string     // a stable id for a group of effects
	Effect string
	Runs   bool
	types  []string
	orders []string
}

func parse(text string, defaults []byte) *Table {
	t := &Table{Entries: make([]Entry, 0, strings.Count(text, " ")+strings.Count(text, ","))} // room for all, as a rule
	t.Defaults = sync.OnceValue(func() *keyed.Map {
		doc, err := yamldoc.Parse(defaults)
		if err != nil {
			panic(err) // the file is embedded
		}
		return doc.Root()
	})
	var heading Entry
	for line := range strings.Lines(text) {
		switch line[0] {
		case '#', '\r', '\n':
		case '\t':
			keys, orders, _ := strings.Cut(line, "|")
			heading.orders = strings.Fields(orders)
			t.add(heading, keys)
		default:
			heading = parseHeading(line)
		}
	}
	return t
}

func parseHeading(line string) Entry {
	head, text, _ := strings.Cut(strings.TrimSpace(line), ": ")
	if head == Harmless {
		return Entry{Level: Harmless, types: strings.Fields(text)}
	}
	head, runs := strings.CutSuffix(head, " runs")
	level, rule, _ := strings.Cut(head, " ")
	return Entry{Level: level, Rule: rule, Effect: text, Runs: runs}
}

func (t *Table) add(e Entry, keys string) {
	for word := range strings.FieldsSeq(keys) {
		prefix, names, _ := strings.Cut(strings.TrimSuffix(word, "}"), "{")
		for name := range strings.SplitSeq(names, ",") {
			e.Key = strings.Split(prefix+name, ".")
			t.Entries = append(t.Entries, e)
		}
	}
}

// Lookup returns the entry of a key: of several, that with the fewest wildcards,
// and then the stricter. Failing one, it is Covering.
func (t *Table) Lookup(path keyed.Path) Entry {
	if e := t.match(path); e.Level != "" {
		return e
	}
	return t.Covering(path)
}

// Covering returns the entry of the nearest parent that is not harmless. Its order
// does not hold for the keys below, and is left out.
func (t *Table) Covering(path keyed.Path) Entry {
	for n := len(path) - 1; n > 0; n-- {
		if e := t.match(path[:n]); e.Level != "" && e.Level != Harmless {
			e.orders = nil
			return e
		}
	}
	return Entry{}
}

func (t *Table) match(path keyed.Path) (best Entry) {
	bestRank, usual := -1, usualSpelling(path)
	for _, e := range t.Entries {
		if pattern := (keyed.Patterns{e.Key}); !pattern.Match(path) && !pattern.Match(usual) {
			continue
		}
		rank := slices.Index([]string{Harmless, "review", "high"}, e.Level)
		for _, name := range e.Key {
			if !strings.Contains(name, "*") {
				rank += 3
			}
		}
		if rank > bestRank {
			best, bestRank = e, rank
		}
	}
	return best
}

// IsSection reports whether the table has keys below path.
func (t *Table) IsSection(path keyed.Path) bool {
	usual := usualSpelling(path)
	return slices.ContainsFunc(t.Entries, func(e Entry) bool { return e.isBelow(path) || e.isBelow(usual) })
}

func (e Entry) isBelow(path keyed.Path) bool {
	return len(e.Key) > len(path) && e.Key[0] != "**" && slices.EqualFunc(e.Key[:len(path)], path, keyed.MatchName)
}

var (
	platforms = strings.Fields(`telegram discord slack whatsapp whatsapp_cloud signal matrix mattermost email sms teams
		google_chat homeassistant dingtalk feishu wecom wecom_callback weixin qqbot yuanbao bluebubbles line irc ntfy
		photon buzz simplex raft a2a api_server webhook msgraph_webhook relay`)
	alsoUnderGateway = strings.Fields(`platforms session_reset stt streaming reset_triggers always_log_local stt_echo_transcripts
		filter_silence_narration group_sessions_per_user thread_sessions_per_user unauthorized_dm_behavior`)
)

// usualSpelling returns the path under which the table has a key that Hermes reads
// in several places. A chat platform's keys are at NAME, platforms.NAME, either of
// those under gateway, and any of those followed by extra.
func usualSpelling(path keyed.Path) keyed.Path {
	if len(path) > 1 && path[0] == "gateway" && (slices.Contains(alsoUnderGateway, path[1]) || slices.Contains(platforms, path[1])) {
		path = path[1:]
	}
	if len(path) > 0 && slices.Contains(platforms, path[0]) {
		path = slices.Concat(keyed.Path{"platforms"}, path)
	}
	if len(path) > 2 && path[0] == "platforms" && path[2] == "extra" {
		path = slices.Concat(path[:2], path[3:])
	}
	return path
}
