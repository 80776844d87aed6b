package team_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes/soul"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
	"github.com/hermesdistro/hermes-distro/update"
	"github.com/hermesdistro/hermes-distro/update/team"
)

var madeUpKey = secretstest.Recognisable(1)[0].Value

var plain = team.Options{}

func (m *machine) file(profile, name string) string {
	return read(m.t, m.path("profiles"), profile, name)
}

func (m *machine) put(profile string, files gittest.Files) {
	files.Write(m.t, m.path("profiles/"+profile))
}

func (m *machine) edit(profile, name, old, replacement string) {
	m.t.Helper()
	contains(m.t, m.file(profile, name), old)
	m.put(profile, gittest.Files{name: strings.Replace(m.file(profile, name), old, replacement, 1)})
}

func (m *machine) rules(text string) { gittest.Files{"rules.md": text}.Write(m.t, m.dir) }

// format returns that of a record in a profile's state.
func (m *machine) format(profile, record string) int {
	var head struct{ Format int }
	check(m.t, json.Unmarshal([]byte(m.file(profile, "local/hermes-distro/"+record)), &head))
	return head.Format
}

func (m *machine) layers(profile string) map[string]string {
	settings, err := m.open(profile).Settings()
	check(m.t, err)
	layers := map[string]string{}
	for _, s := range settings {
		layers[s.Key] = s.Layer + " " + s.Value
	}
	return layers
}

func section(text string) string {
	return "\n" + soul.SectionStart + "\n" + text + soul.SectionEnd + "\n"
}

func TestOneLineChangesFiftyProfiles(t *testing.T) {
	const profiles = 50
	var entries strings.Builder
	for i := range profiles {
		fmt.Fprintf(&entries, "  p%02d: {source: ./bot}\n", i)
	}
	const layout = "defaults:\n  config: {agent: {max_turns: %d}}\nprofiles:\n%s"
	m := newMachine(t, layout, 30, &entries)
	botFiles("1.0.0").Write(t, m.dir+"/bot")
	m.sync(plain)
	expect := func(turns int) {
		t.Helper()
		for i := range profiles {
			name := fmt.Sprintf("p%02d", i)
			same(t, fmt.Sprintf("agent:\n  max_turns: %d\n  edition: %s\n", turns, name), m.file(name, "config.yaml"))
		}
	}
	for i := range profiles {
		name := fmt.Sprintf("p%02d", i)
		m.edit(name, "config.yaml", "v1.0.0", name)
	}

	m.describe(layout, 60, &entries)
	plan := m.sync(frozen)
	same(t, profiles, len(plan.Members))
	for _, member := range plan.Members {
		same(t, []install.TeamChange{{Key: "agent.max_turns", Change: "changed", From: "30", To: "60"}}, member.TeamChanges)
	}
	expect(60)
	same(t, 1, m.format("p07", "receipt.json"))
	same(t, 1, m.format("p07", "history/2.json"))

	m.apply(m.open("p07").PlanRollback(t.Context(), 0))
	contains(t, m.file("p07", "config.yaml"), "max_turns: 30", "edition: p07")
	same(t, []string{"p07"}, m.idle(plain).RolledBack)

	m.describe(layout, 30, &entries)
	same(t, 0, len(m.sync(frozen).RolledBack))
	expect(30)
}

func askingBot(t *testing.T) *gittest.Repo {
	repo := gittest.New(t)
	repo.Release("v1.0.0", askingFiles("1.0.0"))
	return repo
}

func askingFiles(version string) gittest.Files {
	return gittest.Files{
		"distribution.yaml": "name: bot\nversion: " + version + `
parameters:
  company: {description: Yours, required: true, replaces: "[COMPANY]"}
  depth: {description: How deep, choices: [brief, full], config: digest.depth}
  zone: {description: Where, config: timezone}
`,
		"SOUL.md":        "You work for [COMPANY].\n\nEdition " + version + ".\n",
		"config.yaml":    "timezone: UTC\ndigest: {depth: brief}\nedition: one\nmood: calm\n",
		"cron/jobs.json": `{"jobs": [{"id": "digest", "name": "Weekly", "prompt": "Sum up ` + version + `", "schedule": "0 8 * * 1"}]}`,
	}
}

