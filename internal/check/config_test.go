package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestSettingsOnWhichHermesFails(t *testing.T) {
	t.Parallel()
	home := must(distro.Open(distro.Config{Environ: gittest.Environ(t.TempDir()), HermesVersion: "0.18.2"}))
	defer home.Close()
	const server = "mcp_servers: {a: {url: 'https://example.com', headers: {Authorization: '%s'}}}"
	for _, c := range [][3]string{
		{"config.yaml", "provider:\n  name: x\n", "error config-provider"},
		{"config.yaml", "provider: openrouter\nplugins: {enabled: ~}\nagent: {system_prompt: '***'}", ""},
		{"config.yaml", "\ufeffplugins:\r\n  enabled: notes\r\n", "error config-plugins"},
		{"config.yaml", fmt.Sprintf(server, "Bearer ***"), "error config-masked"},
		{"config.yaml", fmt.Sprintf(server, "Bearer ${NOTE...KEN}"), "error config-masked"},
		{"config.yaml", "mcp_servers: {a: {command: '${userHome}${/}a', args: ['${workspaceFolder}']}}", ""},
		{"mcp.json", `{"a": {"url": "https://example.com/?key=***"}}`, "error config-masked, warning hermes-mcp-file"},
		{"cron/a.yaml", "{schedule: 0 9 * * *, prompt: p, timezone: UTC, enabled_toolsets: []}", "warning cron-no-tools, warning cron-time-zone, warning hermes-job-file"},
	} {
		remote := gittest.New(t)
		remote.Commit(gittest.Files{"distribution.yaml": "name: main\nversion: 1.0.0\n", "SOUL.md": "Help.\n", c[0]: c[1]})
		release := must(home.Resolve(t.Context(), distro.Source{Location: remote.Dir, Ref: "main"}, distro.ResolveOptions{}))
		repo := home.Repo(release.From())
		tree := source.Tree{Objects: repo, Root: must(repo.Commit(must(blob.ParseID(release.Commit)))).Tree}
		var got []string
		for _, f := range must(Run(t.Context(), tree, "", tree.ScanOptions(), Scanned{})).Found {
			got = append(got, fmt.Sprint(SeverityOf(f), " ", f.Rule))
		}
		expect.Equal(t, c[1], strings.Join(got, ", "), c[2])
	}
}
