package team_test

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/update"
	"github.com/hermesdistro/hermes-distro/update/team"
)

func upgrade(names ...string) team.Options { return team.Options{Upgrade: names} }

func TestOneLockGivesTheSameFiles(t *testing.T) {
	t.Parallel()
	bot, skills := newBot(t, "1.0.0"), gittest.New(t)
	skills.Release("v3.0.0", gittest.Files{"cite/SKILL.md": "Cite.\n", "cite/run.sh": "#!/bin/sh\n", "forms/brief.md": "Brief\n"})
	first := newMachine(t, `
shared:
  house: {source: %[2]q, ref: ^3}
  forms: {source: "%[2]s//forms", into: work/forms}
profiles:
  latest: {source: %[1]q, uses: [house], config: {agent: {max_turns: 40}}}
  range: {source: %[1]q, ref: ^1}
  branch: {source: %[1]q, ref: main}
  tag: {source: "%[1]s#1.0.0"}
`, bot.URL(), skills.URL())
	first.sync(team.Options{})
	lock := first.lock()
	publish(bot, "1.1.0")
	skills.Release("v3.1.0", gittest.Files{"cite/SKILL.md": "Cite more.\n"})

	second := first.another()
	second.sync(frozen)
	same(t, first.shipped(), second.shipped())
	same(t, lock, second.lock())
	same(t, "Brief\n", read(t, second.path("team/work/forms/brief.md")))
	same(t, "Cite.\n", read(t, second.path("profiles/latest"), "../../team/libraries/house/cite/SKILL.md"))
	contains(t, read(t, second.path("profiles/latest/config.yaml")), "max_turns: 40", "../../team/libraries/house")
	for _, name := range []string{"latest", "range", "branch", "tag", "team/libraries/house"} {
		same(t, first.open(name).Receipt.Origin, second.open(name).Receipt.Origin)
	}

	// A plain update follows the file's ref and keeps its overrides; sync goes back.
	for name, version := range map[string]string{"latest": "1.1.0", "range": "1.1.0", "branch": "1.1.0", "tag": "1.0.0"} {
		second.apply(update.Plan(t.Context(), second.home(), name, update.Options{}))
		second.has(name, version)
	}
	contains(t, read(t, second.path("profiles/latest/config.yaml")), "max_turns: 40", "v1.1.0", "../../team/libraries/house")
	second.sync(frozen)
	second.has("latest", "1.0.0")
	second.has("branch", "1.0.0")

	// With nothing to do, no source and no store is needed.
	for _, gone := range []string{bot.Dir, skills.Dir, second.path("hermes-distro")} {
		check(t, os.RemoveAll(gone))
	}
	first.idle(team.Options{})
	second.idle(frozen)
}

func TestLockFile(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.1.0", "1.10.2", "2.0.0")
	m := newMachine(t, "profiles:\n  b: {source: ./bots/../bot/, ref: 1.10}\n  a: {source: ./bot, ref: latest}\n")
	bot.Git("clone", "-q", ".", filepath.Join(m.dir, "bot"))
	plan := m.sync(team.Options{})
	same(t, "2.0.0", plan.Members[1].Newer)
	want := fmt.Sprintf(`# Written by hermes-distro sync. Commit this file, and do not edit it.
format: 1
profiles:
  a:
    source: ./bot#latest
    follows: tags
    name: bot
    version: 2.0.0
    tag: v2.0.0
    commit: %s
  b:
    source: ./bot#1.10
    ref: 1.10
    follows: range
    name: bot
    version: 1.10.2
    tag: v1.10.2
    commit: %s
`, bot.Git("rev-parse", "v2.0.0^{}"), bot.Git("rev-parse", "v1.10.2^{}"))
	same(t, want, strings.NewReplacer(`"`, "", "'", "").Replace(m.lock()))

	// A checkout elsewhere, with other line ends, is the same team.
	moved := &machine{t, t.TempDir(), filepath.Join(t.TempDir(), "a #b")}
	gittest.Files{"hermes-team.lock": strings.ReplaceAll(m.lock(), "\n", "\r\n")}.Write(t, m.dir)
	check(t, os.CopyFS(moved.dir, os.DirFS(m.dir)))
	moved.sync(frozen)
	moved.has("b", "1.10.2")
	moved.idle(team.Options{})
}