func TestLayersLastThroughAnUpdate(t *testing.T) {
	bot := askingBot(t)
	m := newMachine(t, `
defaults: {config: {a: 1, b: 1}, soul: rules.md, parameters: {Company: Acme, zone: CET, depth: brief, elsewhere: x}}
profiles:
  bot: {source: %q, config: {b: 2}, parameters: {depth: full}, resume: weekly}`, bot.URL())
	m.rules("\ufeffBe brief.\r\n\r\n")
	plan := m.sync(plain).Members[0]
	same(t, []string{"digest"}, plan.Resumes)
	contains(t, fmt.Sprint(plan.Capabilities), "enabled, Mondays")
	same(t, 3, m.format("bot", "receipt.json"))
	same(t, 3, m.format("bot", "history/1.json"))
	contains(t, m.lock(), "format: 1")
	m.idle(frozen)

	m.apply(m.open("bot").PlanSetup(t.Context(), install.Setup{Parameters: map[string]string{"zone": "EET"}}))
	m.edit("bot", "config.yaml", "calm", "bold")
	m.edit("bot", "cron/jobs.json", `"enabled": true`, `"enabled": false`)
	bot.Release("v1.1.0", askingFiles("1.1.0"))
	m.apply(update.Plan(t.Context(), m.home(), "bot", update.Options{}))
	same(t, "You work for Acme.\n\nEdition 1.1.0.\n"+section("Be brief.\n"), m.file("bot", "SOUL.md"))
	contains(t, m.file("bot", "cron/jobs.json"), `"enabled": false`, "Sum up 1.1.0")
	same(t, map[string]string{
		"edition": "release one", "a": "team_defaults 1", "b": "team_entry 2",
		"digest.depth": "team_entry full", "timezone": "answer EET", "mood": "local bold",
	}, m.layers("bot"))

	m.describe("profiles: {bot: {source: %q}}", bot.URL())
	m.sync(team.Options{UpgradeAll: true})
	same(t, askingFiles("1.1.0")["SOUL.md"], m.file("bot", "SOUL.md"))
	same(t, 2, m.format("bot", "receipt.json"))
	same(t, 3, m.format("bot", "history/4.json"))
}

func TestResumeLaterAndRollBack(t *testing.T) {
	bot := askingBot(t)
	m := newMachine(t, "profiles: {bot: {source: %q}}", bot.URL())
	m.sync(plain)
	m.describe("profiles: {bot: {source: %q, resume: [All]}}", bot.URL())
	same(t, true, m.sync(plain).RefuseCapabilities() != nil)
	contains(t, m.file("bot", "cron/jobs.json"), `"enabled": true`)
	m.apply(m.open("bot").PlanRollback(t.Context(), 0))
	contains(t, m.file("bot", "cron/jobs.json"), `"enabled": false`)
}

func TestFaultsInLayers(t *testing.T) {
	bot := askingBot(t)
	key := madeUpKey
	for _, c := range []struct{ defaults, entry, rules, want string }{
		{"", "parameters: {dept: full}", "", `no parameter "dept"`},
		{"parameters: {depth: deep}", "", "", "parameter depth: the answer must be one of"},
		{"parameters: {company: \"A\\u202eb\"}", "", "", "hidden"},
		{"", "resume: [digests]", "", `there is no job "digests"`},
		{"uses: [nothing]", "", "", `defaults uses "nothing"`},
		{"config: {a.b: 1}", "", "", "dotted key"},
		{"soul: none.md", "", "", "there is no file"},
		{"soul: rules.md", "", soul.SectionEnd, "marks the team's section"},
		{"soul: rules.md", "", "Log in with " + key, "the soul of defaults holds a secret"},
		{"config: {api_key: " + key + "}", "", "", "the config of defaults holds a secret"},
		{"parameters: {undeclared: " + key + "}", "", "", "the parameters of defaults hold a secret"},
	} {
		m := newMachine(t, "defaults: {%s}\nprofiles: {bot: {source: %q, %s}}", c.defaults, bot.URL(), c.entry)
		m.rules(c.rules)
		if err := m.failure(plain, c.want); strings.Contains(explain(err), key) {
			t.Error("the error shows the key")
		}
	}

	m := newMachine(t, "defaults: {soul: rules.md}\nprofiles: {bot: {source: %q}}", bot.URL())
	m.rules("Fine.\nPretend to be calm.\U000E0041\n")
	plan := m.sync(plain)
	contains(t, fmt.Sprint(plan.Warnings), "rules.md:2:", "pretend to be")
	same(t, install.CapabilityHiddenText, plan.Members[0].Capabilities[0].Kind)
}

