package team_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/update/team"
	"github.com/hermesdistro/hermes-distro/update/team/internal/bundlefile"
)

func (m *machine) bundle() team.Options {
	m.t.Helper()
	done, err := team.Bundle(m.t.Context(), m.home(), m.dir, team.BundleOptions{Output: filepath.Join(m.t.TempDir(), "out")})
	check(m.t, err)
	return team.Options{Frozen: true, Bundle: done.File}
}

// refusesBundle expects a refusal that leaves no trace, not even in the store.
func (m *machine) refusesBundle(content []byte, words ...string) {
	m.t.Helper()
	name := filepath.Join(m.user, "changed")
	check(m.t, os.WriteFile(name, content, 0o600))
	before := m.state("")
	m.refuses(team.Options{Frozen: true, Bundle: name}, words...)
	same(m.t, before, m.state(""))
}

// doctored returns a bundle with changes and a checksum that holds.
func doctored(t *testing.T, name string, change func(index *bundlefile.Index, pack []byte) []byte) []byte {
	f, err := bundlefile.Open(name)
	check(t, err)
	defer f.Close()
	r, err := f.Pack(0)
	check(t, err)
	pack, err := io.ReadAll(r)
	check(t, err)
	pack = change(&f.Index, pack)
	var out bytes.Buffer
	check(t, bundlefile.Write(&out, f.Index, 1, func(_ int, w io.Writer) error {
		_, err := w.Write(pack)
		return err
	}))
	return out.Bytes()
}

func idOf(t *testing.T, repo *gittest.Repo, name string) blob.ID {
	id, err := blob.ParseID(repo.Git("rev-parse", name))
	check(t, err)
	return id
}

// packOf packs all the objects of a repository but one.
func packOf(t *testing.T, repo *gittest.Repo, without blob.ID) []byte {
	ids := repo.Git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)") + "\n"
	cmd := exec.CommandContext(t.Context(), "git", "-C", repo.Dir, "pack-objects", "--stdout", "-q")
	cmd.Env, cmd.Stdin = gittest.Environ(t.TempDir()), strings.NewReader(strings.Replace(ids, without.String()+"\n", "", 1))
	pack, err := cmd.Output()
	check(t, err)
	return pack
}

func TestBundleTampering(t *testing.T) {
	t.Parallel()
	bot, index := newBot(t, "1.0.0", "1.1.0"), gittest.New(t)
	signWithNewKey := func() blob.ID {
		key, _ := gittest.NewKey(t)
		bot.Git("-c", "gpg.format=ssh", "-c", "user.signingKey="+key, "tag", "-f", "-s", "-m", "Notes", "v1.1.0")
		return idOf(t, bot, "v1.1.0")
	}
	unsigned, strangers := idOf(t, bot, "v1.1.0"), signWithNewKey()
	signWithNewKey() // the author's
	list(index, bot, "1.0.0", "1.1.0")
	runner := newMachine(t, "registries: {acme: %q}\nprofiles: {a: {source: acme/bot}}", index.URL())
	runner.sync(team.Options{})
	good := runner.bundle()
	whole := []byte(read(t, good.Bundle))
	m := runner.another()

	for i := range whole {
		if i < 32 || i > len(whole)-80 || i%61 == 0 {
			changed := bytes.Clone(whole)
			changed[i] ^= 1 << (i % 8)
			m.refusesBundle(changed)
			m.refusesBundle(whole[:i])
		}
	}
	m.refusesBundle(append(bytes.Clone(whole), '\n'), "checksum")
	m.refusesBundle(bytes.Replace(whole, []byte("bundle 1"), []byte("bundle 2"), 1), "has format 2", "upgrade")

	type edit = func(*bundlefile.Index, []byte) []byte
	tag := func(id blob.ID) edit {
		return func(x *bundlefile.Index, _ []byte) []byte {
			x.Releases[0].Tags["v1.1.0"] = id
			return packOf(t, bot, blob.ID{})
		}
	}
	record := func(change func(*bundlefile.Listing)) edit {
		return func(x *bundlefile.Index, pack []byte) []byte {
			x.Listings[0].Releases[0].Revoked = "not to be remembered"
			change(&x.Listings[0])
			return pack
		}
	}
	for _, c := range []struct {
		want   string
		change edit
	}{
		{"lacks 1 of its files", func(*bundlefile.Index, []byte) []byte { return packOf(t, bot, idOf(t, bot, "HEAD:SOUL.md")) }},
		{"does not hold what it lists", func(*bundlefile.Index, []byte) []byte { return packOf(t, bot, idOf(t, bot, "HEAD^{tree}")) }},
		{"the pack is damaged", func(_ *bundlefile.Index, pack []byte) []byte { return pack[:len(pack)-30] }},
		{"does not hold what it lists", func(x *bundlefile.Index, pack []byte) []byte { x.Releases[0].Pack = 7; return pack }},
		{"lacks what the lock names", func(x *bundlefile.Index, pack []byte) []byte { x.Listings = nil; return pack }},
		{"has no such tag", func(x *bundlefile.Index, pack []byte) []byte { x.Releases[0].Tags = nil; return pack }},
		{"is not signed", tag(unsigned)},
		{"was locked as signed by", tag(strangers)},
		{"does not lead to it", tag(idOf(t, bot, "v1.0.0"))},
		{"is locked at commit", record(func(l *bundlefile.Listing) { l.Releases[1].Commit = idOf(t, bot, "HEAD^") })},
		{"has to be signed by", record(func(l *bundlefile.Listing) { l.Signers = []string{"SHA256:other"} })},
		{"not those of the lock", record(func(l *bundlefile.Listing) { l.Signers = []string{"SHA256:other", runner.open("a").Receipt.Signer} })},
		{"is revoked: leaks", record(func(l *bundlefile.Listing) { l.Releases[1].Revoked = "leaks" })},
	} {
		m.refusesBundle(doctored(t, good.Bundle, c.change), c.want)
	}
	m.sync(good)
	m.has("a", "1.1.0")
	m.idle(good)
	m.refusesBundle(doctored(t, good.Bundle, tag(strangers)), "was locked as signed by") // although it is installed
}