func TestUpgrade(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.0.0")
	const layout = "profiles: {a: {source: %[1]q, ref: %[2]s}, b: {source: %[1]q}}"
	m := newMachine(t, layout, bot.URL(), "^1")
	m.sync(team.Options{})
	publish(bot, "1.1.0", "2.0.0")

	m.fails(upgrade("aa"), `no entry "aa"`, `did you mean "a"`)
	same(t, "Release v1.1.0", strings.TrimSpace(m.sync(upgrade("A")).Members[0].Notes))
	m.has("a", "1.1.0")
	m.has("b", "1.0.0")
	m.sync(team.Options{UpgradeAll: true})
	m.has("b", "2.0.0")
	m.idle(team.Options{UpgradeAll: true})

	m.describe(layout, bot.URL(), "~1.0")
	m.refuses(frozen, "disagree", "#^1, but the file asks for")
	m.sync(team.Options{})
	m.has("a", "1.0.0")

	// The lock is what a version may not fall below, even in an empty home.
	bot.Git("tag", "-d", "v2.0.0")
	m.another().refuses(upgrade("b"), "lower than")
}

func TestDroppedEntriesStay(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.0.0")
	m := newMachine(t, "{shared: {s: {source: %[1]q, into: x/y}}, profiles: {a: {source: %[1]q, uses: s}, b: {source: %[1]q}}}", bot.URL())
	m.refuses(frozen, "there is no lock")
	m.sync(team.Options{})

	m.describe("profiles: {a: {source: %[1]q}, c: {source: %[1]q}}", bot.URL())
	m.refuses(frozen, "c is not in the lock", "b is in the lock, but not in the file", "s is in the lock")
	same(t, []string{"team/x/y", "b"}, m.sync(team.Options{}).Unlisted)
	m.has("b", "1.0.0")
	same(t, false, strings.Contains(m.lock(), "  b:"))
	same(t, false, strings.Contains(read(t, m.path("profiles/a/config.yaml")), "team/"))

	m.describe("shared: {s: {source: %q, into: x}}", bot.URL())
	m.fails(team.Options{}, "overlaps team/x/y")
}

func TestOneFaultAmongTwelveChangesNothing(t *testing.T) {
	t.Parallel()
	bot, other := newBot(t, "1.0.0"), newBot(t, "1.0.0")
	var eleven strings.Builder
	for i := range 11 {
		fmt.Fprintf(&eleven, "  p%02d: {source: %s}\n", i+1, bot.URL())
	}
	m := newMachine(t, "profiles:\n%s  p12: {source: %s}", &eleven, other.URL())
	m.sync(team.Options{})
	publish(bot, "1.1.0")
	all := team.Options{UpgradeAll: true}

	check(t, os.Rename(other.Dir, other.Dir+"-away"))
	m.fails(all, "p12: ", other.URL())
	m.another().fails(frozen, "p12: ", other.URL())
	check(t, os.Rename(other.Dir+"-away", other.Dir))

	gittest.Files{"p07/SOUL.md": "Mine.\n", "p09/SOUL.md": "Mine.\n"}.Write(t, m.path("profiles"))
	same(t, true, errors.Is(m.failure(all, "p07", "SOUL.md", "p09"), install.ErrConflict))
}

