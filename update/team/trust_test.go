package team_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/update/team"
)

var (
	timer     = team.Options{Frozen: true, TrustLock: true}
	accepting = team.Options{UpgradeAll: true, AcceptMovedTag: true, Trust: distro.Trust{AcceptSigner: true}}
)

func TestTrustLockAcceptsWhatTheLockRecords(t *testing.T) {
	t.Parallel()
	bot, first, second := newBot(t, "1.0.0"), newSigner(t), newSigner(t)
	first(bot, "v1.0.0")
	runner := newMachine(t, "profiles: {a: {source: %q}}", bot.URL())
	runner.sync(team.Options{})
	home := runner.another()
	home.sync(timer)
	same(t, true, errors.Is(home.failure(team.Options{TrustLock: true}, "needs --frozen"), problem.ErrUsage))

	follows := func(refusal string) {
		t.Helper()
		runner.sync(accepting)
		home.refuses(frozen, refusal)
		home.sync(timer)
		same(t, runner.open("a").Receipt.Origin, home.open("a").Receipt.Origin)
		home.idle(timer)
	}
	publish(bot, "1.1.0")
	second(bot, "v1.1.0")
	follows("has to be signed by")

	bot.Commit(gittest.Files{"SOUL.md": "You are moved.\n"})
	second(bot, "v1.1.0")
	home.another().refuses(timer, "has moved") // the lock does not record it yet
	follows("has moved")

	renamed := botFiles("1.1.1")
	renamed["distribution.yaml"] = "name: other\nversion: 1.1.1\n"
	bot.Commit(renamed)
	second(bot, "v1.1.1")
	runner.sync(accepting)
	home.sync(timer)
	same(t, "other", home.open("a").Receipt.Name)

	first(bot, "v1.1.1")
	home.another().refuses(timer, "was locked as signed by")
	publish(bot, "1.2.0")
	follows("is not signed")
}

func TestTrustLockAndARegistrysSigners(t *testing.T) {
	t.Parallel()
	bot, index := newBot(t), gittest.New(t)
	keys, public := map[string]string{}, map[string]string{}
	for _, name := range []string{"old", "new"} {
		keys[name], public[name] = gittest.NewKey(t)
	}
	var versions []string
	allow := func(names ...string) {
		list(index, bot, versions...)
		var entry strings.Builder
		entry.WriteString(read(t, index.Dir, "profiles/bot.yaml") + "signers:\n")
		for _, name := range names {
			fmt.Fprintf(&entry, "- %s\n", public[name])
		}
		index.Commit(gittest.Files{"profiles/bot.yaml": entry.String()})
	}
	release := func(version, key string) {
		bot.Commit(botFiles(version))
		bot.Git("-c", "gpg.format=ssh", "-c", "user.signingkey="+keys[key], "tag", "-s", "-m", "Signed", "v"+version)
		versions = append(versions, version)
	}
	release("1.0.0", "old")
	allow("old")
	runner := newMachine(t, "{registries: {acme: %q}, profiles: {a: {source: acme/bot}}}", index.URL())
	runner.sync(team.Options{})
	home, late := runner.another(), runner.another()
	home.sync(timer)
	late.sync(timer)
	release("1.1.0", "old")
	allow("old")
	runner.sync(upgrade("a"))

	// A key that was added since neither stops the timer nor becomes trusted.
	allow("old", "new")
	home.sync(timer)
	same(t, runner.open("a").Receipt.Origin, home.open("a").Receipt.Origin)
	home.idle(timer)

	allow("new")
	late.refuses(timer, "has changed who may sign", "does not list the key that signed it")
	home.another().refuses(timer, "has to be signed by", "does not list the key that signed it")

	// With no release by the new key, the reviewer is told what accepting would lock.
	plan, err := team.Lock(t.Context(), runner.home(), runner.dir, accepting)
	check(t, err)
	contains(t, fmt.Sprint(plan.Entries[0].Warnings), "v1.1.0 of", "which the registry does not list")

	release("1.2.0", "new")
	allow("new")
	runner.sync(accepting)
	for _, m := range []*machine{home, late} {
		m.sync(timer)
		same(t, runner.open("a").Receipt.Origin, m.open("a").Receipt.Origin)
	}
}

func TestASignedLibraryKeepsItsName(t *testing.T) {
	t.Parallel()
	lib, sign := newBot(t, "1.0.0"), newSigner(t)
	sign(lib, "v1.0.0")
	runner := newMachine(t, "shared: {lib: {source: %q}}", lib.URL())
	runner.sync(team.Options{})
	home, far := runner.another(), runner.another()
	home.sync(frozen)
	far.sync(runner.bundle())

	lib.Commit(gittest.Files{"distribution.yaml": "name: other\nversion: 1.1.0\n"})
	sign(lib, "v1.1.0")
	const refusal = "as a release of other, not of bot"
	runner.refuses(upgrade("lib"), refusal)
	runner.another().refuses(upgrade("lib"), refusal) // whose store lacks the locked commit
	runner.sync(accepting)
	home.refuses(frozen, refusal)
	home.sync(timer)
	carried := runner.bundle()
	far.refuses(carried, refusal)
	carried.TrustLock = true
	far.sync(carried)
	same(t, "1.1.0", far.open("team/libraries/lib").Receipt.Version)
}

func TestAnUnsignedLibraryWithoutAVersionIsNamedByItsCommit(t *testing.T) {
	t.Parallel()
	lib := gittest.New(t)
	lib.Commit(gittest.Files{"notes.md": "Notes.\n"})
	commit := lib.Git("rev-parse", "HEAD")
	m := newMachine(t, "shared: {lib: {source: %q, ref: %q}}", lib.URL(), commit)
	m.refuses(team.Options{Trust: distro.Trust{RequireSigned: true}}, "commit "+commit[:12]+" of ")
}
