package team_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/update/team"
)

func TestAnEditedLockIsRefusedAndMended(t *testing.T) {
	t.Parallel()
	bot, index := newBot(t, "1.0.0"), gittest.New(t)
	untagged := bot.Commit(gittest.Files{"SOUL.md": "You are untagged.\n"})
	two := botFiles("2.0.0")
	two["other/distribution.yaml"] = "name: bot\nversion: 2.0.0\n"
	bot.Release("v2.0.0", two)
	list(index, bot, "1.0.0", "2.0.0")
	one, major := bot.Git("rev-parse", "v1.0.0^{}"), bot.Git("rev-parse", "v2.0.0^{}")
	toMajor := []string{one, major, "1.0.0", "2.0.0"}

	for name, c := range map[string]struct {
		source string
		edits  []string
	}{
		"out of the range":     {"#^1", toMajor},
		"and its ref":          {"#^1", append([]string{"ref: ^1", "ref: ^2"}, toMajor...)},
		"and what it follows":  {"#^1", append([]string{"follows: range", "follows: pinned"}, toMajor...)},
		"another pin":          {"#1.0.0", []string{one, major, "version: 1.0.0", "version: 2.0.0", "tag: v1.0.0", "tag: v2.0.0"}},
		"no tag":               {"#^1", []string{one, untagged, "    tag: v1.0.0\n", ""}},
		"a tag respelt":        {"#^1", []string{one, untagged, "tag: v1.0.0", "tag: 1.0.0"}},
		"an invented tag":      {"#^1", []string{"1.0.0", "1.5.0"}},
		"a version":            {"#^1", []string{"version: 1.0.0", "version: 1.5.0"}},
		"a pin's version":      {"#v1.0.0", []string{"version: 1.0.0", "version: 1.5.0"}},
		"a branch's version":   {"#main", []string{"version: 2.0.0", "version: 3.0.0"}},
		"a branch":             {"#main", []string{"branch: main", "branch: next"}},
		"a tag as a branch":    {"#v1.0.0", []string{one, untagged, "follows: pinned", "follows: branch", "tag: v1.0.0", "branch: v1.0.0"}},
		"a directory":          {"#^1", []string{"follows: range", "follows: directory"}},
		"a name":               {"", []string{"name: bot", "name: other"}},
		"another folder":       {"", []string{"name: bot", "name: bot\n    path: other"}},
		"no such folder":       {"#^1", []string{"name: bot", "name: bot\n    path: nowhere"}},
		"a registry for a URL": {"#^1", []string{"name: bot", "name: bot\n    registry: acme"}},
		"another registry":     {"acme/bot", []string{"registry: acme", "registry: rival"}},
		"a listed folder":      {"acme/bot", []string{"name: bot", "name: bot\n    path: other"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if !strings.HasPrefix(c.source, "acme") {
				c.source = bot.URL() + c.source
			}
			m := newMachine(t, "{registries: {acme: %q}, profiles: {a: {source: %q}}}", index.URL(), c.source)
			m.sync(team.Options{})
			good := m.lock()
			gittest.Files{"hermes-team.lock": strings.NewReplacer(c.edits...).Replace(good)}.Write(t, m.dir)
			m.refuses(team.Options{}, "contradicts itself", "lock --upgrade a")
			m.another().refuses(timer, "contradicts itself")
			m.sync(upgrade("a"))
			same(t, good, m.lock())
		})
	}
}

func TestAnHonestLockIsNoContradiction(t *testing.T) {
	t.Parallel()
	const layout = "profiles: {a: {source: %q, ref: %s}}"
	for name, history := range map[string]func(m *machine, bot *gittest.Repo){
		"a deleted tag that its manifest disagreed with": func(m *machine, bot *gittest.Repo) {
			bot.Git("tag", "v2.0.0")
			m.describe(layout, bot.URL(), "^2")
			m.sync(team.Options{})
			bot.Git("tag", "-d", "v2.0.0")
			contains(m.t, strings.Join(m.another().sync(frozen).Members[0].Warnings, "\n"), "its manifest says 1.0.0")
		},
		"from such a tag to its branch": func(m *machine, bot *gittest.Repo) {
			bot.Git("tag", "v2.0.0")
			for _, ref := range []string{"^2", "main"} {
				m.describe(layout, bot.URL(), ref)
				m.sync(team.Options{})
			}
		},
		"a branch that became a tag": func(m *machine, bot *gittest.Repo) {
			bot.Git("branch", "v1.0.0")
			m.describe(layout, bot.URL(), "v1.0.0")
			m.sync(team.Options{})
			bot.Git("branch", "-D", "v1.0.0")
			bot.Release("v1.0.0", gittest.Files{"SOUL.md": "You are final.\n"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, bot := newMachine(t, ""), gittest.New(t)
			bot.Commit(botFiles("1.0.0"))
			history(m, bot)
			fresh := m.another()
			fresh.sync(timer)
			fresh.has("a", "1.0.0")
		})
	}
}

// These locks were honest, but nothing tells them from edited ones any more.
func TestALockThatRetaggingContradictsIsMended(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		refs    []string // synced in turn
		retag   func(bot *gittest.Repo)
		version string
	}{
		"the commit has another version": {[]string{"^2"}, func(bot *gittest.Repo) { bot.Git("tag", "v2.0.1") }, "2.0.1"},
		"the version has another commit": {[]string{"^2"}, func(bot *gittest.Repo) { bot.Release("2.0.0", botFiles("2.0.0")) }, "2.0.0"},
		"a branch kept a tag's version":  {[]string{"^2", "main"}, func(*gittest.Repo) {}, "1.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, bot := newMachine(t, ""), gittest.New(t)
			bot.Release("v2.0.0", botFiles("1.0.0"))
			for _, ref := range c.refs {
				m.describe("profiles: {a: {source: %q, ref: %s}}", bot.URL(), ref)
				m.sync(team.Options{})
			}
			bot.Git("tag", "-d", "v2.0.0")
			c.retag(bot)
			m.idle(frozen)

			runner := m.another()
			runner.refuses(frozen, "contradicts itself", "lock --upgrade a")
			_, err := team.Lock(t.Context(), runner.home(), runner.dir, team.Options{})
			contains(t, explain(err), "contradicts itself")
			plan, err := team.Lock(t.Context(), runner.home(), runner.dir, upgrade("a"))
			check(t, err)
			check(t, plan.Apply(t.Context()))
			runner.sync(frozen)
			same(t, c.version, runner.open("a").Receipt.Version)
		})
	}
}

func TestTheLockOfARolledBackDirectoryHoldsOnItsMachine(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "profiles: {a: {source: ./bot}}")
	for _, version := range []string{"1.0.0", "1.1.0"} {
		botFiles(version).Write(t, filepath.Join(m.dir, "bot"))
		m.sync(team.Options{})
	}
	m.apply(m.open("a").PlanRollback(t.Context(), 0))
	m.dir = t.TempDir()
	draft, err := team.Init(t.Context(), m.home(), m.dir)
	check(t, err)
	check(t, draft.Write())
	m.idle(frozen)
}