func TestMovedTag(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.0.0")
	m := newMachine(t, "profiles: {a: {source: %q}}", bot.URL())
	m.sync(team.Options{})
	fleet := m.another()
	fleet.sync(frozen)

	bot.Git("tag", "-d", "v1.0.0")
	untagged := m.another()
	contains(t, fmt.Sprint(untagged.sync(frozen).Members[0].Warnings), "tag v1.0.0 is gone")
	untagged.idle(frozen)

	bot.Release("v1.0.0", gittest.Files{"SOUL.md": "You are moved.\n"})
	m.another().refuses(team.Options{AcceptMovedTag: true}, "has moved", "--upgrade")
	m.another().refuses(upgrade("a"), "has moved")
	m.sync(team.Options{Upgrade: []string{"a"}, AcceptMovedTag: true})
	m.has("a", "moved")

	fleet.refuses(frozen, "has moved", "--accept-moved-tag")
	fleet.sync(team.Options{Frozen: true, AcceptMovedTag: true})
	fleet.has("a", "moved")
}

func TestLockedReleaseMustFitHermes(t *testing.T) {
	t.Parallel()
	bot := gittest.New(t)
	bot.Release("v1.0.0", gittest.Files{"distribution.yaml": "{name: bot, version: 1.0.0, hermes_requires: '>=0.18.0'}"})
	m := newMachine(t, "profiles: {a: {source: %q}}", bot.URL())
	m.sync(team.Options{})

	old, err := distro.Open(distro.Config{Environ: gittest.Environ(t.TempDir()), HermesVersion: "0.17.0"})
	check(t, err)
	defer old.Close()
	_, err = team.Sync(t.Context(), old, m.dir, frozen)
	contains(t, fmt.Sprint(err), "needs Hermes >=0.18.0")
}

func TestRollbackHolds(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.0.0")
	m := newMachine(t, "{shared: {s: {source: %[1]q}}, profiles: {a: {source: %[1]q}}}", bot.URL())
	m.sync(team.Options{})
	publish(bot, "1.1.0")
	m.sync(team.Options{UpgradeAll: true})
	both := []string{"team/libraries/s", "a"}
	for _, name := range both {
		m.apply(m.open(name).PlanRollback(t.Context(), 0))
	}

	same(t, both, m.idle(team.Options{}).RolledBack)
	same(t, both, m.idle(team.Options{UpgradeAll: true}).RolledBack)
	m.refuses(frozen, "rolled back", "--upgrade s")
	m.sync(upgrade("a", "s"))
	m.has("a", "1.1.0")
	m.idle(frozen)
}

func TestRollbackHoldsAgainstOverrides(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.0.0")
	const layout = "profiles: {a: {source: %q, config: {agent: {max_turns: %d}}}}"
	m := newMachine(t, layout, bot.URL(), 40)
	m.sync(team.Options{})
	lock := m.lock()
	publish(bot, "1.1.0")
	m.describe(layout, bot.URL(), 50)
	m.sync(team.Options{UpgradeAll: true})
	m.apply(m.open("a").PlanRollback(t.Context(), 0))
	gittest.Files{"hermes-team.lock": lock}.Write(t, m.dir)

	same(t, []string{"a"}, m.idle(team.Options{}).RolledBack)
	m.refuses(frozen, "rolled back to another config", "--upgrade a")
	draft, err := team.Init(t.Context(), m.home(), t.TempDir())
	check(t, err)
	contains(t, fmt.Sprint(draft.Warnings), "a was rolled back")
	m.describe(layout, bot.URL(), 40)
	same(t, 0, len(m.sync(frozen).RolledBack))
}

func TestEachFailureKeepsItsAdvice(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "profiles: {a: {source: %q, ref: ^9}, b: {source: %q, ref: ^8}, c: {source: nowhere/bot}}",
		newBot(t, "1.0.0").URL(), newBot(t, "2.0.0").URL())
	text := explain(m.failure(team.Options{}, "--ref is the entry's ref", "registry add"))
	if !regexp.MustCompile(`^a: .*tags: v1\.0\.0 .*also b: .*tags: v2\.0\.0 .*also c: `).MatchString(text) {
		t.Errorf("the details are not with their failures: %s", text)
	}
	same(t, 1, strings.Count(text, "give --ref"))
}

