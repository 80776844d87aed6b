package team_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/update/team"
)

// relock writes the lock, and returns its plan.
func (m *machine) relock(opts team.Options) *team.LockPlan {
	m.t.Helper()
	plan, err := team.Lock(m.t.Context(), m.home(), m.dir, opts)
	check(m.t, err)
	check(m.t, plan.Apply(m.t.Context()))
	return plan
}

func TestLockLeavesARevokedRelease(t *testing.T) {
	t.Parallel()
	bot, index := newBot(t), gittest.New(t)
	for _, version := range []string{"1.0.0", "1.1.0"} {
		files := botFiles(version)
		files["scripts/job.sh"] = "echo " + version
		bot.Release("v"+version, files)
	}
	list(index, bot, "1.0.0", "1.1.0")
	home := newMachine(t, "{registries: {acme: %q}, profiles: {a: {source: acme/bot, ref: ^1}}}", index.URL())
	home.another().relock(team.Options{})
	home.sync(timer)
	withdraw(t, index, "1.1.0", "yanked: true, revoked: it leaks")

	_, err := team.Lock(t.Context(), home.home(), home.dir, team.Options{}) // although this home holds it
	same(t, true, errors.Is(err, distro.ErrRefused))
	bySync, err := team.Sync(t.Context(), home.home(), home.dir, upgrade("a"))
	check(t, err)
	same(t, "1.0.0", bySync.Members[0].To.Version)
	check(t, bySync.RefuseCapabilities())

	change := home.another().relock(upgrade("a")).Entries[0]
	same(t, true, change.Down)
	same(t, "it leaks", change.Leaves.Revoked)
	contains(t, fmt.Sprint(change.Warnings), "it leaks")
	same(t, "scripts/job.sh", change.Capabilities[0].Name)
	check(t, home.sync(timer).RefuseCapabilities())
	home.has("a", "1.0.0")
}

func TestLockReviewsAnotherSourceAndMends(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "profiles: {a: {source: %q}}", newBot(t, "1.0.0").URL())
	m.relock(team.Options{})
	m.describe("profiles: {a: {source: %q, ref: ^1}}", newBot(t, "1.1.0").URL())
	change := m.another().relock(team.Options{}).Entries[0]
	same(t, []string{}, change.Warnings)
	same(t, "changed", change.Instructions[0].Change)

	good := m.lock()
	gittest.Files{"hermes-team.lock": strings.ReplaceAll(good, "1.1.0", "2.0.0")}.Write(t, m.dir)
	contains(t, fmt.Sprint(m.relock(upgrade("a")).Entries[0].Warnings), "contradicts itself")
	same(t, good, m.lock())
}

// withdraw adds fields to a release that [list] has recorded.
func withdraw(t *testing.T, index *gittest.Repo, version, fields string) {
	edit := strings.NewReplacer("format: 1", "format: 2", "tag: v"+version, "tag: v"+version+", "+fields)
	index.Commit(gittest.Files{"profiles/bot.yaml": edit.Replace(read(t, index.Dir, "profiles/bot.yaml"))})
}

func TestARegistryRecallsOnlyItsOwnProfiles(t *testing.T) {
	t.Parallel()
	bot, index, rival := newBot(t, "1.0.0", "1.1.0"), gittest.New(t), gittest.New(t)
	list(index, bot, "1.0.0", "1.1.0")
	list(rival, bot, "1.0.0", "1.1.0")
	withdraw(t, rival, "1.1.0", "revoked: out of spite")
	m := newMachine(t, "{registries: {acme: %q, rival: %q}, profiles: {a: {source: acme/bot}, b: {source: rival/bot}}}", index.URL(), rival.URL())
	m.sync(team.Options{Only: []string{"a"}})
	m.sync(team.Options{})
	m.sync(team.Options{UpgradeAll: true})
	m.has("a", "1.1.0")
	m.has("b", "1.0.0")

	withdraw(t, index, "1.1.0", "revoked: it leaks")
	_, err := team.Sync(t.Context(), m.home(), m.dir, upgrade("a")) // only to read the registry
	check(t, err)
	list(index, bot, "1.0.0", "1.1.0")
	m.refuses(timer, "it leaks")
}

func TestABreachThatIsLockedAlreadyHoldsUpNoChange(t *testing.T) {
	t.Parallel()
	bot := newBot(t)
	bot.Commit(gittest.Files{"scripts/old.sh": "echo old"})
	publish(bot, "1.0.0")
	m := newMachine(t, "{policy: ./policy.yaml, profiles: {a: {source: %[1]q}, b: {source: %[1]q}}}", bot.URL())
	gittest.Files{"policy.yaml": "format: 1"}.Write(t, m.dir)
	m.relock(team.Options{})
	gittest.Files{"policy.yaml": "deny: [scripts]"}.Write(t, m.dir)

	publish(bot, "1.1.0")
	plan := m.relock(upgrade("a"))
	contains(t, m.lock(), "version: 1.1.0")
	contains(t, fmt.Sprint(plan.Entries[0].Warnings), "on a new machine", "old.sh")
	contains(t, fmt.Sprint(plan.Warnings), "b: the policy refuses")
	contains(t, explain(m.relock(team.Options{}).Check()), "old.sh")

	bot.Commit(gittest.Files{"scripts/new.sh": "echo new"})
	publish(bot, "1.2.0")
	plan, err := team.Lock(t.Context(), m.home(), m.dir, upgrade("a"))
	check(t, err)
	contains(t, explain(plan.Apply(t.Context())), "new.sh")
}

func TestATimerUpgradesNoProfileToAYankedRelease(t *testing.T) {
	t.Parallel()
	bot, index := newBot(t, "1.0.0", "1.1.0"), gittest.New(t)
	list(index, bot, "1.0.0")
	m := newMachine(t, "{registries: {acme: %q}, profiles: {a: {source: acme/bot}}}", index.URL())
	m.sync(team.Options{})
	byHand, recalled := m.another(), m.another()
	byHand.sync(timer)
	recalled.sync(timer)
	list(index, bot, "1.0.0", "1.1.0")
	m.another().relock(upgrade("a"))
	withdraw(t, index, "1.1.0", "yanked: true")
	gittest.Files{"policy.yaml": "deny: [hooks]"}.Write(t, m.dir)
	m.describe("{policy: ./policy.yaml, registries: {acme: %q}, profiles: {a: {source: acme/bot}}}", index.URL())

	same(t, []string{"a"}, m.sync(timer).Held)
	same(t, "deny: [hooks]", m.open("a").Overrides().Policy.Text)
	m.has("a", "1.0.0")
	byHand.sync(frozen)
	byHand.has("a", "1.1.0")
	fresh := m.another()
	fresh.sync(timer)
	fresh.has("a", "1.1.0")
	withdraw(t, index, "1.0.0", "revoked: it leaks")
	recalled.sync(timer)
	recalled.has("a", "1.1.0")
}
