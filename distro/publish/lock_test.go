package publish_test

import (
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro/publish"
)

func TestCheckHoldsTheLockToTheManifest(t *testing.T) {
	const (
		commit   = "89e6c98d92887913cadf06b2adb97f26cde4849b"
		declared = "dependencies:\n  Tools: {source: 'https://example.com/t', ref: ^1, skills: [a, all/b]}\n"
		base     = "extends: {license: MIT, source: acme/house, commit: " + commit + "}\n"
		lock     = "format: 1\ndependencies:\n  tools:\n    source: https://example.com/t\n    ref: ^1\n    version: 1.2.0\n    tag: v1.2.0\n" +
			"    commit: " + commit + "\n    skills: [{name: a, path: a, folder: skills/a}, {name: b, path: all/b, folder: skills/b}]\n"
	)
	edit := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	a := newAuthor(t)
	for _, c := range []struct{ name, manifest, lock, want string }{
		{"missing", declared, "", "error lock-missing"},
		{"agreeing", declared, lock, ""},
		{"saved on Windows", declared, "\ufeff" + edit(lock, "\n", "\r\n"), ""},
		{"branch named like a range", edit(declared, "^1", "2.x"), edit(lock, "^1", "2.x", "    tag: v1.2.0\n", ""), ""},
		{"ids after a service's name", declared, lock + "    files:\n      - " + commit + " skills/a/bitly\n      - " + commit + " skills/a/z\n", ""},
		{"that service's key", declared, lock + "# bitly_token = " + commit + "\n", "secret secret-bitly"},
		{"no entry", declared + "extends: {source: acme/house}\n", lock, "error lock-mismatch lacks the base"},
		{"extra entry", declared, lock + base, "error lock-mismatch has the base"},
		{"source", edit(declared, "com/t", "com/u"), lock, "error lock-mismatch source"},
		{"ref", edit(declared, "^1", "^1.1"), lock, "error lock-mismatch for the ref"},
		{"version", declared, edit(lock, "1.2.0", "2.0.0"), "error lock-mismatch outside"},
		{"exact version", edit(declared, "^1", "1.1.0"), edit(lock, "^1", "1.1.0"), "error lock-mismatch outside"},
		{"commit", edit(declared, "^1", strings.Repeat("a", 40)), edit(lock, "^1", strings.Repeat("a", 40)), "error lock-mismatch outside"},
		{"more skills", edit(declared, "[a,", "[a, c,"), lock, `error lock-mismatch without "c"`},
		{"fewer skills", edit(declared, "[a,", "["), lock, `error lock-mismatch "a"`},
		{"login", declared, edit(lock, "//", "//someone@"), "error lock-login"},
		{"newer", declared, edit(lock, "format: 1", "format: 2"), "error lock-unreadable upgrade"},
		{"short commit", declared, edit(lock, commit, "89e6c98"), "error lock-unreadable"},
		{"another tool's", "", "[tool]\n", "warning lock-foreign"},
	} {
		tree := files{"distribution.yaml": manifestText + c.manifest, "SOUL.md": "Be brief.\n"}
		if c.lock != "" {
			tree["distribution.lock"] = c.lock
		}
		tree.Write(t, a.Dir)
		var got []string
		for _, f := range must(publish.Check(t.Context(), a.home, a.Dir)).Findings {
			got = append(got, strings.Join([]string{string(f.Severity), f.Rule, f.Message, f.Hint}, " "))
		}
		if len(got) != min(len(c.want), 1) {
			t.Errorf("%s: found %q, want %q", c.name, got, c.want)
		}
		wantAll(t, c.name+": "+strings.Join(got, "\n"), strings.Fields(c.want)...)
	}
}
