package review

import (
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/target"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func TestChanges(t *testing.T) {
	contents := blob.Memory{}
	file := func(text string) blob.File { return contents.Add([]byte(text)) }
	files := []File{
		{
			Path: "config.yaml", Old: file("{mcp_servers: {a: {command: x, timeout: 1, env: {TOKEN: one}}}, approvals: {mode: manual}}"),
			New: file("{mcp_servers: {a: {command: x, env: {TOKEN: two}}}, base_url: 'https://me:pw@example.com'}"),
		},
		{Path: "cron/jobs.json", New: file(`[{"id": "j", "prompt": "Go.", "schedule": "0 9 * * *", "enabled": false}]`)},
		{Path: "distribution.yaml", New: file("{name: bot, env_requires: [{name: KEY, required: true}]}")},
		{Path: "hooks/a.py", From: "skills/a/a.py", Old: file("a"), New: file("a")},
		{Path: "skills/b/b.py", From: "skills/a/b.py", Old: file("b"), New: file("b")},
		{Path: "tools/run.sh", Old: file("1"), New: file("2")},
	}
	summary := func(in target.Kind) (lines []string) {
		found, err := Changes(files, contents, in)
		expect.NoError(t, err)
		for _, c := range found {
			lines = append(lines, strings.Join(append([]string{c.Rule, c.Path, c.Name, c.Change}, c.Details()...), "|"))
		}
		return lines
	}
	expect.Equal(t, "profile", summary(target.Profile), []string{
		`mcp-server|config.yaml|a|changed|env: {"TOKEN":"*** (changed)"}|  was: {"TOKEN":"***"}|timeout is removed`,
		"sends-elsewhere|config.yaml|base_url|new|https://***@example.com",
		"controls-approval|config.yaml|approvals.mode|removed|was: manual",
		"hook|hooks/a.py|hooks/a.py|new",
		"cron-job|cron/jobs.json|j|new|paused, daily at 09:00|prompt: Go.",
		"variable|distribution.yaml|KEY|new",
	})
	expect.Equal(t, "library", summary(target.Library), []string{"script|tools/run.sh|tools/run.sh|changed"})

	files = []File{{Path: "config.yaml", New: file("a: [")}}
	expect.Equal(t, "unparsed", summary(target.Profile), []string{"unparsed|config.yaml|config.yaml|new"})
}