func TestOverridesAreMerged(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.0.0")
	const layout = "profiles: {a: {source: %q, config: %s}}"
	m := newMachine(t, layout, bot.URL(), "{agent: {max_turns: 40}, ratio: 1.0, big: 12345678901234567890, off: no}")
	m.sync(team.Options{})
	m.idle(team.Options{})
	config := m.path("profiles/a/config.yaml")
	check(t, os.WriteFile(config, []byte(read(t, config)+"model: mine # chosen here\n"), 0o644))

	m.describe(layout, bot.URL(), "{approvals: {mode: 'off'}}")
	plan := m.sync(frozen)
	same(t, true, errors.Is(plan.RefuseCapabilities(), distro.ErrRefused))
	contains(t, read(t, config), "max_turns: 10", "model: mine # chosen here", "approvals")
	same(t, false, strings.Contains(read(t, config), "ratio"))
}

func TestDirectory(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "profiles: {a: {source: ./bot}}")
	botFiles("1.0.0").Write(t, filepath.Join(m.dir, "bot"))
	m.sync(team.Options{})
	m.another().sync(frozen)
	m.idle(frozen)

	botFiles("0.9.0").Write(t, filepath.Join(m.dir, "bot"))
	m.refuses(frozen, "the files of ./bot are not those that were locked")
	same(t, true, m.sync(team.Options{}).LockChanges)
	m.has("a", "0.9.0")

	m.describe("profiles: {a: {source: bot}}")
	m.fails(team.Options{}, "write ./bot")
	m.describe("shared: {s: {source: .}}")
	m.fails(team.Options{}, "holds the lock")
}

func TestExistingProfiles(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.0.0", "1.1.0")
	m := newMachine(t, "profiles: {a: {source: %q}}", bot.URL())
	m.sync(team.Options{})

	byHermes := m.another()
	files := botFiles("1.0.0")
	files["distribution.yaml"] += "source: " + bot.URL() + "\n"
	files["config.yaml"] += "model: mine\n"
	files.Write(t, byHermes.path("profiles/a"))
	same(t, true, byHermes.sync(frozen).Members[0].Adopts)
	byHermes.has("a", "1.1.0")
	contains(t, read(t, byHermes.path("profiles/a/config.yaml")), "model: mine")
	byHermes.idle(frozen)

	byHand := m.another()
	gittest.Files{"SOUL.md": "Mine.\n"}.Write(t, byHand.path("profiles/a"))
	byHand.fails(frozen, "conflict", "SOUL.md")

	m.describe("profiles: {a: {source: %q}}", newBot(t, "0.1.0").URL())
	contains(t, fmt.Sprint(m.sync(team.Options{}).Members[0].Warnings), "until now it came from "+bot.URL())
	m.has("a", "0.1.0")
}

func TestNoSecretIsStored(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.0.0")
	server, err := gittest.ServeHTTP(filepath.Dir(bot.Dir))
	check(t, err)
	defer server.Close()
	m := newMachine(t, "profiles: {a: {source: %q}}", server.URLWith(url.UserPassword(server.Token, "x"))+"/"+filepath.Base(bot.Dir))
	m.sync(team.Options{})
	fresh := m.another()
	fresh.sync(frozen)
	for path, content := range fresh.state("") {
		if strings.Contains(content, server.Token) && filepath.Base(path) != "hermes-team.yaml" {
			t.Errorf("%s holds the login", path)
		}
	}

	m.describe("profiles:\n  a:\n    source: %q\n    config: {model: {api_key: %s}}", bot.URL(), server.Token)
	same(t, false, strings.Contains(explain(m.failure(team.Options{}, "hermes-team.yaml:4", "holds a secret")), server.Token))
	m.describe("profiles: {a: {source: %q, config: {model: {api_key: '${KEY}'}}}}", bot.URL())
	m.sync(team.Options{})
}