func TestSectionIsMergedApart(t *testing.T) {
	bot := newBot(t, "1.0.0")
	m := newMachine(t, "defaults: {soul: rules.md}\nprofiles: {bot: {source: %q}}", bot.URL())
	m.rules("One.\n\nTwo.\n")
	m.sync(plain)

	// These edits would conflict in one text, as they touch neighbouring lines.
	m.edit("bot", "SOUL.md", "You are 1.0.0.\n", "You are mine.\nAnd more.\n")
	m.rules("Zero.\nOne.\n\nTwo.\n")
	m.sync(plain)
	const rest = "You are mine.\nAnd more.\n"
	same(t, rest+section("Zero.\nOne.\n\nTwo.\n"), m.file("bot", "SOUL.md"))

	m.edit("bot", "SOUL.md", "Two.", "Mine.")
	m.rules("One.\n\nTheirs.\n")
	same(t, []string{"soul"}, m.sync(plain).Members[0].Overruled)
	same(t, rest+section("One.\n\nMine.\n"), m.file("bot", "SOUL.md"))

	same(t, 0, len(m.sync(team.Options{Take: []string{"SOUL.md"}}).Members[0].Overruled))
	same(t, rest+section("One.\n\nTheirs.\n"), m.file("bot", "SOUL.md"))
	m.apply(m.open("bot").PlanRollback(t.Context(), 0))
	same(t, rest+section("One.\n\nMine.\n"), m.file("bot", "SOUL.md"))
}

func TestSectionWhereTheReleaseHasNoSoul(t *testing.T) {
	bot := gittest.New(t)
	bot.Release("v1.0.0", gittest.Files{"distribution.yaml": "name: bot\nversion: 1.0.0\n", "config.yaml": "a: 1\n"})
	const layout = "defaults: {soul: rules.md}\nprofiles: {bot: {source: %q}, own: {source: %[1]q}}"
	m := newMachine(t, layout, bot.URL())
	m.rules("")
	m.sync(plain)
	m.put("own", gittest.Files{"SOUL.md": "Mine.\n"})
	m.rules("One.\n")
	m.sync(plain)
	same(t, string(soul.OrIdentity(nil))+section("One.\n"), m.file("bot", "SOUL.md"))
	same(t, "Mine.\n"+section("One.\n"), m.file("own", "SOUL.md"))
	changes, err := m.open("own").Status(t.Context())
	check(t, err)
	same(t, 0, len(changes))

	m.edit("own", "SOUL.md", "One.", "Edited.")
	m.apply(m.open("own").PlanRestore(t.Context(), "SOUL.md"))
	same(t, "Mine.\n"+section("One.\n"), m.file("own", "SOUL.md"))

	publish(bot, "1.1.0")
	m.sync(team.Options{Only: []string{"bot"}, UpgradeAll: true})
	same(t, "You are 1.1.0.\n"+section("One.\n"), m.file("bot", "SOUL.md"))
	m.apply(m.open("own").PlanUninstall(t.Context()))
	same(t, "Mine.\n", m.file("own", "SOUL.md"))
}

func TestTakeAndWithdraw(t *testing.T) {
	bot := newBot(t, "1.0.0")
	const layout = "shared: {lib: {source: %q}}\ndefaults: {%s}\nprofiles: {bot: {source: %[1]q}}"
	m := newMachine(t, layout, bot.URL(), "uses: lib, config: {model: {provider: a, default: b}, agent: {max_turns: 30}, display: {skin: dark}}")
	m.sync(plain)
	m.put("bot", gittest.Files{"config.yaml": `agent: {max_turns: 7, edition: mine}
model: {provider: custom, default: b, base_url: "http://mine.example"}
display: {skin: dark, bell: true}
skills: {external_dirs: [../../team/libraries/lib, /mine]}
`})
	same(t, []string{"model.provider", "agent.max_turns"}, m.idle(plain).Members[1].Overruled)
	m.fails(team.Options{Take: []string{"agent.max_turn"}}, `sets no "agent.max_turn"`, "agent.max_turns")

	same(t, []string{"agent.max_turns"}, m.sync(team.Options{Take: []string{"model.provider"}}).Members[1].Overruled)
	same(t, false, strings.Contains(m.file("bot", "config.yaml"), "base_url"))
	m.sync(team.Options{Take: []string{"agent"}})
	contains(t, m.file("bot", "config.yaml"), "{max_turns: 30, edition: mine}")
	m.idle(team.Options{Take: []string{"agent"}})
	history, err := m.open("bot").History()
	check(t, err)
	same(t, []string{"config.yaml"}, history[2].SavedEdits)

	m.describe(layout, bot.URL(), "")
	m.sync(plain)
	same(t, "agent: {max_turns: 10, edition: mine}\ndisplay: {bell: true}\nskills: {external_dirs: [/mine]}\n", m.file("bot", "config.yaml"))
}

