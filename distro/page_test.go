package distro

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestPageAddresses(t *testing.T) {
	t.Parallel()
	h := newUser(t).open()
	type shown struct{ dir, ref string }
	for repo, pages := range map[string]map[string]shown{
		"https://github.com/you/bot": {
			"/releases/tag/v1.0.0": {"", "v1.0.0"}, "/releases/tag/a%2Fv1.0.0": {"", "a/v1.0.0"}, "/releases/tag/bot%401.0.0#top": {"", "bot@1.0.0"},
			"/releases": {}, "/releases/latest": {}, "/tags": {}, "/commit/abc1234": {"", "abc1234"}, "/releases//a#^1": {"a", "^1"},
			"/tree/main/src/tag/x": {"src/tag/x", "main"},
		},
		"https://gitlab.com/g/sub/bot": {
			"/-/releases/v1.0.0": {"", "v1.0.0"}, "/-/tags/a/v1.0.0": {"", "a/v1.0.0"}, "/-/releases": {}, "/-/releases/permalink/latest": {},
			"/-/commit/abc1234": {"", "abc1234"},
		},
		"https://codeberg.org/you/bot": {"/src/branch/main/a/b": {"a/b", "main"}, "/releases": {}},
		"http://git.example.com:3000/gitea/you/bot": {
			"/src/tag/v1.0.0/my%20bot": {"my bot", "v1.0.0"}, "/src/commit/abc1234": {"", "abc1234"},
			"/src/branch/main/a/distribution.yaml": {"a", "main"}, "/releases/tag/v1.0.0": {"", "v1.0.0"},
		},
		"https://bitbucket.org/you/bot": {
			"/src/main/a/": {"a", "main"}, "/src/abc1234/a/?at=feature%2Fx": {"a", "feature/x"}, "/src": {},
			"/commits/tag/v1.0.0": {"", "v1.0.0"}, "/downloads/?tab=tags": {}, "/branch/next": {"", "next"},
		},
		"https://dev.azure.com/org/My%20Project/_git/bot": {
			"": {}, "?path=/a/b&version=GBfeature/x&_a=contents": {"a/b", "feature/x"}, "?version=GTv1.0.0": {"", "v1.0.0"},
			"?path=%2Fa%2Fdistribution.yaml": {"a", ""}, "?path=/": {}, "/tags": {}, "//a#^1": {"a", "^1"},
		},
		"https://gitlab.com/g/sub/releases": {"": {}},
		"https://gitlab.com/g/sub/src/bot":  {"": {}},
	} {
		for page, want := range pages {
			if src, err := h.ParseSource(repo + page); err != nil || src.Location != repo || (shown{src.Dir, src.Ref}) != want {
				t.Errorf("%s%s: got %s, %v; want %q", repo, page, src, err, want)
			}
		}
	}
	for page, want := range map[string]string{
		"/projects/AI/repos/bot/browse/a?at=refs%2Ftags%2Fv1.0.0": "/scm/AI/bot.git//a#refs/tags/v1.0.0",
		"/users/me/repos/bot/browse":                              "/scm/~me/bot.git",
	} {
		if src, err := h.ParseSource("git.example.com" + page); err != nil || src.String() != "https://git.example.com"+want {
			t.Errorf("%s: got %s, %v", page, src, err)
		}
	}
}

func TestPagesInstall(t *testing.T) {
	u, repo := start(t)
	repo.Commit(botIn("b/", "beta", "1.0.0"))
	repo.Release("a/v1.0.0", botIn("a/", "alpha", "1.0.0"))
	for address, page := range map[string]string{
		"https://codeberg.org/you/bots":       "/src/tag/a/v1.0.0/a",
		"https://github.com/you/bots":         "/releases/tag/a%2Fv1.0.0",
		"https://bitbucket.org/you/bots":      "/src/a/v1.0.0/a/",
		"https://dev.azure.com/o/p/_git/bots": "?path=/a&version=GTa/v1.0.0",
	} {
		u.ok(gittest.Configure(u.dir, fmt.Sprintf("url %q", repo.URL()), "insteadOf", address))
		u.is(u.install(address+page), "pinned 1.0.0 a/v1.0.0 in a")
	}

	// On an unknown host, this is a page only once it has proved to be no repository.
	server, err := gittest.ServeHTTP(filepath.Dir(filepath.Dir(repo.Dir)))
	u.ok(err)
	defer server.Close()
	u.ok(server.Login(u.dir))
	address := server.URL + "/" + filepath.Base(filepath.Dir(repo.Dir)) + "/" + filepath.Base(repo.Dir)
	u.equal(u.install(address+"/releases//a").Source, address)
	_, err = u.resolve(address + "x/releases")
	u.fails(err, "x/releases")
}
