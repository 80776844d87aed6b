package payload

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestPrivateFilesNeverInstall(t *testing.T) {
	p := renderGit(t, files{
		"distribution.yaml": named, "SOUL.md": "soul", "README.md": "readme",
		"skills/bin/run.sh": "#!/bin/sh", "skills/bin/.gitignore": "x", "skills/bin/memories/a.md": "a",

		".env": "x", ".env.bak": "x", "memories/MEMORY.md": "x", "memories/USER.md": "x", "mcp-tokens/a.json": "x",
		"pairing/a": "x", ".anthropic_oauth.json": "x", ".container-mode": "x", "Sessions/a": "x", "ſtate.db": "x",
		"skills/bin/.ENV": "x", "skills/bin/deep/auth.json": "x", "skills/.hub/lock.json": "x", "cron/output/a/1.md": "x",
		".github/workflows/ci.yml": "x", ".gitignore": "x",
	})
	equal(t, p.Files.Paths(), []string{"README.md", "SOUL.md", "skills/bin/.gitignore", "skills/bin/memories/a.md", "skills/bin/run.sh"})
	equal(t, leftOut(p), ".anthropic_oauth.json .container-mode .env .env.bak .github .gitignore Sessions cron/output mcp-tokens "+
		"memories pairing skills/.hub skills/bin/.ENV skills/bin/deep/auth.json ſtate.db")
	equal(t, p.LeftOut[2], problem.Omission{Path: ".env", Reason: "credential"})
	equal(t, rules(p.Findings), "")
	equal(t, p.Files["skills/bin/run.sh"], blob.File{ID: blob.Sum([]byte("#!/bin/sh")), Size: 9, Exec: true})
}

func TestDistributionOwned(t *testing.T) {
	p := render(t, files{
		"distribution.yaml": named + "distribution_owned: [./soul.md, skills/a/, /skills/b/SKILL.md, skills/a/x, .gitkeep,\n" +
			"  memories/, memories/a, gone, skills/gone, 'docs/*', ../up, README.md/x]\n",
		"SOUL.md": "s", "skills/a/SKILL.md": "a", "skills/a/x": "x", "skills/b/SKILL.md": "b", ".gitkeep": "", ".env.template": "A=\n",

		"config.yaml": "a: 1", "skills/b/extra": "x", "skills/c/SKILL.md": "x", "skills/c/more": "x", "memories/a": "x",
		"README.md": "x", "tests/bad-link": "-> /etc/passwd", "tests/bad\\name": "x",
	}, "", Options{})
	equal(t, p.Files.Paths(), []string{".env.EXAMPLE", ".gitkeep", "SOUL.md", "skills/a/SKILL.md", "skills/a/x", "skills/b/SKILL.md"})
	equal(t, leftOut(p), "README.md config.yaml memories skills/b/extra skills/c tests")
	equal(t, rules(p.Findings), "owned-omits-standard@config.yaml"+strings.Repeat(" owned-missing@distribution.yaml:2", 5)+" needed-not-installed@memories")
	equal(t, p.Findings[3].Message, `"docs/*" in distribution_owned matches nothing, as wildcards are not expanded`)

	p = render(t, files{"distribution.yaml": named + "distribution_owned: [./]", "a": "a", ".github/x": "x"}, "", Options{})
	equal(t, p.Files.Paths(), []string{"a"})
	equal(t, rules(p.Findings), "")
}

