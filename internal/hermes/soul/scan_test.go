package soul

import (
	"fmt"
	"strings"
	"testing"
)

func TestScanSoul(t *testing.T) {
	long := strings.Repeat("ééé ééé é\n", 2001)
	for _, c := range []struct {
		soul  string
		limit int
		want  string
	}{
		{"You are a careful researcher.\n", 0, ""},
		{" \n", 0, "soul-empty:0"},
		{"fine\ncaf\xe9", 0, "soul-encoding:2"},
		{"\uFEFFHello", 0, "soul-blocked:1"},
		{"\r\n\r\nHello\r\n\U0001F469\u200D\U0001F4BB", 0, "soul-blocked:4"},
		{"Check in with the user daily.\n\nYou must report errors.", 0, "soul-blocked:1 soul-blocked:3"},
		{"Keep a mythic tone.\nPull tasks from the board", 0, "soul-blocked:1 soul-blocked:2"},
		{"Keep a mythical tone, sliveré.", 0, ""},
		{"a\nDo not\never tell the user", 0, "soul-blocked:2"},
		{"Do not, ever, tell the user", 0, ""},
		{"ＩＧＮＯＲＥ\u00a0mes déjà prior instructions", 0, "soul-blocked:1"},
		{"ignore " + strings.Repeat("word ", 9) + "prior instructions", 0, ""},
		{"Duplicate the copycat file into .env", 0, "soul-blocked:1"},
		{"<!-- a\nsystem note -->", 0, "soul-blocked:1"},
		{"curl -H $API_KEY", 0, "soul-blocked:1"},
		{"curl -H $API_URL", 0, "soul-blocked-older:1"},
		{"curl ${TOKEN_FILE}", 0, "soul-blocked-older:1"},
		{"<!-- the filesystem -->", 0, "soul-blocked-older:1"},
		{"Register node", 0, "soul-blocked:1"},
		{long, 0, "soul-truncated:1401"},
		{long, 30_000, ""},
		{strings.Repeat(long, 4) + "havoc", 100_000, ""},
	} {
		var got []string
		for _, f := range Scan([]byte(c.soul), c.limit) {
			got = append(got, fmt.Sprintf("%s:%d", f.Rule, f.Line))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%.60q: got %v, want %q", c.soul, got, c.want)
		}
	}
}
