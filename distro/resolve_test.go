package distro

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func start(t *testing.T) (*user, *gittest.Repo) {
	t.Parallel()
	return newUser(t), gittest.New(t)
}

func TestEveryKindOfRef(t *testing.T) {
	u, repo := start(t)
	old := repo.Release("v1.9.0", bot("1.9.0"))
	repo.Git("branch", "v1.9.0")
	repo.Git("branch", "stable/1")
	commit := repo.Release("v1.10.0", bot("1.10.0"))
	repo.Release("v2.0.0-rc.1", bot("2.0.0-rc.1"))
	for _, tag := range []string{"nightly", "v3", "2026.6", "v4.0.0.1", "other-v5.0.0"} {
		repo.Git("tag", tag)
	}
	repo.Commit(bot("2.0.0"))

	r := u.install(repo.URL())
	u.equal(r.Origin, Origin{Source: repo.URL(), Follows: FollowsTags, Name: "bot", Version: "1.10.0", Tag: "v1.10.0", Commit: commit, Tagged: true})
	u.equal(r.Notes, "Release v1.10.0")
	u.mentions(r.Warnings, "branch main declares version 2.0.0", "--ref main")
	u.equal(u.render(r).Files["SOUL.md"].ID, blob.Sum([]byte("I am bot 1.10.0\n")))
	u.equal(u.gitRan(), []string{"ls-remote", "fetch"})

	for ref, want := range map[string]string{
		"latest":                 "tags 1.10.0 v1.10.0",
		"v1.9.0":                 "pinned 1.9.0 v1.9.0 newer 1.10.0",
		"1.9.0":                  "pinned 1.9.0 v1.9.0 newer 1.10.0",
		"2.0.0-rc.1":             "pinned 2.0.0-rc.1 v2.0.0-rc.1",
		"nightly":                "pinned 2.0.0-rc.1 nightly",
		"main":                   "branch 2.0.0 main",
		"HEAD":                   "branch 2.0.0 main",
		"stable/1":               "branch 1.9.0 stable/1",
		"refs/heads/v1.9.0":      "branch 1.9.0 v1.9.0",
		"^1.2":                   "range 1.10.0 v1.10.0",
		"1.x":                    "range 1.10.0 v1.10.0",
		"~1.9.0":                 "range 1.9.0 v1.9.0 newer 1.10.0",
		">=1 <1.10":              "range 1.9.0 v1.9.0 newer 1.10.0",
		"^2.0.0-0":               "range 2.0.0-rc.1 v2.0.0-rc.1",
		old:                      "pinned 1.9.0 newer 1.10.0",
		strings.ToUpper(old[:8]): "pinned 1.9.0 newer 1.10.0",
	} {
		r := u.install(repo.URL() + "#" + ref)
		u.is(r, want)

		// With nothing new, an update lists the refs and needs no store.
		other := newUser(t)
		other.cfg.HermesVersion = ""
		again := other.must(other.update(r.Origin, ""))
		other.equal(again.Origin, r.Origin)
		other.equal(again.Newer, r.Newer)
		other.equal(other.gitRan(), []string{"ls-remote"})
		other.hasNoStore()
	}

	for ref, want := range map[string]string{"v1.2.3": `no tag, branch or commit "v1.2.3"`, "mian": "branches: main", "^7": "no version in the range", "1234567": "no tag, branch or commit"} {
		_, err := u.resolve(repo.URL() + "#" + ref)
		u.fails(err, want, "v1.10.0, v1.9.0", "--ref")
	}
}

