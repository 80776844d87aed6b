package team_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/update"
	"github.com/hermesdistro/hermes-distro/update/team"
)

// list has a registry record the given versions of bot, as they are tagged now.
func list(index, bot *gittest.Repo, versions ...string) {
	var entry strings.Builder
	fmt.Fprintf(&entry, "format: 1\nname: bot\nsource: %s\nreleases:\n", bot.URL())
	for _, v := range versions {
		fmt.Fprintf(&entry, "- {version: %[1]s, tag: v%[1]s, commit: %q}\n", v, bot.Git("rev-parse", "v"+v+"^{}"))
	}
	index.Commit(gittest.Files{"registry.yaml": "format: 1\nname: acme\n", "profiles/bot.yaml": entry.String()})
}

func TestRegistry(t *testing.T) {
	t.Parallel()
	bot, index := newBot(t, "1.0.0", "1.1.0"), gittest.New(t)
	list(index, bot, "1.0.0")
	m := newMachine(t, "")
	beside, err := filepath.Rel(m.dir, index.Dir)
	check(t, err)
	const layout = "registries: {acme: %q%s}\nprofiles: {a: {source: acme/bot, ref: ^1}, b: {source: bot}}"
	m.describe(layout, beside, "")
	botFiles("0.0.1").Write(t, filepath.Join(m.user, "acme", "bot")) // in the working directory
	m.sync(team.Options{})
	m.has("a", "1.0.0")
	contains(t, m.lock(), "source: acme/bot#^1", "registry: acme")
	same(t, false, strings.Contains(m.lock(), filepath.Base(filepath.Dir(index.Dir))))
	_, err = registry.Attach(m.home(), nil).Find(t.Context(), "acme", "", "bot")
	contains(t, fmt.Sprint(err), "acme") // the user's own list has not gained it

	// A bare name keeps its registry when a second one has it too.
	list(index, bot, "1.0.0", "1.1.0")
	rival := gittest.New(t)
	list(rival, newBot(t, "9.0.0"), "9.0.0")
	m.describe(layout, beside, ", rival: '"+rival.URL()+"'")
	fresh := m.another()
	fresh.sync(frozen)
	same(t, m.shipped(), fresh.shipped())
	home := fresh.home()
	registry.Attach(home, nil)
	fresh.apply(update.Plan(t.Context(), home, "a", update.Options{}))
	fresh.has("a", "1.1.0")
	m.sync(team.Options{UpgradeAll: true})
	m.has("b", "1.1.0")

	described := &machine{t, m.user, t.TempDir()}
	draft, err := team.Init(t.Context(), m.home(), described.dir)
	check(t, err)
	check(t, draft.Write())
	described.another().sync(frozen)

	// The source disagrees with the registry, and then both with the lock.
	bot.Git("tag", "-d", "v1.1.0")
	m.another().refuses(frozen, "registry acme records tag v1.1.0")
	bot.Release("v1.1.0", gittest.Files{"SOUL.md": "You are moved.\n"})
	m.another().refuses(frozen, "registry acme records tag v1.1.0")
	list(index, bot, "1.0.0", "1.1.0")
	m.another().refuses(frozen, "has moved")
	m.another().refuses(team.Options{UpgradeAll: true}, "has moved")

	check(t, os.RemoveAll(index.Dir))
	check(t, os.RemoveAll(m.path("hermes-distro")))
	m.idle(frozen)
	described.idle(frozen)
}

func TestALockedVersionIsYanked(t *testing.T) {
	t.Parallel()
	bot, index := newBot(t, "1.0.0", "1.1.0"), gittest.New(t)
	list(index, bot, "1.0.0", "1.1.0")
	const layout = "{registries: {acme: %q}, profiles: {a: {source: acme/bot, ref: %s}}}"
	m := newMachine(t, layout, index.URL(), "^1")
	m.sync(team.Options{})
	entry := strings.Replace(read(t, index.Dir, "profiles/bot.yaml"), "tag: v1.1.0", "tag: v1.1.0, yanked: true", 1)
	index.Commit(gittest.Files{"profiles/bot.yaml": entry})

	for _, plan := range []*team.Plan{m.another().sync(frozen), m.sync(upgrade("a"))} {
		contains(t, fmt.Sprint(plan.Members[0].Warnings), "1.1.0 of acme/bot is yanked; the entry's ref can choose another")
	}
	m.has("a", "1.1.0")
	m.describe(layout, index.URL(), "^1.0")
	m.sync(team.Options{})
	m.has("a", "1.0.0")
}

// newSigner returns a function that tags a repository's tip with a new SSH key.
func newSigner(t *testing.T) func(repo *gittest.Repo, tag string) {
	if testing.Short() {
		t.Skip("slow: signs tags with ssh-keygen")
	}
	key, _ := gittest.NewKey(t)
	return func(repo *gittest.Repo, tag string) {
		repo.Git("-c", "gpg.format=ssh", "-c", "user.signingkey="+key, "tag", "-f", "-s", "-m", "Signed", tag)
	}
}

func TestSignerIsLocked(t *testing.T) {
	t.Parallel()
	bot, author, stranger := newBot(t, "1.0.0"), newSigner(t), newSigner(t)
	author(bot, "v1.0.0")
	m := newMachine(t, "profiles: {a: {source: %[1]q}, tip: {source: %[1]q, ref: main}}", bot.URL())
	m.sync(team.Options{})
	signer := m.open("a").Receipt.Signer
	contains(t, m.lock(), "signer: SHA256:", signer)
	fleet := m.another()
	fleet.sync(frozen)
	for _, name := range []string{"a", "tip"} {
		same(t, m.open(name).Receipt.Origin, fleet.open(name).Receipt.Origin)
	}

	// The commit is the locked one throughout.
	bot.Git("tag", "-d", "v1.0.0")
	m.another().refuses(frozen, "is not signed")
	bot.Git("tag", "v1.0.0")
	m.another().refuses(frozen, "is not signed")
	stranger(bot, "v1.0.0")
	m.another().refuses(team.Options{Trust: distro.Trust{AcceptSigner: true}}, "was locked as signed by "+signer)
	m.sync(team.Options{Upgrade: []string{"a"}, Trust: distro.Trust{AcceptSigner: true}})
	same(t, false, strings.Contains(m.lock(), signer))
	m.another().sync(frozen)
	m.idle(frozen)

	// The lock remembers for an empty home, and each home for itself.
	publish(bot, "1.1.0")
	m.another().refuses(upgrade("a"), "is not signed", "--accept-signer")
	m.sync(team.Options{Upgrade: []string{"a"}, Trust: distro.Trust{AcceptSigner: true}})
	fleet.refuses(frozen, "is not signed", "--accept-signer")
	fleet.sync(team.Options{Frozen: true, Trust: distro.Trust{AcceptSigner: true}})
	fleet.has("a", "1.1.0")
}