func TestStandardNamesInAnotherCase(t *testing.T) {
	p := render(t, files{
		"bot/Distribution.yaml": named, "bot/soul.md": "s", "bot/Conﬁg.yaml": "a: 1\n", "bot/Skills/a/SKILL.md": "a",
		"bot/Cron/Jobs.JSON": "[]", "bot/Notes.md": "n",
	}, "bot", Options{})
	equal(t, p.Files.Paths(), []string{"Notes.md", "SOUL.md", "config.yaml", "cron/jobs.json", "skills/a/SKILL.md"})
	equal(t, rules(p.Findings),
		"name-case@Conﬁg.yaml name-case@Cron name-case@Distribution.yaml name-case@Skills name-case@cron/Jobs.JSON name-case@soul.md")

	for want, all := range map[string]files{
		`soul.md: differs from "SOUL.md" only in letter case`:      {"SOUL.md": "a", "soul.md": "b"},
		`distribution.yaml: differs from "Distribution.yaml" only`: {"Distribution.yaml": named},
		"config.yaml: must be a file":                              {"config.yaml/a": "a"},
		"cron/jobs.json: must be a file":                           {"cron/jobs.json/a": "a"},
		".env.EXAMPLE: must be a file":                             {".env.EXAMPLE/a": "a"},
		"skills: must be a folder":                                 {"skills": "a"},
	} {
		_, err := try(t, all, "", Options{})
		refused(t, err, want)
	}
}

func TestLinksAndSubmodulesInGit(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(files{"distribution.yaml": named, "AGENTS.md": "rules", "inside": "AGENTS.md", "outside": "/etc/passwd"})
	with := func(mode, object string) (*Payload, error) {
		repo.Git("update-index", "--add", "--cacheinfo", mode+","+repo.Git("rev-parse", object)+",CLAUDE.md")
		repo.Git("commit", "-qm", "Link")
		objects, root := fetch(t, repo)
		return Render(t.Context(), objects, root, "", Options{})
	}
	p, err := with("120000", "HEAD:inside")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, contents(t, p)["CLAUDE.md"], "rules")
	_, err = with("120000", "HEAD:outside")
	refused(t, err, `CLAUDE.md: the link to "/etc/passwd" leads out of the repository`)
	if p, err = with("160000", "HEAD"); err != nil {
		t.Fatal(err)
	}
	equal(t, leftOut(p), "CLAUDE.md")
}

func TestLinksInAMonorepo(t *testing.T) {
	p := render(t, files{
		"profiles/a/distribution.yaml": "-> ../../common/bot.yaml",
		"profiles/a/.env.example":      "-> ../b/.env.example",
		"profiles/a/config.yaml":       "-> ../b/config.yaml",
		"profiles/a/skills/one":        "-> ../../../tools/one/",
		"profiles/a/skills/again":      "-> ./one",
		"profiles/a/notes.md":          "-> skills/one/../NOTES.md", // ".." is taken after the link, as a system would
		"profiles/a/peer":              "-> ../b",
		"profiles/a/memories":          "-> /nowhere",

		"profiles/b/distribution.yaml": named, "profiles/b/config.yaml": "a: 1\n", "profiles/b/.env.example": "A=\n",
		"profiles/b/memories/USER.md": "private", "profiles/b/google_token.json": "private",
		"common/bot.yaml": named, "tools/NOTES.md": "notes", "tools/broken": "-> nothing",
		"tools/one/SKILL.md": "one", "tools/one/more.md": "-> ../NOTES.md", "tools/one/.env": "private",
	}, "profiles/a", Options{})
	equal(t, contents(t, p), files{
		".env.EXAMPLE": "A=\n", "config.yaml": "a: 1\n", "notes.md": "notes",
		"skills/one/SKILL.md": "one", "skills/one/more.md": "notes", "skills/again/SKILL.md": "one", "skills/again/more.md": "notes",
		"peer/distribution.yaml": named, "peer/config.yaml": "a: 1\n", "peer/.env.example": "A=\n",
	})
	equal(t, leftOut(p), "memories peer/google_token.json peer/memories skills/again/.env skills/one/.env")
}