func TestUpdateFollowsItsRef(t *testing.T) {
	u, repo := start(t)
	repo.Release("v1.0.0", bot("1.0.0"))
	installed := map[string]Origin{}
	for _, ref := range []string{"", "v1.0.0", "1.x", "main"} {
		installed[ref] = u.install(repo.URL() + "#" + ref).Origin
	}
	repo.Git("branch", "1.x")
	repo.Git("tag", "main")
	repo.Release("v1.1.0", bot("1.1.0"))
	repo.Release("v2.0.0", bot("1.9"))
	repo.Commit(bot("2.1.0"))

	u.gitRan()
	r := u.must(u.update(installed[""], ""))
	u.is(r, "tags 2.0.0 v2.0.0")
	u.mentions(r.Warnings, "tag v2.0.0 has a manifest that says version 1.9")
	u.equal(u.gitRan(), []string{"ls-remote", "fetch"})
	u.is(u.must(u.update(installed["v1.0.0"], "")), "pinned 1.0.0 v1.0.0 newer 2.0.0")
	u.is(u.must(u.update(installed["1.x"], "")), "range 1.1.0 v1.1.0 newer 2.0.0")
	u.is(u.must(u.update(installed["main"], "")), "branch 2.1.0 main")

	unpinned := u.must(u.update(installed["v1.0.0"], "latest"))
	u.is(unpinned, "tags 2.0.0 v2.0.0")
	u.equal(unpinned.Ref, "")
	u.is(u.must(u.update(r.Origin, "1.0.0")), "pinned 1.0.0 v1.0.0 newer 2.0.0")
}

func TestUnusableTagsAreSkippedAndNamed(t *testing.T) {
	u, repo := start(t)
	repo.Release("v1.0.0", bot("1.0.0", `hermes_requires: ">=0.12,<1.0"`))
	repo.Release("v1.1.0", gittest.Files{"distribution.yaml": "name: bot\nversion: 1.1.0\nenv_requires: 3\n"})
	repo.Release("v1.2.0", bot("1.2.0", "hermes_requires: 0.20.0"))
	repo.Git("tag", "v1.4.0", "HEAD^{tree}")
	repo.Release("v1.3.0", botIn("example/", "sample", "1.3.0"), "distribution.yaml")
	repo.Commit(bot("1.2.0", "hermes_requires: 0.20.0"))

	r := u.install(repo.URL())
	u.is(r, "tags 1.0.0 v1.0.0")
	u.mentions(r.Warnings, "skipped v1.4.0", "skipped v1.3.0: it has no distribution.yaml", "skipped v1.2.0: it needs Hermes 0.20.0", "skipped v1.1.0: distribution.yaml:3")

	for ref, want := range map[string]string{
		"~1.1": "distribution.yaml:3", "v1.1.0": "distribution.yaml:3", "v1.2.0": "--hermes-version", "main": "--hermes-version", "~1.3": "it has no distribution.yaml",
	} {
		_, err := u.resolve(repo.URL() + "#" + ref)
		u.fails(err, want)
	}

	v, err := u.open().Versions(t.Context(), u.source(repo.URL()))
	u.ok(err)
	var usable []string
	for _, tag := range v.Tags {
		usable = append(usable, fmt.Sprint(tag.Version, tag.Unusable == ""))
	}
	u.equal(usable, []string{"1.4.0false", "1.3.0false", "1.2.0false", "1.1.0false", "1.0.0true"})
	u.equal([]string{v.Latest, v.DefaultBranch.Name, v.DefaultBranch.Version}, []string{"1.0.0", "main", "1.2.0"})
	u.mentions(v.Warnings, "branch main declares version 1.2.0")

	// The default branch is no way round what stops every tag.
	repo.Commit(bot("1.5.0"))
	repo.Git("tag", "-d", "v1.0.0")
	_, err = u.resolve(repo.URL())
	u.fails(err, "tag v1.2.0", "needs Hermes 0.20.0", "--hermes-version")
	repo.Git("tag", "-d", "v1.2.0")
	_, err = u.resolve(repo.URL())
	u.fails(err, "tag v1.1.0", "distribution.yaml:3")
	repo.Git("tag", "-d", "v1.1.0")
	u.is(u.install(repo.URL()), "branch 1.5.0 main")
}

