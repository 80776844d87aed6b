package policy

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

const patterns = `
sources: [git.example.com/agents/**, "git.example.com:2222/ops/*", "git.example.com/mono//bots/*", /srv/agents/*]
mcp:
  hosts: ["*.example.com", "**.deep.example.net", "localhost:*", "[::1]:8080"]
  commands: ["npx -y @acme/*", "PATH=/opt/** uvx acme-* /srv/**", "/opt/run 'two words' ${HOME} **"]
`

var sources = map[string]bool{
	"https://git.example.com/agents/bot":            true,
	"https://git.example.com/agents/team/bot.git/":  true,
	"https://GIT.Example.com:443/agents/bot":        true,
	"ssh://git@git.example.com/agents/bot.git":      true,
	"git@git.example.com:agents/bot.git":            true,
	"ssh://git@git.example.com:2222/ops/bot":        true,
	"/srv/agents/bot":                               true,
	"file:///srv/agents/bot.git":                    true,
	"https://git.example.com.other.org/agents/bot":  false,
	"https://agit.example.com/agents/bot":           false,
	"https://gitxexample.com/agents/bot":            false,
	"https://git.example.com@other.org/agents/bot":  false,
	"https://other.org/git.example.com/agents/bot":  false,
	`https://other.org\@git.example.com/agents/bot`: false,
	"https://other.org#@git.example.com/agents/bot": false,
	"https://git.example.com./agents/bot":           false,
	"https://git.example.com:8443/agents/bot":       false,
	"https://git.example.com/Agents/bot":            false,
	"https://git.example.com/agents-old/bot":        false,
	"https://git.example.com/agents/../other/bot":   false,
	"https://git.example.com/agents/%2e%2e/bot":     false,
	"https://git.example.com/agents/..;/other/bot":  false,
	`https://git.example.com/agents/x\..\..\bot`:    false,
	"https://git.example.com/agents/bot?to=other":   false,
	"https://git.example.com/mono":                  false,
	"https://git.ex\u0430mple.com/agents/bot":       false,
	"https://${HOST}/agents/bot":                    false,
	"git.example.com@other.org:agents/bot":          false,
	"other.org:git.example.com/agents/bot":          false,
	"git@git.example.com:2222/ops/bot":              false,
	"git@git.example.com:agents/../bot":             false,
	"ssh://git@git.example.com:2222/ops/deep/bot":   false,
	"ssh://git@git.example.com/ops/bot":             false,
	"/git.example.com/agents/bot":                   false,
	"file://git.example.com/agents/bot":             false,
	"https://other.org/srv/agents/bot":              false,
	"file:///srv/agents/..":                         false,
	"file:///srv/agents/%2e%2e":                     false,
	Archive:                                         false,
	"":                                              false,
}

var urls = map[string]bool{
	"https://a.example.com/mcp?key=${KEY}":    true,
	"HTTPS://A.Example.COM:443":               true,
	"https://user:pass@a.example.com/":        true,
	"https://a.b.deep.example.net/":           true,
	"http://localhost:3000/":                  true,
	"http://[::1]:8080/":                      true,
	"https://example.com/":                    false,
	"https://aexample.com/":                   false,
	"https://a.b.example.com/":                false,
	"https://a.example.com.other.org/":        false,
	"https://a.example.com./":                 false,
	"https://a.example.com:8443/":             false,
	"https://a.example.com@other.org/":        false,
	"https://a.example.com:443@other.org/":    false,
	`https://other.org\.example.com/`:         false,
	`https://other.org\@a.example.com/`:       false,
	"https://other.org?.example.com":          false,
	"https://other.org#@a.example.com":        false,
	"https://other%2eorg%2f.example.com/":     false,
	"https://other\u3002org.example.com/":     false,
	"https://${HOST}.example.com/":            false,
	"https://${LOGIN}@a.example.com/":         false,
	"https://a.example.com${REST}":            false,
	"https://a.example.com\n.other.org/":      false,
	"${URL}":                                  false,
	"a.example.com":                           false,
	"https://other.org/https://a.example.com": false,
}

func passes(set Set, entry ...any) bool {
	return set[0].server(hermes.Servers(keyed.Of(hermes.ServersKey, keyed.Of("s", keyed.Of(entry...))))[0], "") == nil
}

func TestAddresses(t *testing.T) {
	set := mustParse(t, patterns)
	for source, want := range sources {
		if got := set.Release(source, "", "") == nil; got != want {
			t.Errorf("source %q: allowed is %v", source, got)
		}
	}
	for folder, want := range map[string]bool{"bots/a": true, "bots": false, "bots/a/b": false, "bots/..": false, "other/a": false} {
		if got := set.Release("https://git.example.com/mono.git", folder, "") == nil; got != want {
			t.Errorf("folder %q: allowed is %v", folder, got)
		}
	}
	for address, want := range urls {
		if got := passes(set, "url", address); got != want {
			t.Errorf("url %q: allowed is %v", address, got)
		}
	}
}

