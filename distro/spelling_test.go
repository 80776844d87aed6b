package distro

import (
	"fmt"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestTagsInOtherSpellings(t *testing.T) {
	for _, c := range []struct{ form, first, second, shown string }{
		{"bot-v%s", "1.0.0", "1.1.0", "1.1.0"},
		{"bot@%s", "1.0.0", "1.1.0", "1.1.0"},
		{"@acme/agent2@%s", "1.9.0", "1.10.0", "1.10.0"},
		{"release/%s", "1.0.0", "1.1.0", "1.1.0"},
		{"v%s", "1.9", "1.10", "1.10.0"},
		{"V%s", "1", "2", "2.0.0"},
		{"%s", "2026.09.08", "2026.11.05", "2026.11.5"},
	} {
		t.Run(c.form+c.second, func(t *testing.T) {
			u, repo := start(t)
			first, second := fmt.Sprintf(c.form, c.first), fmt.Sprintf(c.form, c.second)
			repo.Release(first, bot(c.first))
			repo.Commit(gittest.Files{"SOUL.md": "unreleased"})
			old := u.install(repo.URL())
			u.equal([]string{old.Tag, string(old.Follows)}, []string{first, "tags"})
			u.equal(u.gitRan(), []string{"ls-remote", "fetch"})
			pinned := u.install(repo.URL() + "#" + first)

			repo.Release(second, bot(c.second))
			repo.Commit(gittest.Files{"SOUL.md": "unreleased again"})
			next := u.must(u.update(old.Origin, ""))
			u.is(next, "tags "+c.shown+" "+second)
			u.equal(next.Warnings, []string(nil))
			u.equal(u.must(u.update(pinned.Origin, "")).Newer, c.shown)
			u.is(u.install(repo.URL()+"#"+c.shown), "pinned "+c.shown+" "+second)
			u.is(u.install(repo.URL()+"#>=1"), "range "+c.shown+" "+second)

			other := newUser(t)
			other.equal(other.must(other.update(next.Origin, "")).Origin, next.Origin)
			other.equal(other.gitRan(), []string{"ls-remote"})
			other.hasNoStore()
		})
	}
}

func TestNewerLookingTagsAreNamed(t *testing.T) {
	u, repo := start(t)
	repo.Release("2026-01-31", bot("0.9.0"))
	repo.Commit(bot("1.0.0"))
	u.mentions(u.install(repo.URL()).Warnings, "were not taken as versions of bot: 2026-01-31")
	u.equal(u.install(repo.URL()+"#main").Warnings, []string(nil))
	repo.Git("tag", "-d", "2026-01-31")

	repo.Release("v1.0.0", nil)
	repo.Git("tag", "2026.06.01") // a second name of that release
	following, pinned := u.install(repo.URL()), u.install(repo.URL()+"#v1.0.0")
	u.equal(following.Warnings, []string(nil))
	for _, tag := range []string{"v1.1", "v1.0.0.1", "v2.0rc1", "v0.5", "issue-12"} {
		repo.Release(tag, nil)
	}
	for _, r := range []*Release{u.install(repo.URL()), u.must(u.update(following.Origin, ""))} {
		u.is(r, "tags 1.0.0 v1.0.0")
		u.equal(r.Warnings, []string{
			"skipped v1.1: bot is at version 1.0.0 there",
			"tags that look like releases, but were not taken as versions of bot: v2.0rc1, v1.0.0.1; --ref takes a tag by name",
		})
	}
	u.gitRan()
	u.mentions(u.must(u.update(following.Origin, "")).Warnings, "v1.1")
	u.mentions(u.must(u.update(pinned.Origin, "")).Warnings, "v2.0rc1, v1.1, v1.0.0.1")
	u.equal(u.gitRan(), []string{"ls-remote", "ls-remote"})

	v, err := u.open().Versions(t.Context(), u.source(repo.URL()))
	u.ok(err)
	u.equal([]string{v.Latest, v.Tags[0].Tag, v.Tags[0].Unusable}, []string{"1.0.0", "v1.1", "bot is at version 1.0.0 there"})
	u.mentions(v.Warnings, "v2.0rc1, v1.0.0.1")
}

func TestNightlyTagsAreNotAllRead(t *testing.T) {
	u, repo := start(t)
	repo.Release("v1.0.0", bot("1.0.0"))
	repo.Commit(nil)
	for day := range 12 {
		repo.Git("tag", fmt.Sprintf("nightly-2026.01.%02d", day+1))
	}
	r := u.install(repo.URL())
	u.is(r, "tags 1.0.0 v1.0.0")
	u.mentions(r.Warnings, "skipped nightly-2026.01.08", "of bot: nightly-2026.01.07, nightly-2026.01.06, nightly-2026.01.05, and 4 more")
}

func TestANeighboursTagIsNotTaken(t *testing.T) {
	u, repo := start(t)
	repo.Commit(botIn("a/", "alpha", "1.0.0"))
	repo.Release("beta@1.0.0", botIn("b/", "beta", "1.0.0"))
	u.is(u.install(repo.URL()+"//a"), "branch 1.0.0 main in a")
	u.is(u.install(repo.URL()+"#beta@1.0.0"), "pinned 1.0.0 beta@1.0.0 in b")

	repo.Release("alpha@1.1", botIn("a/", "alpha", "1.1"))
	repo.Release("beta@2.0.0", botIn("b/", "beta", "2.0.0"))
	r := u.install(repo.URL() + "//a")
	u.is(r, "tags 1.1.0 alpha@1.1 in a")
	u.equal(r.Warnings, []string(nil))
}
