package manifest_test

import (
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
	"github.com/hermesdistro/hermes-distro/manifest"
)

func TestSetupKeys(t *testing.T) {
	const file = `name: bot
parameters:
  company: {description: Your company, required: yes, replaces: "[COMPANY]", in: [./SOUL.md, 'skills\pitch\SKILL.md']}
  depth: {choices: [1.10, no], config: skills.config.digest.depth}
  when: {Job: weekly-digest.schedule}
command_requires:
  - {name: ffmpeg, description: Cuts the clips, hint: apt install ffmpeg}
  - jq
next_steps: |
  Sign in: "calendar".
  Then chat.
renamed:
  env: {DESK_TOKEN: HELPDESK_TOKEN}
  config: {desk.queue: desk.default_queue}
`
	want := &manifest.Manifest{
		Name: "bot", Version: "0.1.0",
		Parameters: map[string]manifest.Parameter{
			"company": {Description: "Your company", Required: true, Replaces: "[COMPANY]", In: []string{"SOUL.md", "skills/pitch/SKILL.md"}},
			"depth":   {Choices: []string{"1.10", "no"}, Config: "skills.config.digest.depth"},
			"when":    {Job: "weekly-digest.schedule"},
		},
		CommandRequires: []manifest.Command{{Name: "ffmpeg", Description: "Cuts the clips", Hint: "apt install ffmpeg"}, {Name: "jq"}},
		NextSteps:       "Sign in: \"calendar\".\nThen chat.",
		Renamed: manifest.Renamed{
			Env: map[string]string{"DESK_TOKEN": "HELPDESK_TOKEN"}, Config: map[string]string{"desk.queue": "desk.default_queue"},
		},
	}
	for name, data := range map[string]string{
		"clean": file, "from Windows": "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"), "as installed": string(want.Marshal()),
	} {
		got, findings, err := manifest.Read("distribution.yaml", []byte(data))
		expect.NoError(t, err)
		expect.Equal(t, name, got, want)
		expect.Equal(t, name+": findings", len(findings), 0)
	}
}

func TestOwnUseOfSetupKeysOnlyWarns(t *testing.T) {
	for _, line := range []string{
		"parameters: [a, b]", "parameters: {temperature: 0.2}", "parameters: {a: {description: nowhere}}", "parameters: {a=b: {config: c}}",
		"parameters: {a: {replaces: [COMPANY]}}", "parameters: {a: {config: b, choices: {c: d}}}", "parameters: {<<: 1}",
		"command_requires: {git: 2}", "command_requires: [./run]", "command_requires: [{hint: none}]",
		"next_steps: {first: chat}", "next_steps: [{run: chat}]",
		"renamed: old-bot", "renamed: {env: [A]}", "renamed: {env: {A: PATH}}", "renamed: {config: {a: a}}", "renamed: {config: {a: b.}}",
	} {
		got, findings, err := manifest.Read("distribution.yaml", []byte("name: bot\n"+line))
		expect.NoError(t, err)
		expect.Equal(t, line, got, &manifest.Manifest{Name: "bot", Version: "0.1.0"})
		if len(findings) != 1 || findings[0].Rule != "manifest-ignored-value" || findings[0].Line != 2 {
			t.Errorf("%s: got %v", line, findings)
		}
	}
}
