package publish_test

import (
	"testing"

	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestApplyPublishesAndLists(t *testing.T) {
	a := newAuthor(t)
	keeper := gittest.New(t)
	keeper.Commit(files{"registry.yaml": "format: 1\nname: acme\n"})
	catalogue := t.TempDir()
	keeper.Git("clone", "-q", "--bare", keeper.Dir, catalogue)
	a.Commit(files{"distribution.yaml": manifestText})
	set := registry.Attach(a.home, map[string]string{"acme": catalogue})

	plan := must(publish.Prepare(t.Context(), a.home, a.Dir, publish.Options{}))
	if err := plan.ListIn(t.Context(), set, "acme", ""); err != nil {
		t.Fatal(said(err))
	}
	release := must(plan.Apply(t.Context()))
	wantAll(t, a.Git("--git-dir", catalogue, "show", "HEAD:profiles/bot.yaml"), "tag: v1.0.0", release.Commit)

	again := must(publish.Prepare(t.Context(), a.home, a.Dir, publish.Options{}))
	if err := again.ListIn(t.Context(), set, "acme", ""); err != nil || !again.Empty() {
		t.Errorf("a second plan has something to do; error %v", err)
	}
}