func TestWithoutTags(t *testing.T) {
	u, repo := start(t)
	_, err := u.resolve(repo.URL())
	u.fails(err, "empty repository")
	_, err = u.resolve(repo.URL() + "-missing")
	u.fails(err, "does not appear to be a git repository", "check the address")
	u.hasNoStore()
	repo.Commit(gittest.Files{"README.md": ""})
	_, err = u.resolve(repo.URL())
	u.fails(err, "has no distribution.yaml", "--path")

	first := repo.Commit(bot("1.0.0"))
	repo.Commit(bot("2.0.0"))
	installed := u.install(repo.URL())
	u.is(installed, "branch 2.0.0 main")

	changed := repo.Commit(gittest.Files{"SOUL.md": "changed"})
	u.equal(u.must(u.update(installed.Origin, "")).Commit, changed)

	repo.Git("reset", "--hard", first)
	_, err = u.update(installed.Origin, "")
	u.refused(err, "1.0.0, which is lower than the current 2.0.0", "--ref main")
	u.is(u.must(u.update(installed.Origin, "main")), "branch 1.0.0 main")
}

func TestAheadOfTheNewestTag(t *testing.T) {
	u, repo := start(t)
	repo.Release("v1.3.4", bot("1.3.4"))
	early := repo.Commit(bot("2.2.0"))
	adopted := Origin{Source: repo.URL(), Follows: FollowsBranch, Version: "2.2.0", Commit: repo.Commit(gittest.Files{"a": ""})}
	repo.Commit(gittest.Files{"b": ""})
	u.is(u.must(u.update(adopted, "")), "branch 2.2.0 main")

	for at, want := range map[string]string{early: "branch 2.2.0 main", adopted.Commit: "tags 2.2.0 v2.2.0", "HEAD": "tags 2.2.0 v2.2.0"} {
		repo.Git("tag", "-f", "v2.2.0", at)
		u.is(u.must(u.update(adopted, "")), want)
	}
	repo.Git("tag", "-d", "v2.2.0")
	u.is(u.must(u.update(adopted, "latest")), "tags 1.3.4 v1.3.4")

	repo.Release("v2.3.0", bot("2.3.0"))
	u.is(u.must(u.update(adopted, "")), "tags 2.3.0 v2.3.0")
}

func TestMovedAndDeletedTags(t *testing.T) {
	u, repo := start(t)
	repo.Release("v0.9.0", bot("0.9.0"))
	repo.Release("v1.0.0", bot("1.0.0"))
	following, pinned := u.install(repo.URL()).Origin, u.install(repo.URL()+"#1.0.0").Origin
	moved := repo.Commit(gittest.Files{"SOUL.md": "other"})
	repo.Git("tag", "-f", "v1.0.0")

	for _, o := range []Origin{following, pinned} {
		for _, ref := range []string{"", "v1.0.0"} {
			_, err := u.update(o, ref)
			u.refused(err, "tag v1.0.0 has moved", "--accept-moved-tag")
		}
		r := u.must(u.open().Resolve(t.Context(), o.From(), ResolveOptions{Installed: &o, AcceptMovedTag: true}))
		o.Commit = moved
		u.equal(r.Origin, o)
	}

	repo.Git("tag", "-d", "v1.0.0")
	repo.Git("tag", "1.0.0")
	_, err := u.update(following, "")
	u.refused(err, "--accept-moved-tag")

	repo.Git("tag", "-d", "1.0.0")
	_, err = u.update(following, "")
	u.refused(err, "lower than", "--ref v0.9.0")
	u.mentions(u.must(u.update(pinned, "")).Warnings, "tag v1.0.0 is gone")

	repo.Git("tag", "-d", "v0.9.0")
	_, err = u.update(following, "")
	u.fails(err, "no longer has a usable version tag", "--ref main")
}

