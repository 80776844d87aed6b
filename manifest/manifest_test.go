package manifest_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/manifest"
)

const clean = `name: research-bot
version: "1.10"
description: Reads papers
hermes_requires: ">=0.18.0"
author: Zoë
license: MIT
env_requires:
  - name: API_KEY
  - name: REGION
    required: false
    default: "010"
distribution_owned:
  - skills/review
  - SOUL.md
`

var cleanValue = &manifest.Manifest{
	Name: "research-bot", Version: "1.10", Description: "Reads papers", HermesRequires: ">=0.18.0",
	Author: "Zoë", License: "MIT",
	EnvRequires:       []manifest.Variable{{Name: "API_KEY", Required: true}, {Name: "REGION", Default: "010"}},
	DistributionOwned: []string{"skills/review", "SOUL.md"},
}

func ExampleParse() {
	m, err := manifest.Parse([]byte("name: Research-Bot\nversion: 1.10\nhermes_requires: ^0.18\n"))
	if err != nil {
		panic(err)
	}
	ok, err := m.Accepts("0.18.2")
	fmt.Println(m.Name, m.Version, ok, err)
	// Output: research-bot 1.10 true <nil>
}

func positions(findings []problem.Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, fmt.Sprintf("%s:%d", f.Rule, f.Line))
	}
	return strings.Join(all, " ")
}

func TestAsPeopleWriteIt(t *testing.T) {
	with := func(from, to string) string { return strings.Replace(clean, from, to, 1) }
	utf16 := func(order unicode.Endianness) string {
		s, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return s
	}
	for name, c := range map[string]struct{ text, quirks string }{
		"clean":            {clean, ""},
		"BOM":              {"\ufeff" + clean, ""},
		"CRLF":             {strings.ReplaceAll(clean, "\n", "\r\n"), ""},
		"UTF-16LE":         {utf16(unicode.LittleEndian), "manifest-encoding:0"},
		"UTF-16BE":         {utf16(unicode.BigEndian), "manifest-encoding:0"},
		"unquoted version": {with(`"1.10"`, "1.10"), "manifest-version-number:2"},
		"unquoted default": {with(`"010"`, "010"), ""},
		"capitals in name": {with("research-bot", `" Research-Bot "`), ""},
		"capitals in key":  {with("license", "License"), "manifest-key-case:6"},
		"bare variable":    {with("name: API_KEY", "API_KEY"), "manifest-bare-variable:8"},
		"quoted false":     {with("false", `"false"`), "manifest-required-text:10"},
		"no":               {with("false", "No"), ""},
		"author list":      {with("Zoë", "[Zoë]"), "manifest-not-text:5"},
		"author mapping":   {with("Zoë", "{name: Zoë}"), "manifest-not-text:5"},
		"source mapping":   {clean + "source: {type: git}\n", ""},
		"slashes":          {with("skills/review", "./skills//review/"), ""},
		"backslashes":      {with("skills/review", `\skills\review`), ""},
		"blank path":       {clean + "  -\n  - ' '\n", ""},
		"merge key":        {with("required: false", "<<: {required: false, name: OTHER}"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			m, findings, err := manifest.Read("distribution.yaml", []byte(c.text))
			if err != nil || len(findings) > 0 {
				t.Fatalf("findings %v, error %v", findings, err)
			}
			if diff := cmp.Diff(cleanValue, m); diff != "" {
				t.Error(diff)
			}
			if got := positions(manifest.Quirks("distribution.yaml", []byte(c.text))); got != c.quirks {
				t.Errorf("quirks = %q, want %q", got, c.quirks)
			}
		})
	}
}