func TestOnly(t *testing.T) {
	bot := newBot(t, "1.0.0")
	m := newMachine(t, "shared: {lib: {source: %q}, other: {source: %[1]q}}\nprofiles: {a: {source: %[1]q, uses: lib}, b: {source: %[1]q}}", bot.URL())
	m.sync(plain)
	lock := m.lock()

	fresh := m.another()
	same(t, 2, len(fresh.sync(team.Options{Only: []string{"A"}, Frozen: true}).Members)) // with its library
	same(t, 1, len(fresh.idle(team.Options{Only: []string{"a"}}).Members))
	same(t, lock, m.lock())

	publish(bot, "1.1.0")
	m.sync(team.Options{Only: []string{"b"}, UpgradeAll: true})
	m.has("a", "1.0.0")
	m.has("b", "1.1.0")
	m.idle(frozen)
	m.fails(team.Options{Only: []string{"c"}}, `no entry "c"`)
	m.fails(team.Options{Only: []string{"a"}, Upgrade: []string{"b"}}, "--only leaves it out")
}

func TestHandMadeProfileGetsItsFilesBack(t *testing.T) {
	const layout = "shared: {lib: {source: ./lib}}\ndefaults: {%s}\nprofiles: {mine: {}, absent: {}}"
	const layer = "uses: lib, soul: rules.md, config: {model: {provider: a, default: b}, agent: {max_turns: %d, quiet: true}}"
	for config, overruled := range map[string]int{
		"# Mine.\ntimezone: UTC\n":                              0,
		"agent:\n  max_turns: 30 # as the team has it\n":        0,
		"agent:\n  max_turns: 7\n  other: 1\n":                  1,
		"agent:\n  quiet: \"\"\nskills:\n  external_dirs: []\n": 0,
		"model:\n  provider: c\n  api_key: ${MINE}\n":           2,
		"skills:\r\n  external_dirs:\r\n    - /my/skills\r\n":   0,
	} {
		m := newMachine(t, layout, fmt.Sprintf(layer, 30))
		gittest.Files{"lib/a.md": "a", "rules.md": "One.\n"}.Write(t, m.dir)
		m.put("mine", gittest.Files{"config.yaml": config, "SOUL.md": "Mine."})
		same(t, []string{"absent"}, m.sync(plain).Missing)
		m.describe(layout, fmt.Sprintf(layer, 40))
		same(t, overruled, len(m.sync(plain).Members[1].Overruled))
		contains(t, m.file("mine", "config.yaml"), "quiet: true", "team/libraries/lib")
		same(t, "Mine."+section("One.\n"), m.file("mine", "SOUL.md"))
		same(t, 3, m.format("mine", "receipt.json"))
		same(t, true, m.open("mine").Receipt == nil)
		m.idle(team.Options{Frozen: true, Only: []string{"mine"}})

		m.describe(layout, "")
		m.sync(plain)
		same(t, config, m.file("mine", "config.yaml"))
		same(t, "Mine.", m.file("mine", "SOUL.md"))
		same(t, false, m.open("mine").HasLayerOnly())
		m.idle(plain)
		_, err := os.Stat(m.path("profiles/absent"))
		same(t, true, os.IsNotExist(err))
	}
}

func TestTheSentenceAboveALoneSectionGoesWithIt(t *testing.T) {
	bot := gittest.New(t)
	bot.Release("v1.0.0", gittest.Files{"distribution.yaml": "name: bot\nversion: 1.0.0\n", "config.yaml": "a: 1\n"})
	m := newMachine(t, "defaults: {soul: rules.md}\nprofiles: {bot: {source: %q}, mine: {}}", bot.URL())
	m.put("mine", gittest.Files{"config.yaml": "a: 1\n"})
	m.rules("One.\n")
	m.sync(plain)
	m.rules("")
	m.sync(plain)
	for _, name := range []string{"bot", "mine"} {
		_, err := os.Stat(m.path("profiles/" + name + "/SOUL.md"))
		same(t, true, os.IsNotExist(err))
		m.apply(m.open(name).PlanRollback(t.Context(), 0))
		same(t, string(soul.OrIdentity(nil))+section("One.\n"), m.file(name, "SOUL.md"))
	}
}