func TestCommands(t *testing.T) {
	set := mustParse(t, patterns)
	for line, want := range map[string]bool{
		"npx|-y|@acme/notes":                 true,
		"npx|-y|@acme/notes@1.2.0-rc.1":      true,
		"npx|-y|@acme/notes@latest":          true,
		"uvx|acme-notes==1.2|/srv/a/b":       true,
		"/opt/run|two words|${HOME}":         true,
		"/opt/run|two words|${HOME}|-x|${Y}": true,
		"npx|-y|@acme/notes|--call|sh":       false,
		"npx|-y|@acme/notes --call sh":       false,
		"npx -y @acme/notes":                 false,
		"npx|-y":                             false,
		"npx|-y|@acme/x@npm:other":           false,
		"npx|-y|@acme/x@github:other/x":      false,
		"npx|-y|@acme/x@other/x":             false,
		"npx|-y|@acme/x@.":                   false,
		"npx|-y|@acme/x@1.tgz":               false,
		"npx|-y|@acme/../x":                  false,
		"npx|-y|@acme/${NAME}":               false,
		"npx|-y|@acme-other/x":               false,
		"npx|-y|@ACME/x":                     false,
		"./npx|-y|@acme/x":                   false,
		"${NPX}|-y|@acme/x":                  false,
		"uvx|acme-notes|/srv/../etc":         false,
		"/opt/run|two|words|${HOME}":         false,
	} {
		var words []any
		for word := range strings.SplitSeq(line, "|") {
			words = append(words, word)
		}
		if got := passes(set, "command", words[0], "args", words[1:]); got != want {
			t.Errorf("%q: allowed is %v", line, got)
		}
	}
	npx, uvx := []any{"-y", "@acme/x"}, []any{"acme-x", "/srv/a"}
	for name, c := range map[string]struct{ got, want bool }{
		"a key":                    {passes(set, "command", "npx", "args", npx, "env", keyed.Of("TOKEN", "${TOKEN}")), true},
		"another registry":         {passes(set, "command", "npx", "args", npx, "env", keyed.Of("npm_config_registry", "x")), false},
		"the pattern's PATH":       {passes(set, "command", "uvx", "args", uvx, "env", keyed.Of("PATH", "/opt/bin")), true},
		"another pattern's PATH":   {passes(set, "command", "npx", "args", npx, "env", keyed.Of("PATH", "/opt/bin")), false},
		"a longer PATH":            {passes(set, "command", "uvx", "args", uvx, "env", keyed.Of("PATH", "/opt/x:/tmp")), false},
		"good url, bad command":    {passes(set, "url", "https://a.example.com", "command", "sh"), false},
		"bad url, good command":    {passes(set, "url", "https://other.org", "command", "npx", "args", npx), false},
		"an option for a star":     {passes(mustParse(t, "mcp: {commands: ['npx *']}"), "command", "npx", "args", []any{"-c"}), false},
		"no host is allowed":       {passes(mustParse(t, "mcp: {hosts: []}"), "url", "https://a.example.com"), false},
		"commands are left out":    {passes(mustParse(t, "mcp: {hosts: []}"), "command", "sh"), true},
		"a command that is a list": {passes(set, "command", []any{"npx"}, "args", npx), false},
	} {
		if c.got != c.want {
			t.Errorf("%s: allowed is %v", name, c.got)
		}
	}
}

func TestSigners(t *testing.T) {
	ours, other := "SHA256:"+strings.Repeat("a", 43), "SHA256:"+strings.Repeat("A", 43)
	for _, c := range []struct {
		policy, source, signer string
		want                   bool
	}{
		{"signers: [" + ours + "]", "/a", ours, true},
		{"signers: [" + ours + "]", "/a", other, false},
		{"signers: [" + ours + "]", "/a", "", false},
		{"signers: []", "/a", ours, false},
		{"signers: [unsigned]", "/a", other, false},
		{"sources: ['**']", "ssh://a.example:2222/b", "", true},
		{"sources: ['**']", "/a", "", false},
		{"sources: ['**', '/**']", Archive, "", false},
		{"{sources: archive, signers: [" + ours + "]}", Archive, "", false},
		{"{sources: archive, signers: unsigned}", Archive, "", true},
	} {
		if found := mustParse(t, c.policy).Release(c.source, "", c.signer); (found == nil) != c.want {
			t.Errorf("%+v: %v", c, found)
		}
	}
}

// FuzzAddress holds whatever passes to the reading of an independent parser.
func FuzzAddress(f *testing.F) {
	for _, seeds := range []map[string]bool{sources, urls} {
		for address := range seeds {
			f.Add(address)
		}
	}
	set := mustParse(f, "{sources: [git.example.com/agents/**], mcp: {hosts: ['*.example.com']}}")
	f.Fuzz(func(t *testing.T, address string) {
		u, err := url.Parse(strings.TrimSpace(address))
		if err != nil {
			return
		}
		name := strings.ToLower(u.Hostname())
		if passes(set, "url", address) && (!strings.HasSuffix(name, ".example.com") || strings.Count(name, ".") != 2) {
			t.Errorf("the url %q passes, and leads to %q", address, name)
		}
		inside := strings.HasPrefix(strings.TrimSuffix(path.Clean(u.Path), ".git")+"/", "/agents/")
		if u.Host != "" && set.Release(address, "", "") == nil && (name != "git.example.com" || !inside) {
			t.Errorf("the source %q passes, and leads to %q at %q", address, u.Path, name)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(patterns)
	f.Add("{deny: hooks, signers: unsigned, settings: {a.b: [1], c: {d: x}}}")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse("policy.yaml", []byte(text))
		if err != nil {
			wantRefusal(t, err, ErrUnreadable.Error())
		} else if found := (Set{p}).Release("https://a.example/b/../c", "", ""); p.sources != nil && found == nil {
			t.Errorf("%q allows a path with ..", text)
		}
	})
}