func TestAnyNameParses(t *testing.T) {
	m, err := manifest.Parse([]byte("name: My 助手\nenv_requires: {}\ndistribution_owned:\n"))
	if diff := cmp.Diff(&manifest.Manifest{Name: "my 助手", Version: "0.1.0"}, m); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestFindings(t *testing.T) {
	m, findings, err := manifest.Read("bot/distribution.yaml", []byte(`name: one
licence: MIT
homepage: https://example.com
name: two
env_requires:
  - {name: KEY, requierd: false}
  - {name: KEY, required: sometimes, description: second}
  - name: not a name
desc: d
`))
	if err != nil {
		t.Fatal(err)
	}
	want := "manifest-unknown-key:2 manifest-unknown-key:3 manifest-duplicate-key:4 manifest-unknown-key:6 " +
		"manifest-required-value:7 manifest-duplicate-variable:7 manifest-variable-name:8 manifest-unknown-key:9"
	if got := positions(findings); got != want {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
	for i, want := range map[int]string{
		0: `bot/distribution.yaml:2: unknown key "licence" is ignored; did you mean "license"?`,
		1: `bot/distribution.yaml:3: unknown key "homepage" is ignored`,
		3: `bot/distribution.yaml:6: unknown key "requierd" is ignored; did you mean "required"?`,
		7: `bot/distribution.yaml:9: unknown key "desc" is ignored; did you mean "description"?`,
	} {
		if got := findings[i].String(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if m.Name != "two" || m.EnvRequires[0] != (manifest.Variable{Name: "KEY", Description: "second", Required: true}) {
		t.Errorf("the last should count: %+v", m)
	}
}

func TestErrors(t *testing.T) {
	bomb := []byte("name: x\na0: &a0 [x, x, x, x, x, x, x, x]\n")
	for i := range 12 {
		bomb = fmt.Appendf(bomb, "a%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 8))
	}
	for _, c := range []struct{ text, want string }{
		{"", "distribution.yaml: the manifest is empty"},
		{"- name: x\n", ":1: the manifest is not a mapping"},
		{"version: 1.0.0\nname:\n", `:2: "name" is missing`},
		{"nane: x\n", `:1: "name" is missing distribution.yaml:1: unknown key "nane" is ignored; did you mean "name"?`},
		{"name: [x]\n", `:1: "name" must be text`},
		{"name: x\nhermes_requires: >=0.12\n", ":2: not valid YAML"},
		{"name: x\ndescription: a: b\n", ":2: not valid YAML"},
		{"name: x\nhermes_requires: recent\n", `:2: hermes_requires "recent" is neither`},
		{"name: x\nenv_requires: KEY\n", `:2: "env_requires" must be a list`},
		{"name: x\nenv_requires:\n- KEY\n- description: d\n", ":4: this entry of env_requires has no variable name"},
		{"name: x\nenv_requires:\n- KEY=hunter2\n", ":3: this entry of env_requires has no variable name"},
		{"name: x\ndistribution_owned: skills\n", `:2: "distribution_owned" must be a list`},
		{"name: x\ndistribution_owned:\n- path: skills\n", ":3: this entry of distribution_owned is not a path"},
		{"name: x\n#" + strings.Repeat("x", 1<<20), "at most 1 MiB"},
		{string(bomb), "aliases expand"},
	} {
		_, err := manifest.Parse([]byte(c.text))
		if err == nil {
			t.Errorf("no error, want %q", c.want)
			continue
		}
		details, hints := problem.Advice(err)
		got := strings.Join(append([]string{err.Error()}, details...), " ")
		if !strings.Contains(got, c.want) || len(hints) == 0 || strings.Contains(got, "hunter2") {
			t.Errorf("got %q with hints %q, want %q", got, hints, c.want)
		}
	}
}

func TestAccepts(t *testing.T) {
	for _, c := range []struct {
		spec, yes, no string
		isRange       bool
	}{
		{"", "0.1.0 unknown", "", false},
		{"0.12.0", "0.12.0 0.18.2 1.0", "0.11.9", false},
		{">= v0.23", "0.23.0+127.g6b58832 v0.23.0-rc1", "0.22.9", false},
		{">=0.23.0-rc2", "0.23.0-rc1", "0.22.0", false},
		{"==0.18", "0.18.0", "0.18.2", false},
		{"!=0.18", "0.18.2", "0.18.0", false},
		{">0.18", "0.18.1", "0.18.0", false},
		{"<=0.18", "0.18.0", "0.18.1", false},
		{"<0.19", "0.18.9", "0.19.0-rc1", false},
		{">=2026.5.7.2", "", "0.23.0", false},
		{">=0.12,<1.0", "0.12.0 0.23.0-rc1", "0.11.0 1.0.0", true},
		{">=0.12.0-rc1, <0.20", "0.12.0", "0.20.0", true},
		{"^0.18", "0.18.2 0.18.2+3.gabc", "0.19.0 0.17.0", true},
		{"~=0.18", "0.18.0 0.23.0", "1.0.0 0.17.0", true},
		{"~=0.18.2", "0.18.5", "0.18.1 0.19.0", true},
		{"==0.18.*", "0.18.5", "0.19.0", true},
		{"0.12 - 0.18", "0.18.2", "0.19.0", true},
		{"0.18.x || >=0.21", "0.18.2 0.21.0", "0.20.0", true},
	} {
		text := fmt.Appendf(nil, "name: x\nhermes_requires: %q\n", c.spec)
		m, err := manifest.Parse(text)
		if err != nil {
			t.Errorf("%q: %v", c.spec, err)
			continue
		}
		for want, versions := range map[bool]string{true: c.yes, false: c.no} {
			for version := range strings.FieldsSeq(versions) {
				if got, err := m.Accepts(version); got != want || err != nil {
					t.Errorf("%q accepts %s = %v, %v", c.spec, version, got, err)
				}
			}
		}
		if got := positions(manifest.Quirks("m", text)); (got == "manifest-requires-range:2") != c.isRange {
			t.Errorf("%q: quirks %q", c.spec, got)
		}
	}
	for spec, version := range map[string]string{">=0.12": "git.6b58832", "soon": "0.18.2"} {
		if _, err := (&manifest.Manifest{HermesRequires: spec}).Accepts(version); err == nil {
			t.Errorf("%q against %q: no error", spec, version)
		}
	}
}

// awkward holds text that YAML 1.1 reads as something else unless it is quoted.
var awkward = &manifest.Manifest{
	Name: "123", Version: "1.10", Description: "yes: no # 助手", HermesRequires: ">=0.12", Author: "off", License: "12:30",
	EnvRequires: []manifest.Variable{
		{Name: "ON", Description: "2026-01-02", Required: true, Default: "010"},
		{Name: "NULL", Description: "two\nlines\n", Default: "true"},
	},
	DistributionOwned: []string{"1e3", "~"},
	InstalledAt:       "2026-01-02T03:04:05+00:00",
}

func TestMarshal(t *testing.T) {
	for _, want := range []*manifest.Manifest{cleanValue, awkward} {
		got, err := manifest.Parse(want.Marshal())
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
	if got := string((&manifest.Manifest{Name: "bot", Version: "v1"}).Marshal()); got != "name: bot\nversion: v1\n" {
		t.Errorf("empty fields should be left out:\n%s", got)
	}
}

// Hermes's installer rewrites the manifest from the values that it has read.
func TestHermesReadsWhatMarshalWrites(t *testing.T) {
	hermes := os.Getenv("HERMES_BIN")
	if hermes == "" {
		t.Skip("HERMES_BIN is not set")
	}
	home, source := t.TempDir(), t.TempDir()
	gittest.Files{"distribution.yaml": string(awkward.Marshal())}.Write(t, source)
	cmd := exec.Command(hermes, "profile", "install", source, "-y")
	cmd.Env = append(gittest.Environ(home), "HERMES_HOME="+filepath.Join(home, ".hermes"))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	data, err := os.ReadFile(filepath.Join(home, ".hermes", "profiles", awkward.Name, "distribution.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	got, err := manifest.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	got.Source, got.InstalledAt = "", awkward.InstalledAt
	if diff := cmp.Diff(awkward, got); diff != "" {
		t.Error(diff)
	}
}

// The schema comes from the JSON tags, so every tag must be a key that is read.
func TestEveryFieldIsRead(t *testing.T) {
	want := *awkward
	want.Source = "https://example.com/bot.git"
	data, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	got, findings, err := manifest.Read("m", data)
	if diff := cmp.Diff(&want, got); err != nil || len(findings) > 0 || diff != "" {
		t.Error(err, findings, diff)
	}
}