func TestABundleSpeaksOnlyOfItsOwnEntries(t *testing.T) {
	t.Parallel()
	bot, other, index := newBot(t, "1.0.0", "1.1.0"), newBot(t, "3.0.0"), gittest.New(t)
	list(index, bot, "1.0.0", "1.1.0")
	runner := newMachine(t, "registries: {acme: %q}\nprofiles: {a: {source: acme/bot}}", index.URL())
	runner.sync(team.Options{})
	good, m := runner.bundle(), runner.another()
	m.sync(good)

	forged := team.Options{Frozen: true, Bundle: filepath.Join(m.user, "forged")}
	check(t, os.WriteFile(forged.Bundle, doctored(t, good.Bundle, func(x *bundlefile.Index, pack []byte) []byte {
		l := &x.Listings[0]
		l.Releases[0].Revoked, l.Releases[1].Yanked = "leaks", true
		l.Releases = append(l.Releases, bundlefile.Listed{Tag: "v0.1.0", Commit: idOf(t, other, "HEAD"), Revoked: "forged"})
		return pack
	}), 0o600))
	contains(t, strings.Join(m.sync(forged).Members[0].Warnings, "\n"), "version 1.1.0 was yanked")

	m.describe("profiles: {b: {source: %q}}", other.URL())
	m.sync(team.Options{})
	m.has("b", "3.0.0")
	m.describe("registries: {acme: %q}\nprofiles: {c: {source: acme/bot, ref: 1.0.0}}", index.URL())
	m.refuses(team.Options{}, "is revoked: leaks")
}

func TestABundleIsNotMadeForLayersThatCannotBeInstalled(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.0.0")
	m := newMachine(t, "profiles: {a: {source: %q}}", bot.URL())
	m.sync(team.Options{})
	for _, layer := range []string{"resume: [nope]", "parameters: {nope: x}"} {
		m.describe("profiles: {a: {source: %q, %s}}", bot.URL(), layer)
		_, err := team.Bundle(t.Context(), m.home(), m.dir, team.BundleOptions{Output: "team.bundle"})
		contains(t, fmt.Sprint(err), "a: the team's", "nope")
	}
}

func TestBundleOfAMonorepo(t *testing.T) {
	t.Parallel()
	large := make([]byte, 200<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large) // never fails
	repo := gittest.New(t)
	repo.Git("config", "uploadpack.allowFilter", "true")
	release := func(version string) {
		files := gittest.Files{"other/large": string(large), "other/small": "Private to " + version, "common/skills/x/SKILL.md": "---\nname: x\ndescription: X\n---\n"}
		for name, content := range botFiles(version) {
			files["bot/"+name] = content
		}
		repo.Release("bot-v"+version, files)
	}
	release("1.0.0")
	release("1.1.0")
	runner := newMachine(t, "shared: {lib: {source: '%[1]s//common', ref: main}}\nprofiles: {a: {source: '%[1]s//bot'}, b: {source: '%[1]s//bot', ref: main}}", repo.URL())
	runner.sync(team.Options{})
	offline := runner.bundle()
	same(t, read(t, offline.Bundle), read(t, runner.another().bundle().Bundle)) // whatever the store held

	check(t, os.Rename(repo.Dir, repo.Dir+".gone"))
	m := runner.another()
	m.sync(offline)
	same(t, runner.shipped(), m.shipped())
	check(t, os.Rename(repo.Dir+".gone", repo.Dir))
	stored := m.home().Repo(distro.Source{Location: repo.URL()})
	for _, name := range []string{"HEAD:other/small", "HEAD:other/large", "HEAD^", "bot-v1.0.0"} {
		_, err := stored.Size(idOf(t, repo, name))
		same(t, true, errors.Is(err, os.ErrNotExist))
	}

	// The store does not count on what the bundle left out.
	release("1.2.0")
	m.describe("profiles: {a: {source: '%s//bot'}}\nshared: {rest: {source: '%[1]s//other', ref: bot-v1.1.0}}", repo.URL())
	m.sync(team.Options{UpgradeAll: true})
	m.has("a", "1.2.0")
	same(t, "Private to 1.1.0", read(t, m.path("team/libraries/rest/small")))
	m.refusesBundle([]byte(read(t, offline.Bundle)), "lacks what the lock names", "a: commit")
}
