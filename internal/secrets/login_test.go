package secrets

import (
	"testing"
)

func TestWithoutLoginDropsOnlyTheLogin(t *testing.T) {
	for source, want := range map[string]string{
		"https://me:word@example.com/bot.git":    "https://example.com/bot.git",
		"https://example.com/bot.git?token=word": "https://example.com/bot.git",
		"https://me:12/rd@example.com/bot.git":   "https://example.com/bot.git",
		"https://example.com:8443/@team/bot.git": "https://example.com:8443/@team/bot.git",
		"ssh://git:word@example.com/bot.git":     "ssh://git@example.com/bot.git",
		"ssh://git@example.com/bot.git":          "ssh://git@example.com/bot.git",
		"https://example.com/@team/bot.git":      "https://example.com/@team/bot.git",
		"file:///srv/team@work/bot.git":          "file:///srv/team@work/bot.git",
		"git@example.com:team/bot.git":           "git@example.com:team/bot.git",
	} {
		if got := WithoutLogin(source); got != want {
			t.Errorf("%s gives %s", source, got)
		}
	}
}
