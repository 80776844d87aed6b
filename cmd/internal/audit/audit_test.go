package audit

import (
	"bytes"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/CycloneDX/cyclonedx-go"
	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/revoked"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

type files = gittest.Files

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func openHome(t *testing.T, dir string) *distro.Home {
	home := must(distro.Open(distro.Config{Environ: gittest.Environ(dir), HermesVersion: "0.20.3"}))
	t.Cleanup(func() { _ = home.Close() })
	return home
}

func installAs(t *testing.T, home *distro.Home, source, name string) {
	must(must(install.Install(t.Context(), home, must(home.ParseSource(source)), install.Options{Name: name})).Apply(t.Context()))
}

func summary(r *Report) (lines []string) {
	for _, p := range r.Profiles {
		for _, item := range p.Items {
			lines = append(lines, fmt.Sprint(p.Name, ": ", item.Kind, " ", item.Name, " by ", item.By))
		}
		for _, s := range p.Skills {
			lines = append(lines, fmt.Sprint(p.Name, ": ", s.Path, " by ", s.By))
		}
	}
	for _, f := range r.Findings {
		lines = append(lines, fmt.Sprint(f.Profile, ": ", f.Rule, " ", f.Path))
	}
	return lines
}

func TestWhatHermesLoads(t *testing.T) {
	home := openHome(t, t.TempDir())
	const skill, script = "Do it.\n", "print(1)\n"
	files{
		"hermes-distro/policy.yaml":   "deny: [scripts, hooks]\n",
		"elsewhere/hook/handler.py":   script,
		"elsewhere/skills/a/SKILL.md": skill,
		"profiles/mine/config.yaml":   "skills: {external_dirs: [../../elsewhere/skills, absent, skills]}\n",
		// Only a bundled skill that is unedited is Hermes's own.
		"profiles/mine/skills/.bundled_manifest":         fmt.Sprintf("stock:%x\nedited:%[1]x\n", md5.Sum([]byte("SKILL.md"+skill+"run.py"+script))),
		"profiles/mine/skills/stock/SKILL.md":            skill,
		"profiles/mine/skills/stock/run.py":              script,
		"profiles/mine/skills/edited/SKILL.md":           skill,
		"profiles/mine/skills/edited/run.py":             "print(2)\n",
		"profiles/mine/skills/.dotted/SKILL.md":          skill,
		"profiles/mine/skills/.archive/old/SKILL.md":     skill,
		"profiles/mine/skills/.dotted/run.py":            script,
		"profiles/theirs/plugins/group/venv/plugin.yaml": "name: v\n",
		"profiles/theirs/plugins/other/venv/lib.py":      script,
		"profiles/mine/hooks/.keep":                      "",
		"profiles/mine/workspace/work.py":                script,
		"profiles/mine/memories/notes.py":                script,
		"profiles/theirs/SOUL.md":                        "Hi.\n",
		"profiles/theirs/distribution.yaml":              "name: theirs\nversion: 1.0.0\nsource: https://me:hunter2hunter2@example.com/a.git\n",
		"profiles/theirs/plugins/.p/__init__.py":         script,
	}.Write(t, home.Root())
	for link, to := range map[string]string{"linked": "../../../elsewhere/hook", "loop": ".", "dangling": "absent", "private": "../memories"} {
		if err := os.Symlink(to, filepath.Join(home.Root(), "profiles/mine/hooks", link)); err != nil {
			t.Skip(err)
		}
	}
	r := must(Run(t.Context(), home, Options{}))
	want := []string{
		"mine: config skills.external_dirs by hand", "mine: hook hooks/linked by hand", "mine: script skills/edited by hand",
		"mine: skills/.dotted by hand", "mine: skills/edited by hand", "mine: skills/stock by hermes", "mine: ../../elsewhere/skills/a by hand",
		"mine: script skills/.dotted by hand", "mine: deny.scripts skills/.dotted/run.py",
		"theirs: plugin plugins/.p by unknown", "theirs: plugin plugins/group by unknown",
		"mine: deny.hooks hooks/linked/handler.py", "mine: deny.scripts skills/edited/run.py",
		"mine: profile-unreadable hooks/private", "theirs: release-unrecorded distribution.yaml",
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(summary(r)))); diff != "" {
		t.Error(diff)
	}
	if all := fmt.Sprintf("%s%s%s", must(json.Marshal(r)), r.SARIF(), r.SBOM()); strings.Contains(all, "hunter2") {
		t.Errorf("a login is printed: %s", all)
	}

	type words struct{ Text string }
	var log struct {
		Runs []struct {
			Tool struct {
				Driver struct {
					Rules []struct{ ShortDescription, FullDescription, Help words }
				}
			}
		}
	}
	if err := json.Unmarshal(r.SARIF(), &log); err != nil || len(log.Runs[0].Tool.Driver.Rules) != 4 {
		t.Fatalf("%v: %s", err, r.SARIF())
	}
	for _, rule := range log.Runs[0].Tool.Driver.Rules {
		if min(len(rule.ShortDescription.Text), len(rule.FullDescription.Text), len(rule.Help.Text)) < 20 {
			t.Errorf("a rule lacks its words: %+v", rule)
		}
	}
}

