package registry

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

const sample = `format: 1
name: bot
source: git.example.com/agents/bot
keywords: [review, 2026]
releases:
  - version: 1.0.0
    tag: v1.0.0
    commit: 0123456789012345678901234567890123456789
    yanked: true
`

func TestEntriesAsPeopleSaveThem(t *testing.T) {
	w := newWorld(t)
	home := w.set().home
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	w.ok(err)
	for _, text := range []string{
		sample, "\ufeff" + sample, utf16, strings.ReplaceAll(sample, "\n", " \r\n\r\n"), "---\n" + sample + "signers:\n",
		strings.NewReplacer("format: 1", `Format: "1"`, "name: bot", "NAME: Bot", "true", "Yes", "version: ", "Version: v").Replace(sample),
	} {
		e, err := parseEntry(home, "bot", []byte(text))
		w.ok(err)
		r := e.Releases[0]
		w.equal([]any{e.Name, e.src.Location, e.Keywords, r.Version, r.Commit, r.Yanked},
			[]any{"bot", "https://git.example.com/agents/bot", []string{"review", "2026"}, "1.0.0", strings.Repeat("0123456789", 4), true})
	}
}

func TestValuesAreTextAndOneIsAList(t *testing.T) {
	w := newWorld(t)
	home := w.set().home
	for typed, want := range map[string][]string{"alerts": {"alerts"}, "1.10": {"1.10"}, "[=, !x y]": {"=", "y"}} {
		e, err := parseEntry(home, "bot", []byte(strings.Replace(sample, "[review, 2026]", typed, 1)))
		w.ok(err)
		w.equal(e.Keywords, want)
	}
}

func TestFaultsInAnEntryAreNamedWithTheirLine(t *testing.T) {
	w := newWorld(t)
	home := w.set().home
	for _, tc := range [][3]string{
		{"format: 1", "later: 1\nformat: 3", ":2: it has format 3"},
		{"format: 1", "", `"format: 1" is missing`},
		{"name: bot", "name: other", `:2: "name" has to be bot`},
		{"name: bot", "name: bot\nName: bot", `:3: key "name" appears again`},
		{"keywords", "signer", `:4: unknown key "signer"`},
		{"keywords", "signers", ":4: signer 1: it is not an SSH public key"},
		{"[review, 2026]", "{review: 1}", ":4: keywords has to be a list"},
		{"keywords", "keyword", `:4: unknown key "keyword"; did you mean "keywords"?`},
		{"[review, 2026]", "[review", "profiles/bot.yaml:"},
		{"git.example", "https://me:s3cret@git.example", ":3: the address is not"},
		{"agents/bot", "agents/bot#main", ":3: the address is not"},
		{"agents/bot", "agents/bot\npath: ../up", "leads out"},
		{"version: 1.0.0", "version: 1.0", ":6: \"1.0\" is not a version"},
		{"tag: v1.0.0", "tag: v11.0.0", ":7: tag \"v11.0.0\" does not name version 1.0.0"},
		{"commit: 01", "commit: ", ":8: the commit of 1.0.0"},
		{"true", "maybe", ":9: releases.0.yanked has to be true or false"},
		{"yanked: true", "revoked: false", `:9: "revoked" has to be the reason`},
		{"yanked: true", "revoked:", `:9: "revoked" has to be the reason`},
		{"true\n", "true\n  - {version: 1.0.0+b, tag: 1.0.0+b, commit: " + strings.Repeat("a", 40) + "}", ":10: version 1.0.0 is listed twice"},
	} {
		_, err := parseEntry(home, "bot", []byte(strings.Replace(sample, tc[0], tc[1], 1)))
		if w.fails(err, tc[2]); strings.Contains(err.Error(), "s3cret") {
			t.Errorf("a password is shown: %v", err)
		}
	}
}

func TestTheUsersList(t *testing.T) {
	w := newWorld(t)
	s, ctx := w.set(), t.Context()
	text := "# mine\r\nformat: 1\r\nRegistries:\r\n  - {name: ACME, url: " + w.keeper.URL() + "} # work\r\n"
	w.ok(os.WriteFile(s.listFile(), []byte(text), 0o600))
	w.ok(errOf(s.Add(ctx, "acme", w.keeper.URL())))
	w.fails(errOf(s.Add(ctx, "acme", w.keeper.Dir)), "a registry acme already")
	w.fails(errOf(s.Add(ctx, "a/b", w.keeper.Dir)), "name has to be")
	w.fails(errOf(s.Add(ctx, "beta", w.bot.URL())), "no default branch")
	w.tag("1.0.0", "")
	w.fails(errOf(w.set().Add(ctx, "beta", w.bot.URL())), "not a registry")
	w.fails(s.Remove(ctx, "beta"), "there is no registry beta", "known: acme")
	w.equal(w.read(s.listFile()), text)

	w.ok(errOf(s.Add(ctx, "beta", w.keeper.Dir)))
	w.ok(s.Remove(ctx, "Beta"))
	w.equal(w.read(s.listFile()), text)

	w.ok(os.WriteFile(s.listFile(), []byte("format: 2\n"), 0o600))
	w.fails(errOf(s.List()), "registries.yaml:1", "upgrade")
}

func TestRelativePathsStartAtConfigDir(t *testing.T) {
	w := newWorld(t)
	home := w.set().home
	w.ok(errOf(Init(t.Context(), home, "ours", "")))
	report, err := Check(t.Context(), home, "ours", true)
	w.ok(err)
	w.equal(report.Errors, []Finding{})
	w.ok(errOf(Site(home, "ours", "public")))
	w.mentions([]string{w.read(filepath.Join(w.dir, "public", "index.html"))}, "ours")
	w.equal(exists(filepath.Join(w.dir, "ours", infoFile)), true)
}

func TestInitAndTheExamplePassCheck(t *testing.T) {
	w := newWorld(t)
	home, dir := w.set().home, filepath.Join(w.dir, "Our Agents")
	gittest.Files{"README.md": "mine\n"}.Write(t, dir)
	info, err := Init(t.Context(), home, dir, "")
	w.ok(err)
	w.equal([]string{info.Name, w.read(filepath.Join(dir, "README.md"))}, []string{"our-agents", "mine\n"})
	w.fails(errOf(Init(t.Context(), home, dir, "")), "a registry already")

	example, err := filepath.Abs("../../examples/registry")
	w.ok(err)
	for dir, profiles := range map[string]int{dir: 0, example: 4} {
		report, err := Check(t.Context(), home, dir, true)
		w.ok(err)
		w.equal([]any{report.Profiles, report.Errors, report.Warnings}, []any{profiles, []Finding{}, []Finding{}})
	}
}
