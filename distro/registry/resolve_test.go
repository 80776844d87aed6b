package registry

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

var plain distro.ResolveOptions

func TestOnlyListedReleasesExist(t *testing.T) {
	w := newWorld(t)
	first := w.publish("1.0.0", "")
	w.publish("1.1.0", "")
	unlisted := w.tag("1.2.0", "")

	for source, want := range map[string]string{"bot": "1.1.0", "ACME/Bot#^1": "1.1.0", "acme/bot#1.0.0": "1.0.0", "acme/bot#" + first[:9]: "1.0.0"} {
		r := w.install(source)
		w.equal([]string{r.Version, r.Registry, r.RegistryURL, r.Entry, r.Source}, []string{want, "acme", w.keeper.URL(), "bot", w.bot.URL()})
		w.equal(w.updated(r.Origin).Origin, r.Origin)
	}
	for _, ref := range []string{"1.2.0", "main", "HEAD", unlisted} {
		w.fails(errOf(w.resolve("acme/bot#"+ref, plain)), "acme/bot has no release", "tags: v1.1.0, v1.0.0")
	}
	w.fails(errOf(w.resolve("acme/bat", plain)), "registry acme has no profile bat")
	w.fails(errOf(w.resolve("you/bot", plain)), "there is no registry you", "github.com/you/bot")
}

func TestAnUpdateWithNothingNewOnlyListsRefs(t *testing.T) {
	w := newWorld(t)
	key, _ := w.key()
	w.publish("1.0.0", key)
	r := w.install("bot")
	trace := filepath.Join(w.dir, "trace")
	w.ok(os.Remove(trace))
	w.equal(w.updated(r.Origin).Origin, r.Origin)
	w.equal(regexp.MustCompile(`git (ls-remote|fetch)\b`).FindAllString(w.read(trace), -1), []string{"git ls-remote", "git ls-remote"})
}

func TestAFolderThatMovesAndItsNeighbour(t *testing.T) {
	w := newWorld(t)
	publish := func(dir, version string, remove ...string) {
		p := w.publication(version)
		p.Source.Dir, p.Source.Ref = dir, dir+"/v"+version
		w.bot.Release(p.Source.Ref, gittest.Files{dir + "/distribution.yaml": bot(version)["distribution.yaml"]}, remove...)
		w.apply(w.set().PlanRelease(t.Context(), p))
	}
	publish("old", "1.0.0")
	first := w.install("bot")
	publish("new", "1.1.0", "old")
	w.equal([]string{w.install("bot#1.0.0").Path, w.updated(first.Origin).Path}, []string{"old", "new"})

	commit := w.bot.Release("other/v9.0.0", nil)
	w.edit("releases:\n", "releases:\n  - {version: 9.0.0, tag: other/v9.0.0, commit: "+commit+"}\n")
	r := w.install("bot")
	w.equal(r.Version, "1.1.0")
	w.mentions(r.Warnings, "skipped other/v9.0.0")
}

func TestYank(t *testing.T) {
	w := newWorld(t)
	w.publish("1.0.0", "")
	w.publish("1.1.0", "")
	has := w.install("bot#^1")
	w.apply(w.set().PlanYank(t.Context(), "acme/bot", "v1.1.0", ""))

	w.equal(w.install("bot").Version, "1.0.0")
	w.equal(w.install("bot#1.0.0").Newer, "")
	w.fails(errOf(w.resolve("bot#~1.1", plain)), "no version in the range", "v1.1.0 (yanked)")
	w.mentions(w.install("bot#1.1.0").Warnings, "1.1.0 of acme/bot is yanked")
	stays := w.updated(has.Origin)
	w.equal(stays.Origin, has.Origin)
	w.mentions(stays.Warnings, "1.1.0 of acme/bot is yanked")

	versions, err := w.set().home.Versions(t.Context(), has.From())
	w.ok(err)
	w.equal([]any{versions.Latest, versions.Tags[0].Yanked, versions.Tags[1].Yanked}, []any{"1.0.0", true, false})

	again, err := w.set().PlanYank(t.Context(), "acme/bot", "1.1.0", "")
	w.ok(err)
	w.equal(again.Needed, false)
	w.fails(errOf(w.set().PlanYank(t.Context(), "acme/bot", "3.0.0", "")), "has no version 3.0.0")
	w.publish("1.1.1", "")
	w.equal(w.updated(has.Origin).Version, "1.1.1")
}

func TestWhatHermesInstalledIsKnownButNotKept(t *testing.T) {
	w := newWorld(t)
	listed := w.publish("1.0.0", "")
	tip := w.bot.Commit(map[string]string{"SOUL.md": "Unreleased.\n"})
	revisions, err := w.set().home.Revisions(t.Context(), w.install("bot").From())
	w.ok(err)
	found := revisions[0].Origin
	w.equal(found.Commit, tip)
	w.equal(w.updated(found).Commit, listed)
	found.Follows, found.Ref = distro.FollowsPinned, "1.0.0"
	w.equal(w.updated(found).Commit, listed)
}