func TestSubFolderTags(t *testing.T) {
	u, repo := start(t)
	repo.Commit(botIn("bots/b/", "beta", "0.1.0"))
	repo.Release("v1.0.0", botIn("bots/a/", "alpha", "1.0.0"))

	_, err := u.resolve(repo.URL())
	u.fails(err, "holds 2 distributions", "bots/a\nbots/b", "--path bots/a")
	_, err = u.resolve(repo.URL() + "//bots/c")
	u.fails(err, `no folder "bots/c"`)
	beta := u.install(repo.URL() + "//bots/b")
	u.is(beta, "branch 0.1.0 main in bots/b")
	u.mentions(beta.Warnings, "skipped v1.0.0: bots/b is at version 0.1.0")
	u.is(u.install(repo.URL()+"//bots/b#v1.0.0"), "pinned 0.1.0 v1.0.0 in bots/b")

	alpha := u.install(repo.URL() + "//bots/a")
	u.is(alpha, "tags 1.0.0 v1.0.0 in bots/a")
	for i, prefix := range []string{"bots/a/", "alpha-", "alpha--", "a-"} {
		version := fmt.Sprintf("1.%d.0", i+1)
		repo.Release(prefix+"v"+version, botIn("bots/a/", "alpha", version))
		alpha = u.must(u.update(alpha.Origin, ""))
		u.is(alpha, fmt.Sprintf("tags %s %sv%[1]s in bots/a", version, prefix))
	}
	repo.Release("beta-v2.0.0", botIn("bots/b/", "beta", "2.0.0"))
	u.gitRan()
	u.equal(u.must(u.update(alpha.Origin, "")).Origin, alpha.Origin)
	u.equal(u.gitRan(), []string{"ls-remote"})

	beta.Name = "" // as for a profile that Hermes installed
	u.is(u.must(u.update(beta.Origin, "")), "tags 2.0.0 beta-v2.0.0 in bots/b")
	repo.Git("tag", "v1.2.0")
	u.is(u.install(repo.URL()+"//bots/a#v1.2.0"), "pinned 1.2.0 alpha-v1.2.0 in bots/a newer 1.4.0")
	u.is(u.install(repo.URL()+"#beta-v2.0.0"), "pinned 2.0.0 beta-v2.0.0 in bots/b")
}

func TestADistributionThatMoves(t *testing.T) {
	u, repo := start(t)
	repo.Release("v1.0.0", bot("1.0.0"))
	repo.Commit(botIn("profile/", "bot", "1.0.0"), "distribution.yaml", "SOUL.md")
	first := u.install(repo.URL())
	u.is(first, "tags 1.0.0 v1.0.0")

	repo.Release("v2.0.0", botIn("profile/", "bot", "2.0.0"))
	u.is(u.install(repo.URL()), "tags 2.0.0 v2.0.0 in profile")
	second := u.must(u.update(first.Origin, ""))
	u.is(second, "tags 2.0.0 v2.0.0 in profile")
	u.equal(u.render(second).Files.Paths(), []string{"SOUL.md"})
	u.is(u.must(u.update(second.Origin, "v1.0.0")), "pinned 1.0.0 v1.0.0 newer 2.0.0")

	repo.Commit(nil, "profile")
	u.is(u.install(repo.URL()), "tags 2.0.0 v2.0.0 in profile")
}

func TestBrowserAddressWithSlashesInItsRef(t *testing.T) {
	u, repo := start(t)
	repo.Commit(botIn("b/", "beta", "1.0.0"))
	repo.Commit(botIn("bots/a/", "alpha", "1.0.0"))
	repo.Git("branch", "feature/new/soul")
	const hub = "https://github.com/you/bots"
	u.ok(gittest.Configure(u.dir, fmt.Sprintf("url %q", repo.URL()), "insteadOf", hub))

	r := u.install(hub + "/tree/feature/new/soul/bots/a")
	u.is(r, "branch 1.0.0 feature/new/soul in bots/a")
	u.equal(r.From().String(), hub+"//bots/a#feature/new/soul")
	u.is(u.install(hub+"/-/tree/main/bots/a"), "branch 1.0.0 main in bots/a")

	src := u.source(hub + "/tree/feature/new/soul/bots/a")
	src.Ref = "main"
	u.is(u.must(u.open().Resolve(t.Context(), src, ResolveOptions{})), "branch 1.0.0 main in bots/a")
}

