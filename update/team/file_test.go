package team_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/update/team"
)

func TestFileAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	bot := newBot(t, "1.1.0", "1.10.0")
	clean := "shared:\n  s:\n    source: URL\nprofiles:\n  a:\n    source: URL\n    ref: 1.10\n    uses: [s]\n    config: {x: é}\n"
	m := newMachine(t, "%s", strings.ReplaceAll(clean, "URL", bot.URL()))
	m.sync(team.Options{})
	m.has("a", "1.10.0")

	for name, text := range map[string]string{
		"BOM":      "\ufeff" + clean,
		"CRLF":     strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":   clean,
		"case":     strings.NewReplacer("profiles", "Profiles", " a:", " A:", "config", "Config", "[s]", "[S]").Replace(clean),
		"no list":  strings.Replace(clean, "[s]", "s", 1),
		"comments": "---\n# Ours\n\nformat: 1\nregistries:\n" + clean,
		"anchors":  "shared: {s: &s {source: 'URL'}}\nprofiles: {a: {<<: *s, ref: '1.10', uses: [s], config: {x: é}}}",
		"one line": strings.Replace(clean, "URL\n    ref: 1.10", "URL#1.10", 1),
	} {
		text = strings.ReplaceAll(text, "URL", bot.URL())
		if name == "UTF-16" {
			var err error
			text, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			check(t, err)
		}
		t.Log(name)
		m.describe("%s", text)
		m.idle(frozen)
	}
}

func TestFaultsInTheFile(t *testing.T) {
	t.Parallel()
	const profile, library = "profiles:\n  a:\n    source: ./a\n", "shared:\n  s:\n    source: ./s\n"
	m := newMachine(t, "")
	for text, want := range map[string]string{
		"":                                                      "yaml: the file names no profile",
		"- a":                                                   ":1: not valid YAML",
		"format: 3\nnovel: 1":                                   ":1: the file has format 3",
		"Format: 3\n" + profile:                                 ":1: the file has format 3",
		profile + "    use: s":                                  `:4: unknown key "use"; did you mean "uses"?`,
		profile + "    uses: {s: 1}":                            ":4: profiles.a.uses has to be a list",
		profile + "    ref: != 1.2":                             ":4: not valid YAML",
		"profile:\n  a: {}":                                     `:1: unknown key "profile"; did you mean "profiles"?`,
		"profiles:\n  - a":                                      ":1: profiles must be a mapping",
		"profiles:\n  a: ./a":                                   "{source: SOURCE}",
		"profiles:\n  a:\n    source:\u00a0./a":                 "no-break space",
		"profiles:\n  a:\n    Source:":                          ":3: the source of a is blank",
		"profiles:\n  a: {ref: v1}":                             ":2: a has no source",
		"profiles:\n  a:\n    sorce: x":                         `:3: unknown key "sorce"; did you mean "source"?`,
		"profiles:\n  a:\n    source: [x]":                      ":3: profiles.a.source must be one value",
		"profiles:\n  a:\n    source: ftp://x/":                 ":3: ftp:// is not",
		"profiles:\n  my bot: {source: ./a}":                    `:2: "my bot" is not a valid profile name`,
		"profiles:\n  default: {source: ./a}":                   ":2: the profile name \"default\" is reserved",
		"profiles: {a: {source: ./a#1, ref: 2}}":                "two refs",
		"registries:\n  acme: x\n" + profile:                    ":2: registry acme needs the URL",
		profile + "    ref: >=1.2":                              ":4: not valid YAML",
		profile + "    config: {x: .inf}":                       ":4: the config of a holds a value that cannot",
		profile + "    into: x":                                 `:4: unknown key "into"`,
		profile + "    config: on":                              ":4: profiles.a.config must be a mapping",
		profile + "    config: {agent.x: 1}":                    "agent: {x: ...}",
		profile + "  a: {source: ./b}":                          ":4: profiles.a appears twice",
		profile + "  A: {source: ./b}":                          `:4: "a" and "A" differ only in letter case`,
		profile + "    uses:\n    - s\n    - ss\n" + library:    `:6: a uses "ss", which is not under shared; did you mean "s"?`,
		library + "    into: ../profiles":                       `:4: "../profiles" is not a folder inside team/`,
		library + `    into: x\..\..`:                           "is not a folder inside",
		library + "    into: /srv":                              "is not a folder inside",
		library + "    into: ./":                                "is not a folder inside",
		library + "    into: Forms":                             "invalid name",
		library + "    into: a/b/c/d/e":                         "folders deep",
		library + "    into: libraries/t":                       "is kept for",
		library + "    into: x/\n  t: {source: ./t, into: x/y}": ":5: the folders of t (team/x/y) and s (team/x) overlap",
	} {
		m.describe("%s", text)
		m.fails(team.Options{}, want)
	}
}

func TestFaultsInTheLock(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "profiles: {a: {source: ./a}}")
	for text, want := range map[string]string{
		"":                                   "names no format",
		"format: 2\nnovel: 1":                "upgrade hermes-distro",
		"format: 1\n<<<<<<< HEAD\nprofiles:": "restore the lock",
		"format: 1\nprofiles:\n  a:\n    commit: abc1234":                    ":4: a is not locked to a whole commit id",
		"format: 1\nprofiles:\n  a:\n    commit: " + strings.Repeat("a", 40): "what a follows",
	} {
		gittest.Files{"hermes-team.lock": text}.Write(t, m.dir)
		m.fails(team.Options{}, "hermes-team.lock", want)
	}
}