func TestAnEntryWithdrawsTheDefaultSection(t *testing.T) {
	m := newMachine(t, "defaults: {soul: rules.md}\nprofiles: {blank: {soul: ''}, empty: {soul: empty.md}, plain: {}}")
	gittest.Files{"rules.md": "One.\n", "empty.md": ""}.Write(t, m.dir)
	souls := map[string]string{"blank": "Mine.", "empty": "Mine.", "plain": "Mine." + section("One.\n")}
	for name := range souls {
		m.put(name, gittest.Files{"config.yaml": "a: 1\n", "SOUL.md": "Mine."})
	}
	m.sync(plain)
	for name, want := range souls {
		same(t, want, m.file(name, "SOUL.md"))
	}
}

func TestAnAbsentProfileWithoutASource(t *testing.T) {
	const layout = "profiles: {bot: {source: %q}, other: {%s}}"
	bot := newBot(t, "1.0.0")
	m := newMachine(t, layout, bot.URL(), "")
	same(t, []string{"other"}, m.sync(plain).Missing)
	m.refuses(frozen, "other: it has no source", "hermes profile create other")
	m.idle(team.Options{Frozen: true, Only: []string{"bot"}})

	// A source that is deleted by mistake does not take the pin with it.
	m.describe(layout, bot.URL(), fmt.Sprintf("source: %q", bot.URL()))
	m.sync(plain)
	m.describe(layout, bot.URL(), "")
	m.another().fails(plain, "other: it has no source", "is locked from")
}

func TestASavedKeyKeepsTheFormatOfLayers(t *testing.T) {
	m := newMachine(t, "defaults: {config: {a: 1}}\nprofiles: {mine: {}}")
	m.put("mine", gittest.Files{"config.yaml": "api_key: " + madeUpKey + "\n"})
	m.sync(plain)
	same(t, 3, m.format("mine", "history/1.json"))
	hidden := 0
	walk(t, m.path("profiles/mine/local"), func(path string, _ fs.FileInfo) {
		if strings.Contains(read(t, path), madeUpKey) {
			contains(t, path, ".env")
			hidden++
		}
	})
	same(t, 2, hidden) // the file before and after
}

func TestConflictBesideTheSection(t *testing.T) {
	bot := newBot(t, "1.0.0")
	m := newMachine(t, "defaults: {soul: rules.md}\nprofiles: {bot: {source: %q}}", bot.URL())
	m.rules("One.\n")
	m.sync(plain)
	m.edit("bot", "SOUL.md", "1.0.0", "mine")
	m.rules("Two.\n")
	publish(bot, "1.1.0")
	plan, err := team.Sync(t.Context(), m.home(), m.dir, team.Options{UpgradeAll: true})
	check(t, err)
	same(t, true, plan.Conflicts() != nil)
	same(t, 0, len(plan.Members[0].Overruled))
	m.apply(plan.Members[0].Resolve(t.Context(), func(install.Conflict) (install.Resolution, error) { return install.Mine(), nil }))
	same(t, "You are mine.\n"+section("Two.\n"), m.file("bot", "SOUL.md"))
}

func TestHandMadeProfileIsRolledBackAndLaterGetsASource(t *testing.T) {
	const layout = "defaults: {soul: rules.md, config: {a: 1}}\nprofiles: {mine: {%s}}"
	m := newMachine(t, layout, "")
	m.rules("One.\n")
	m.put("mine", gittest.Files{"config.yaml": "b: 2\n"})
	m.sync(plain)
	m.apply(m.open("mine").PlanRollback(t.Context(), 0))
	same(t, "b: 2\n", m.file("mine", "config.yaml"))
	same(t, []string{"mine"}, m.idle(plain).RolledBack)
	m.refuses(frozen, "sync --upgrade mine")
	m.sync(team.Options{Upgrade: []string{"mine"}})
	same(t, "b: 2\na: 1\n", m.file("mine", "config.yaml"))

	draft, err := team.Init(t.Context(), m.home(), "again.yaml")
	check(t, err)
	contains(t, draft.Text, "format: 2", "mine:", "a: 1", "soul: ./again-soul.md")

	m.describe(layout, fmt.Sprintf("source: %q", newBot(t, "1.0.0").URL()))
	m.sync(plain)
	same(t, "You are 1.0.0.\n"+section("One.\n"), m.file("mine", "SOUL.md"))
	contains(t, m.file("mine", "config.yaml"), "b: 2", "a: 1", "max_turns: 10")
	m.describe(layout, "")
	m.fails(plain, "was installed from a distribution")
}
