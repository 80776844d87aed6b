package install

import (
	"testing"

	"github.com/hermesdistro/hermes-distro/manifest"
)

func TestWithoutLoginDropsOnlyTheLogin(t *testing.T) {
	for source, want := range map[string]string{
		"https://me:word@example.com/bot.git":    "https://example.com/bot.git",
		"https://example.com/bot.git?token=word": "https://example.com/bot.git",
		"ssh://git:word@example.com/bot.git":     "ssh://example.com/bot.git",
		"ssh://git@example.com/bot.git":          "ssh://git@example.com/bot.git",
		"https://example.com/@team/bot.git":      "https://example.com/@team/bot.git",
		"file:///srv/team@work/bot.git":          "file:///srv/team@work/bot.git",
		"git@example.com:team/bot.git":           "git@example.com:team/bot.git",
	} {
		got, changed := withoutLogin(manifest.Manifest{Source: source})
		if got.Source != want || changed != (source != want) {
			t.Errorf("%s gives %s, changed %v", source, got.Source, changed)
		}
	}
}
