package distro

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestParseSource(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	gittest.Files{"bot/x": "", "c#/x": "", "my.bots/a/x": "", "github.com/you/bot/x": "", "работа/my bot/x": "", "repo/.git/x": ""}.Write(t, u.dir)
	in := func(name string) string { return filepath.Join(u.dir, name) }
	const hub = "https://github.com/you/bot"
	h := u.open()
	for text, want := range map[string][3]string{
		"github.com/you/bot":                              {hub},
		" GitHub.com/you/bot/\n":                          {hub},
		"github.com/you/bot//a/b/#>=1 <2":                 {hub, "a/b", ">=1 <2"},
		"github.com/you/bot#feature//x":                   {hub, "", "feature//x"},
		"github.com/you/bot//.":                           {hub, "."},
		"git.example.com:8443/a/b/c.git#pkg@1.0.0":        {"https://git.example.com:8443/a/b/c.git", "", "pkg@1.0.0"},
		"git.example.com/bot":                             {"https://git.example.com/bot"},
		"HTTPS://me:pa@ss@github.com/you/bot#v1":          {hub, "", "v1"},
		"https://token@github.com/you/bot":                {hub},
		hub + "?tab=readme-ov-file":                       {hub},
		hub + "/tree/main":                                {hub, "", "main"},
		hub + "/tree/v1.0.0/my%20bots/a#readme":           {hub, "my bots/a", "v1.0.0"},
		hub + "/blob/main/a/distribution.yaml":            {hub, "a", "main"},
		"gitlab.com/g/sub/bot/-/tree/main/a?ref_type=hea": {"https://gitlab.com/g/sub/bot", "a", "main"},
		"https://example.com/git/a/tree/bot.git":          {"https://example.com/git/a/tree/bot.git"},
		"git@github.com:you/bot.git//a#^1":                {"git@github.com:you/bot.git", "a", "^1"},
		"work:/srv/bot":                                   {"work:/srv/bot"},
		"git@[::1]:bot":                                   {"git@[::1]:bot"},
		"ssh://git:unused@host:2222/~me/bot//a":           {"ssh://git@host:2222/~me/bot", "a"},
		"file:///srv/my bot.git//a#main":                  {"file:///srv/my bot.git", "a", "main"},
		"file:///C:/bots/a":                               {"file:///C:/bots/a"},
		".":                                               {u.dir},
		"bot":                                             {in("bot")},
		"./bot/#v1":                                       {in("bot"), "", "v1"},
		`~/bot//a\b`:                                      {in("bot"), "a/b"},
		"c#":                                              {in("c#")},
		"my.bots/a":                                       {in("my.bots/a")},
		"работа/my bot":                                   {in("работа/my bot")},
		u.dir + "//repo":                                  {in("repo")},
	} {
		src, err := h.ParseSource(text)
		if got := [3]string{src.Location, src.Dir, src.Ref}; err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestParseSourceErrors(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h := u.open()
	for text, want := range map[string]string{
		"":                                      "empty",
		"a\x1b[2Jb":                             "control character",
		"--upload-pack=x":                       "cannot start",
		"ext::sh -c x":                          "cannot start",
		"ext://sh":                              "ext:// is not",
		"ssh://-oProxyCommand=x/a":              "not a valid URL",
		"https://github.com":                    "names no repository",
		"git@host:":                             "names no repository",
		"github.com/a/b//../c":                  "leads out",
		"github.com/a/b/blob/main/SOUL.md":      "that of a file",
		"acme/research-bot//sub#^1":             "takes no folder",
		"./missing":                             "not a directory",
		`C:\bots\missing`:                       "not a directory",
		`.\bots\missing`:                        "not a directory",
		"https://me:s3cret/x@host/a/b":          "%2F",
		"https://me:12/s3cret@host/a/b":         "%2F",
		"https://me:12#s3cret@host/a/b":         "%23",
		"https://me:s3cret@host:port/a":         "not a valid URL",
		"me:s3cret@github.com/you/bot":          "https://",
		"s3cret@github.com/you/bot":             "neither",
		"ftp://me:s3cret@example.com/bot":       "ftp:// is not",
		"https://me:s3cret@example.com/a//../b": "leads out",
	} {
		_, err := h.ParseSource(text)
		if message := u.fails(err, want); strings.Contains(message, "s3cret") {
			t.Errorf("%q: %s", text, message)
		}
	}
	if _, err := h.ParseSource("-x"); !errors.Is(err, problem.ErrUsage) {
		t.Errorf("got %v, want a usage error", err)
	}
}

func TestSourceNeverShowsAPassword(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const address = "https://me:s3cret@example.com/bot"
	parsed, err := u.open().ParseSource(address + "//a#v1")
	u.ok(err)
	u.equal(parsed.login.String(), "me:s3cret")
	u.equal(parsed.String(), "https://example.com/bot//a#v1")
	if text := fmt.Sprintf("%+v %#v %v", parsed, parsed, Source{Location: address}); strings.Contains(text, "s3cret") {
		t.Error(text)
	}
}

func FuzzParseSource(f *testing.F) {
	for _, seed := range []string{
		"github.com/you/bot//a#^1", "https://u:p@h/a/b/tree/x/y/z?q#f", "git@h:a//b", "ssh://u:p@[::1]:22/a",
		"file:///a//b#c", "ext::x", "-x", `C:\a`, "~/", ".//a", "a/b", "h.io:1/a/-/blob/m/distribution.yaml",
	} {
		f.Add(seed)
	}
	h := newUser(f).open()
	f.Fuzz(func(t *testing.T, text string) {
		src, err := h.ParseSource(text)
		if err != nil {
			return
		}
		if (src.Location == "") == (src.Name == "") || strings.HasPrefix(src.Location, "-") || helperForm().MatchString(src.Location) {
			t.Errorf("git would not take %q for an address", src.Location)
		}
		if address, err := url.Parse(src.Location); err == nil && address.User != nil {
			if _, has := address.User.Password(); has || isHTTP(src.Location) {
				t.Errorf("%q holds a login", src.Location)
			}
		}
		if src.Dir != "" && strings.Contains("/"+src.Dir+"/", "/../") || strings.HasPrefix(src.Dir, "/") {
			t.Errorf("the folder %q leads out", src.Dir)
		}
		if again, err := src.normal(); err != nil || again != src {
			t.Errorf("%v became %v, %v", src, again, err)
		}
	})
}
