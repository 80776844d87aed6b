package policy

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

func mustParse(t testing.TB, text string) Set {
	t.Helper()
	p, err := Parse("policy.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return Set{p}
}

func wantRefusal(t *testing.T, err error, part string) {
	t.Helper()
	if !errors.Is(err, problem.ErrRefused) || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want a refusal with %q", err, part)
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "the file is empty",
		"# A comment.\n---\n":             "the file is empty",
		"\x00\x00\x00\x00":                "not valid YAML",
		"sources: [a":                     "not valid YAML",
		"format: 2\nnew: 1":               "policy.yaml:1: the file has format 2",
		"format: 1\nsorces: []":           `policy.yaml:2: unknown key "sorces"; did you mean "sources"?`,
		"format: 1\nSources:":             "policy.yaml:2: sources has no value",
		"mcp:\n  hosts:\n":                "policy.yaml:2: mcp.hosts has no value",
		"settings:\n  approvals.mode:":    "settings.approvals.mode has no value",
		"deny: [hooks]\ndeny: []":         "appears twice",
		"deny: []\n---\ndeny: [hooks]":    "not valid YAML",
		"deny:\n- hooks\n- plugin":        `policy.yaml:3: item 2 of deny: "plugin" is none of`,
		"sources:\n-":                     "an item of sources is empty",
		"sources: [https://a.example/x]":  "with no scheme",
		"sources: [git@a.example:x/y]":    "with no scheme",
		"sources: [a.example/x/../y]":     "with no scheme",
		"sources: [a.example]":            "with no scheme",
		"sources: [a.example/x**]":        "whole segments",
		"signers: [ssh-ed25519 AAAA...]":  "not an SSH public key",
		"mcp: {hosts: [https://a.b]}":     "no scheme, login or path",
		"mcp: {hosts: ['*example.com']}":  "domains of others",
		"mcp: {hosts: ['example*.com']}":  "domains of others",
		"mcp: {hosts: ['10.0.*.*']}":      "domains of others",
		"mcp: {commands: ['npx ** x']}":   "comes last",
		"settings: {'approvals.*': [on]}": "not a key of config.yaml",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := Parse("policy.yaml", []byte(text))
			wantRefusal(t, err, want)
		})
	}
}

func TestSampleAllowsAPlainProfile(t *testing.T) {
	sample, err := Read("../../examples/deploy/policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	found := judge(t, sample.Text, nil, tree{"SOUL.md": "Be kind."}, target.Profile)
	if found = append(found, mustParse(t, sample.Text).Release("https://git.example.com/agents/bot", "", "")...); len(found) > 0 {
		t.Error(found)
	}
}

// places gives an empty machine folder and Hermes root.
func places(t *testing.T) (root string) {
	t.Helper()
	was := SystemDir
	t.Cleanup(func() { SystemDir = was })
	SystemDir = filepath.Join(t.TempDir(), "hermes-distro")
	return t.TempDir()
}

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestEveryPolicyMustPass(t *testing.T) {
	root := places(t)
	if set, err := Load(root, Stored{}); set != nil || err != nil {
		t.Fatalf("with no file: %v, %v", set, err)
	}
	machine, home := filepath.Join(SystemDir, "policy.yaml"), filepath.Join(root, "hermes-distro", "policy.yml")
	write(t, machine, "\ufeff# Ours.\r\nSOURCES: a.example/**\r\n")
	write(t, home, "sources: ['*.example/agents/*']")
	set, err := Load(root, Stored{File: "team.yaml", Text: "sources: ['**/*/bot']"})
	if err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string][]string{
		"https://a.example/agents/bot":   nil,
		"https://b.example/agents/bot":   {machine + ":2"},
		"https://a.example/others/bot":   {home + ":1"},
		"https://b.example/agents/other": {machine + ":2", "team.yaml:1"},
	} {
		var got []string
		for _, b := range set.Release(source, "", "") {
			got = append(got, problem.Where(b.File, b.Line))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", source, diff)
		}
	}
}

func TestUnreadableFileRefuses(t *testing.T) {
	link := func(t *testing.T, name string) {
		t.Helper()
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.Symlink("nowhere", name)); err != nil {
			t.Skip(err)
		}
	}
	for want, spoil := range map[string]func(t *testing.T, file string){
		"it is behind a link": link,
		"that leads nowhere":  func(t *testing.T, file string) { link(t, filepath.Dir(file)) },
		"not a text file":     func(t *testing.T, file string) { write(t, filepath.Join(file, "inside"), "") },
		"the file is empty":   func(t *testing.T, file string) { write(t, file, "") },
		"permission denied": func(t *testing.T, file string) {
			write(t, file, "format: 1")
			if os.Geteuid() <= 0 || os.Chmod(file, 0) != nil {
				t.Skip("no mode keeps this user out")
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			root := places(t)
			spoil(t, filepath.Join(SystemDir, "policy.yaml"))
			_, err := Load(root, Stored{})
			wantRefusal(t, err, want)
		})
	}
}