func TestBadLinks(t *testing.T) {
	for target, want := range map[string]string{
		"../../../x":                "leads out of the repository",
		`C:\Users\x`:                "leads out of the repository",
		"nothing":                   "leads to nothing",
		"../SOUL.md/x":              "leads to nothing",
		"link":                      "leads in a circle",
		".":                         "leads in a circle",
		"..":                        "leads in a circle",
		"../..":                     "leads in a circle",
		"../../ping":                "leads in a circle",
		"../.env":                   "never installs (credential)",
		"../memories":               "never installs (user-owned)",
		"../memories/a":             "never installs (user-owned)",
		"../../hop":                 "never installs (credential)",
		"../../mcp-tokens/a":        "never installs (credential)",
		"../../other/sessions/a":    "never installs (user-owned)",
		strings.Repeat("./", 3_000): "too long",
	} {
		_, err := try(t, files{
			"bot/distribution.yaml": named, "bot/docs/link": "-> " + target, "bot/SOUL.md": "s", "bot/.env": "x", "bot/memories/a": "x",
			"ping/to": "-> ../pong", "pong/to": "-> ../ping", "hop": "-> bot/.env", "mcp-tokens/a": "x",
			"other/distribution.yaml": named, "other/sessions/a": "x",
		}, "bot", Options{})
		refused(t, err, want)
		refused(t, err, "docs/link")
	}
}

func TestLibrary(t *testing.T) {
	all := files{
		"lib/tools/SKILL.md": "\ufeffa", "lib/mcp.json": "{}", "lib/Config.yaml": "***", "lib/.env.example": "A=",
		"lib/.env": "x", "lib/tools/auth.json": "x", "lib/mcp-tokens/a": "x", "lib/local/Hermes-Distro/lock": "x",
	}
	p := render(t, all, "lib", Options{Library: true})
	equal(t, contents(t, p), files{"tools/SKILL.md": "\ufeffa", "mcp.json": "{}", "Config.yaml": "***", ".env.example": "A="})
	equal(t, leftOut(p), ".env local/Hermes-Distro mcp-tokens tools/auth.json")
	if p.Manifest != nil || len(p.Rendered) > 0 {
		t.Errorf("manifest %v, %d rendered files", p.Manifest, len(p.Rendered))
	}

	all["lib/distribution.yaml"] = named + "distribution_owned: [tools]"
	equal(t, render(t, all, "lib", Options{Library: true}).Files.Paths(), []string{"tools/SKILL.md"})
}

func TestReadManifest(t *testing.T) {
	m := newMemory()
	root := m.tree(files{
		"a/distribution.yaml": "name: My 助手", "a/templates/distribution.yaml": named, "b/c/Distribution.yaml": named,
		"bad/distribution.yaml": "name: a\nb: c: d", "big/distribution.yaml": named + strings.Repeat("#", 1<<20),
		"yml/distribution.yml": named, "node_modules/x/distribution.yaml": named, "link": "-> a", "file": "x",
	})
	found, err := FindManifests(m, root)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, found, []string{"a", "b/c", "bad", "big"})

	for dir, want := range map[string]string{"a": "my 助手", "link": "my 助手", "b/c/": "bot"} {
		if got, err := ReadManifest(m, root, dir); err != nil || got.Name != want {
			t.Errorf("%s: got %v, %v", dir, got, err)
		}
	}
	for dir, want := range map[string]string{
		"": "has no distribution.yaml", "yml": "has no yml/distribution.yaml", "file": "has no folder", "../a": "has no folder",
		"bad": "distribution.yaml:2: not valid YAML", "big": "at most 1 MiB",
	} {
		_, err := ReadManifest(m, root, dir)
		refused(t, err, want)
		equal(t, errors.Is(err, fs.ErrNotExist), strings.HasPrefix(want, "has no"))
	}
}

func TestMissingObjectIsNotAMissingManifest(t *testing.T) {
	m := newMemory()
	for _, kind := range []blob.Kind{blob.Regular, blob.Folder, blob.Link} {
		_, err := Render(t.Context(), m, m.top(blob.Entry{Name: "a", Kind: kind, ID: blob.ID{1}}), "", Options{})
		refused(t, err, "the release is incomplete")
		equal(t, errors.Is(err, fs.ErrNotExist), false)
	}
}