func TestAProfileStaysOnItsRegistry(t *testing.T) {
	w := newWorld(t)
	w.publish("1.0.0", "")
	r := w.install("bot")
	other := newRegistry(t, gittest.Files{"profiles/bot.yaml": w.entry() + "  - {version: 2.0.0, tag: v2.0.0, commit: " + w.tag("2.0.0", "") + "}\n"})

	home := w.set().home
	Attach(home, map[string]string{"Beta": other.Dir})
	w.fails(errOf(home.Resolve(t.Context(), distro.Source{Name: "bot"}, plain)), "2 registries", "acme/bot", "beta/bot")
	kept, err := home.Resolve(t.Context(), distro.Source{Name: "bot"}, distro.ResolveOptions{Installed: &r.Origin})
	w.ok(err)
	w.equal(kept.Origin, r.Origin)
	w.equal(w.install("bot").Registry, "acme") // beta was never saved

	w.ok(w.set().Remove(t.Context(), "acme"))
	w.ok(errOf(w.set().Add(t.Context(), "acme", other.URL())))
	w.equal(w.install("bot").Version, "2.0.0")
	w.equal(w.updated(r.Origin).Origin, r.Origin)
}

func TestARemoteRegistryCannotPointAtTheDisk(t *testing.T) {
	w := newWorld(t)
	w.publish("1.0.0", "")
	w.ok(gittest.Configure(w.dir, `url "`+w.keeper.URL()+`"`, "insteadOf", "https://example.com/far"))
	w.ok(errOf(w.set().Add(t.Context(), "far", "example.com/far")))
	entry := w.entry()
	for source, want := range map[string]string{
		w.bot.URL(): "this machine's disk", w.bot.Dir: "this machine's disk", "FILE" + w.bot.URL()[4:]: "this machine's disk",
		"../bot": "not a git URL", "~/bot": "not a git URL", "acme/bot": "not a git URL", "ext::sh -c x": "cannot start",
	} {
		w.keeper.Commit(gittest.Files{"profiles/bot.yaml": strings.Replace(entry, w.bot.URL(), source, 1)})
		w.fails(errOf(w.resolve("far/bot", plain)), want)
	}
	p := w.publication("1.1.0")
	p.Registry = "far"
	w.fails(errOf(w.set().PlanRelease(t.Context(), p)), "on this machine's disk")
}

func TestTamperingIsRefusedAndFoundByCheck(t *testing.T) {
	for name, tc := range map[string]struct {
		tamper       func(w *world, key string)
		want, inScan string
	}{
		"moved tag": {func(w *world, key string) {
			w.publish("1.1.0", key)
			w.tag("1.1.0", key)
		}, "records tag v1.1.0 at commit", "v1.1.0 names commit"},
		"deleted tag": {func(w *world, key string) {
			w.publish("1.1.0", key)
			w.bot.Git("tag", "-d", "v1.1.0")
		}, "has no such tag", "v1.1.0 is gone"},
		"wrong commit": {func(w *world, key string) {
			w.tag("1.1.0", key)
			w.list("1.1.0", strings.Repeat("1", 40))
		}, "at commit 111111111111", "not 111111111111"},
		"stripped signature": {func(w *world, key string) {
			w.publish("1.1.0", key)
			w.retag("v1.1.0", "")
		}, "is not signed", "has none"},
		"wrong signer": {func(w *world, key string) {
			w.publish("1.1.0", key)
			other, _ := w.key()
			w.retag("v1.1.0", other)
		}, "it has to be signed by", "has SHA256:"},
		"replayed tag": {func(w *world, _ string) {
			w.bot.Git("update-ref", "refs/tags/v1.1.0", "refs/tags/v1.0.0")
			w.list("1.1.0", w.bot.Git("rev-parse", "HEAD"))
		}, "signed as v1.0.0", "signed as v1.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			key, _ := w.key()
			w.publish("1.0.0", key)
			r := w.install("bot")
			tc.tamper(w, key)
			w.refused(errOf(w.update(r.Origin, distro.Trust{})), tc.want)
			w.refused(errOf(w.resolve("bot#1.1.0", plain)), tc.want)

			report, err := Check(t.Context(), w.set().home, w.keeper.Dir, false)
			if w.ok(err); len(report.Errors) != 1 || report.Errors[0].Line == 0 {
				t.Fatalf("errors: %v", report.Errors)
			}
			w.mentions([]string{report.Errors[0].String()}, "profiles/bot.yaml:", tc.inScan)

			w.apply(w.set().PlanYank(t.Context(), "acme/bot", "1.1.0", ""))
			w.equal(w.updated(r.Origin).Version, "1.0.0")
			report, err = Check(t.Context(), w.set().home, w.keeper.Dir, false)
			w.ok(err)
			w.equal(report.Errors, []Finding{})
		})
	}
}

func TestAChangedListOfSignersNeedsAccepting(t *testing.T) {
	w := newWorld(t)
	first, _ := w.key()
	second, public := w.key()
	w.publish("1.0.0", first)
	r := w.install("bot")
	w.edit("signers:\n", "signers:\n  - "+public+"\n")

	idle := w.updated(r.Origin)
	w.equal(idle.Origin, r.Origin)
	w.mentions(idle.Warnings, "changed who may sign", "--accept-signer")
	w.publish("1.1.0", first)
	w.refused(errOf(w.update(r.Origin, distro.Trust{})), "changed who may sign", "--accept-signer")
	accepted, err := w.update(r.Origin, distro.Trust{AcceptSigner: true})
	w.ok(err)

	w.publish("1.2.0", second)
	r = w.updated(accepted.Origin)
	w.equal([]any{r.Version, len(strings.Fields(r.Trusted))}, []any{"1.2.0", 2})

	// Dropping the list does not let an unsigned release through.
	w.edit(regexp.MustCompile(`signers:\n.*\n.*\n`).FindString(w.entry()), "")
	w.publish("1.3.0", "")
	w.refused(errOf(w.update(r.Origin, distro.Trust{})), "is not signed")
}