func TestSBOM(t *testing.T) {
	remote := gittest.New(t)
	remote.Release("v1.0.0", files{
		"distribution.yaml": "name: bot\nversion: 1.0.0\n", "config.yaml": "mcp_servers: {a: {command: npx}}\n", "hooks/h/handler.py": "pass\n",
		"cron/jobs.json": `{"jobs": [{"id": "j", "prompt": "Go.", "schedule": "0 8 * * 1"}]}`, "skills/s/SKILL.md": "Do it.\n",
		"distribution.lock": fmt.Sprintf("format: 1\nextends: {source: acme/house, version: 2.0.0, commit: %s, license: MIT}\n", strings.Repeat("a", 40)),
	})
	var boms [][]byte
	for range 2 {
		home := openHome(t, t.TempDir())
		installAs(t, home, remote.URL(), "bot")
		files{"config.yaml": "a: b: c\n"}.Write(t, home.Root())
		boms = append(boms, must(Run(t.Context(), home, Options{})).SBOM())
	}
	if diff := cmp.Diff(string(boms[0]), string(boms[1])); diff != "" {
		t.Error(diff)
	}

	var bom cyclonedx.BOM
	if err := json.Unmarshal(boms[0], &bom); err != nil {
		t.Fatal(err)
	}
	if bot := (*bom.Components)[1]; bot.Version != "1.0.0" || len(*bot.Components) != 4 || bot.Pedigree == nil || bom.Compositions == nil {
		t.Errorf("something is missing: %s", boms[0])
	}
	module := bytes.TrimSpace(must(exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}", "github.com/CycloneDX/cyclonedx-go").Output()))
	const site = "http://cyclonedx.org/schema/"
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	for name, file := range map[string]string{"bom": "bom-1.6.schema.json", "spdx.schema.json": "spdx.schema.json", "jsf-0.82.schema.json": "jsf-0.82.schemax.json"} {
		text := must(os.ReadFile(filepath.Join(string(module), "schema", file)))
		if err := compiler.AddResource(site+name, must(jsonschema.UnmarshalJSON(bytes.NewReader(text)))); err != nil {
			t.Fatal(err)
		}
	}
	if err := must(compiler.Compile(site + "bom")).Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(boms[0])))); err != nil {
		t.Error(err)
	}
}

func TestARegistryIsAskedOnce(t *testing.T) {
	remote, index := gittest.New(t), gittest.New(t)
	remote.Release("v1.0.0", files{"distribution.yaml": "name: bot\nversion: 1.0.0\n", "SOUL.md": "Hi.\n"})
	serve := func(r *gittest.Repo) (*gittest.HTTPServer, string) {
		server := must(gittest.ServeHTTP(filepath.Dir(r.Dir)))
		t.Cleanup(server.Close)
		server.MakePublic()
		return server, server.URL + "/" + filepath.Base(r.Dir)
	}
	_, source := serve(remote)
	server, address := serve(index)
	entry := fmt.Sprintf("format: 1\nsource: %s\nreleases: [{version: 1.0.0, tag: v1.0.0, commit: %s}]\n", source, remote.Git("rev-parse", "HEAD"))
	index.Commit(files{"registry.yaml": "format: 1\nname: acme\n", "profiles/a.yaml": "name: a\n" + entry, "profiles/b.yaml": "name: b\n" + entry})
	dir := t.TempDir()
	home := openHome(t, dir)
	registry.Attach(home, map[string]string{"acme": address})
	for i, name := range []string{"a", "a", "b"} {
		installAs(t, home, "acme/"+name, fmt.Sprint("bot", i))
	}
	requests := func(opts Options) int64 {
		server.Traffic()
		if r := must(Run(t.Context(), openHome(t, dir), opts)); len(r.Findings) > 0 {
			t.Errorf("%+v", r.Findings)
		}
		n, _ := server.Traffic()
		return n
	}
	one, all, offline := requests(Options{Names: []string{"bot0"}}), requests(Options{}), requests(Options{Offline: true})
	if one == 0 || all != one || offline != 0 {
		t.Errorf("requests: %d for one profile, %d for all, %d offline", one, all, offline)
	}
}