func TestAWarningKeepsTheAuthorsText(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "profiles: {a: {source: ./bot}}")
	gittest.Files{"bot/distribution.yaml": "name: bot\nsee--refs: 1\n"}.Write(t, m.dir)
	contains(t, fmt.Sprint(m.sync(team.Options{}).Members[0].Warnings), "see--refs")
}

// Hermes's stamp holds neither a range nor a sub-folder, so they come from the receipt.
func TestInitAfterHermesReinstalled(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.0.0")
	m := newMachine(t, "profiles: {a: {source: %q, ref: ^1}}", bot.URL())
	m.sync(team.Options{})
	gittest.Files{
		"distribution.yaml": "name: a\nversion: 1.0.0\nsource: " + bot.Dir + "\ninstalled_at: '2020-01-01T00:00:00+00:00'\n",
	}.Write(t, m.path("profiles/a"))

	draft, err := team.Init(t.Context(), m.home(), t.TempDir())
	check(t, err)
	contains(t, draft.Text, bot.URL(), "^1")
	contains(t, fmt.Sprint(draft.Warnings), "a was installed by Hermes")
}

func TestInit(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.0.0")
	m := newMachine(t, `
shared: {s: {source: %[1]q}, other: {source: %[1]q, into: a/s}}
profiles:
  a: {source: %[1]q, ref: 1.0, uses: [s, other], config: {agent: {max_turns: 40}}}
  b: {source: ./bot}
  c: {source: %[2]q, ref: latest}
`, bot.URL(), bot.Dir)
	botFiles("1.0.0").Write(t, filepath.Join(m.dir, "bot"))
	_, err := team.Init(t.Context(), m.home(), t.TempDir())
	contains(t, fmt.Sprint(err), "no team to describe")
	m.sync(team.Options{})
	_, err = team.Init(t.Context(), m.home(), m.dir)
	contains(t, fmt.Sprint(err), "hermes-team.yaml already exists")
	publish(bot, "1.0.1")

	m.dir = t.TempDir()
	draft, err := team.Init(t.Context(), m.home(), m.dir)
	check(t, err)
	check(t, draft.Write())
	contains(t, draft.Text, "source: ../", "into: a/s", "s-2")
	contains(t, fmt.Sprint(draft.Write()), "already exists")
	m.idle(frozen)
	rebuilt := m.another()
	rebuilt.sync(frozen)
	same(t, m.shipped(), rebuilt.shipped())
}

func TestEditingAPlanDoesNotDropItsLock(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "profiles: {bot: {source: %q}}", newBot(t, "1.0.0").URL())
	plan, err := team.Sync(t.Context(), m.home(), m.dir, team.Options{})
	check(t, err)
	plan.Lock, plan.LockChanges = m.path("elsewhere"), false
	_, err = plan.Apply(t.Context())
	check(t, err)
	contains(t, m.lock(), "v1.0.0")
}

func TestAFirstSyncMayBeOvertakenByTheSameOne(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.0.0", "1.1.0")
	const layout = "{shared: {lib: {source: %[1]q}}, profiles: {a: {source: %[1]q, ref: %s, uses: lib}}}"
	m := newMachine(t, layout, bot.URL(), "1.0.0")
	plan := func() *team.Plan {
		p, err := team.Sync(t.Context(), m.home(), m.dir, team.Options{})
		check(t, err)
		return p
	}
	first, second := plan(), plan()
	m.describe(layout, bot.URL(), "1.1.0")
	different := plan()
	for _, p := range []*team.Plan{first, second} {
		_, err := p.Apply(t.Context())
		check(t, err)
	}
	_, err := different.Apply(t.Context())
	same(t, true, errors.Is(err, install.ErrExists))
	m.has("a", "1.0.0")
}