func TestLibraryNeedsNoManifest(t *testing.T) {
	u, repo := start(t)
	repo.Release("v1.0.0", gittest.Files{"skills/a/SKILL.md": "a"})
	repo.Release("v2.0.0", gittest.Files{"README.md": ""}, "skills")
	for dir, want := range map[string]string{"": "tags 2.0.0 v2.0.0", "//skills": "tags 1.0.0 v1.0.0 in skills"} {
		u.is(u.must(u.open().Resolve(t.Context(), u.source(repo.URL()+dir), ResolveOptions{Library: true})), want)
	}
}

func TestAHomeListsAndFetchesOnce(t *testing.T) {
	u, repo := start(t)
	repo.Release("v1.0.0", bot("1.0.0"))
	h, src := u.open(), u.source(repo.URL())
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if _, err := h.Resolve(t.Context(), src, ResolveOptions{}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	u.equal(u.gitRan(), []string{"ls-remote", "fetch"})
}

func TestALostStoreIsFetchedAgainWithThisRunsPassword(t *testing.T) {
	u, repo := start(t)
	repo.Release("v1.0.0", bot("1.0.0"))
	server, err := gittest.ServeHTTP(filepath.Dir(repo.Dir))
	u.ok(err)
	defer server.Close()
	name := "/" + filepath.Base(repo.Dir)
	src := u.source(server.URLWith(url.UserPassword(server.User, server.Password)) + name)
	o := u.must(newUser(t).open().Resolve(t.Context(), src, ResolveOptions{})).Origin
	u.equal(o.Source, server.URL+name)

	_, err = u.update(o, "")
	u.fails(err, "credential helper")
	soul := blob.Sum([]byte("I am bot 1.0.0\n"))
	_, err = blob.Read(u.open().Blobs(t.Context(), o, true), soul)
	u.fails(err, "cannot fetch the installed version 1.0.0 again")

	repo.Release("v1.1.0", bot("1.1.0"))
	h := u.open()
	u.is(u.must(h.Resolve(t.Context(), src, ResolveOptions{Installed: &o})), "tags 1.1.0 v1.1.0")
	_, err = blob.Read(h.Blobs(t.Context(), o, false), soul)
	u.fails(err, "does not exist")
	_, err = blob.Read(h.Blobs(t.Context(), o, true), soul)
	u.ok(err)
}

func TestRevisions(t *testing.T) {
	u, repo := start(t)
	repo.Commit(gittest.Files{"README.md": "no manifest yet"})
	first := repo.Commit(botIn("p/", "bot", "1.0.0"))
	tagged := repo.Release("v1.0.0", gittest.Files{"README.md": "tagged"})
	repo.Commit(gittest.Files{"README.md": "elsewhere"})
	repo.Commit(gittest.Files{"p/distribution.yaml": "["})
	last := repo.Commit(botIn("p/", "bot", "1.1.0", "hermes_requires: 9.0.0"))
	u.install(repo.URL()) // leaves the store shallow

	revisions, err := u.open().Revisions(t.Context(), u.source(repo.URL()))
	u.ok(err)
	u.gitRan()
	var got []string
	for _, r := range revisions {
		got = append(got, fmt.Sprint(r.Commit, r.Path, r.Tag, r.Version))
		u.equal(u.render(r).Manifest.Version, r.Version)
	}
	u.equal(got, []string{last + "p1.1.0", tagged + "pv1.0.01.0.0", first + "p1.0.0"})
	u.equal(u.gitRan(), []string(nil))
}