func TestRulesAreAsDocumented(t *testing.T) {
	var table strings.Builder
	table.WriteString("|---|---|---|---|\n")
	for _, r := range rules {
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", r.id, r.severity, r.finds, r.remedy)
	}
	if !strings.Contains(string(must(os.ReadFile("../../../docs/audit.md"))), table.String()+"\n") {
		t.Errorf("docs/audit.md lacks this table:\n%s", table.String())
	}
}

func TestFaultsOfARelease(t *testing.T) {
	remote, index := gittest.New(t), gittest.New(t)
	remote.Release("v1.0.0", files{"distribution.yaml": "name: bot\nversion: 1.0.0\n", "config.yaml": "timezone: UTC\n"})
	commit := remote.Git("rev-parse", "HEAD")
	list := func(commit string) {
		entry := fmt.Sprintf("format: 1\nname: bot\nsource: %s\nreleases: [{version: 1.0.0, tag: v1.0.0, commit: %s}]\n", remote.URL(), commit)
		index.Commit(files{"registry.yaml": "format: 1\nname: acme\n", "profiles/bot.yaml": entry})
	}
	list(commit)
	const receipt = "profiles/bot/local/hermes-distro/receipt.json"
	pipe := func(name string) func(*testing.T, string) {
		return func(t *testing.T, root string) {
			_ = os.Remove(filepath.Join(root, name)) // mkfifo fails if it stays
			if err := exec.CommandContext(t.Context(), "mkfifo", filepath.Join(root, name)).Run(); err != nil || runtime.GOOS == "windows" {
				t.Skip("there are no pipes")
			}
		}
	}
	for _, c := range []struct {
		name, rule string
		damage     func(t *testing.T, root string)
	}{
		{"lost copy", "profile-unreadable", func(t *testing.T, root string) {
			id := blob.Sum(must(os.ReadFile(filepath.Join(root, "profiles/bot/config.yaml"))))
			if err := os.Remove(filepath.Join(root, filepath.Dir(receipt), "objects", id.String())); err != nil {
				t.Fatal(err)
			}
			if err := os.RemoveAll(filepath.Join(root, "hermes-distro/store")); err != nil {
				t.Fatal(err)
			}
		}},
		{"unsettled", "release-partial", func(t *testing.T, root string) {
			text := string(must(os.ReadFile(filepath.Join(root, receipt))))
			files{receipt: strings.Replace(text, "{", `{"unsettled": true,`, 1)}.Write(t, root)
		}},
		{"revocations cut short", "revocations-unreadable", func(t *testing.T, root string) {
			files{filepath.Base(revoked.File(root)): "{"}.Write(t, filepath.Dir(revoked.File(root)))
		}},
		{"piped manifest", "profile-unreadable", pipe("profiles/bot/distribution.yaml")},
		{"piped receipt", "profile-unreadable", pipe(receipt)},
		// It comes last, since it changes the registry.
		{"another commit", "release-unlisted", func(*testing.T, string) { list(strings.Repeat("a", 40)) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			home := openHome(t, dir)
			registry.Attach(home, map[string]string{"acme": index.URL()})
			installAs(t, home, "acme/bot", "bot")
			_ = home.Close() // so that its store can be removed
			c.damage(t, home.Root())
			findings := must(Run(t.Context(), openHome(t, dir), Options{})).Findings
			if len(findings) == 0 || slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule != c.rule }) {
				t.Errorf("want %s, got %+v", c.rule, findings)
			}
		})
	}
}
