package archive

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/share"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

func (u *user) exports(profile string, opts ExportOptions) *Exported {
	u.Helper()
	if opts.Output == "" {
		opts.Output = u.TempDir()
	}
	done, err := Export(u.Context(), u.home, profile, opts)
	check(u, err)
	return done
}

// refused returns the refusal of an export, which must leave no file.
func (u *user) refused(profile string, memories bool) string {
	u.Helper()
	out := u.TempDir()
	_, err := Export(u.Context(), u.home, profile, ExportOptions{Output: out, Memories: memories})
	if !errors.Is(err, distro.ErrRefused) {
		u.Fatalf("got %v, want a refusal", err)
	}
	wantEmpty(u.T, out)
	return whole(err)
}

func TestExportAndImportAUsedProfile(t *testing.T) {
	u := newUser(t)
	files := gittest.Files{"SOUL.md": "soul", "scripts/a.sh": "#!/bin/sh", "memories/MEMORY.md": "memory"}
	private := strings.Fields(".env .env.bak mcp-tokens/a.json google_token.json pairing/a sessions/a.json state.db local/mine local/hermes-distro/objects/a")
	for _, name := range private {
		files[name] = "{}"
	}
	u.has("bot", files)
	u.linkSkill("bot", "linked")

	done := u.exports("bot", ExportOptions{})
	if got := strings.Join(done.Paths, " "); got != "SOUL.md scripts/a.sh skills/linked/SKILL.md" {
		t.Errorf("packed %s", got)
	}
	for _, name := range append(private, "memories/") {
		reported := slices.ContainsFunc(done.LeftOut, func(o install.Omission) bool { return strings.HasPrefix(name, o.Path) })
		if !reported || strings.Contains(unpacked(done.File), name) {
			t.Errorf("%s is packed, or is not reported", name)
		}
	}

	done = u.exports("bot", ExportOptions{Memories: true})
	if got := strings.Join(done.Paths, " "); got != "SOUL.md memories/MEMORY.md scripts/a.sh skills/linked/SKILL.md" {
		t.Errorf("with memories, packed %s", got)
	}
	other := newUser(t)
	plan, err := other.imports(done.File, "")
	check(t, err)
	for _, name := range done.Paths {
		if other.read("bot", name) != u.read("bot", name) {
			t.Errorf("%s changed on the way", name)
		}
	}
	if len(plan.LeftOut) > 0 {
		t.Errorf("the import left out %v", plan.LeftOut)
	}
	if runtime.GOOS != "windows" && (must(os.Stat(done.File)).Mode() != 0o600 || must(os.Stat(other.path("bot", "scripts/a.sh"))).Mode()&0o100 == 0) {
		t.Error("the archive is not private, or the script is not executable")
	}
}

func TestExportTheDefaultProfileWithoutTheOthers(t *testing.T) {
	u := newUser(t)
	u.has("default", gittest.Files{"SOUL.md": "soul", "hermes-agent/run.py": "a", "profiles/bot/SOUL.md": "b"})
	if done := u.exports("default", ExportOptions{}); filepath.Base(done.File) != "default.tar.gz" || len(done.Paths) != 1 {
		t.Errorf("%+v", done)
	}
}

func TestExportTakesWhatTheReleaseShipped(t *testing.T) {
	u := newUser(t)
	gittest.Files{"src/distribution.yaml": "name: bot\n", "src/guides/a.md": "a"}.Write(t, u.dir)
	plan := must(install.Install(t.Context(), u.home, must(u.home.ParseSource(filepath.Join(u.dir, "src"))), install.Options{}))
	must(plan.Apply(t.Context()))
	u.has("bot", gittest.Files{"guides/private.md": "b"})
	if got := strings.Join(u.exports("bot", ExportOptions{}).Paths, " "); got != "distribution.yaml guides/a.md" {
		t.Errorf("packed %s", got)
	}
}

// Keys that can be taken out are: the recipient learns which variables to set.
func TestExportRewritesAndDeclaresEveryKindOfKey(t *testing.T) {
	keys := secretstest.All(1)
	config := "model:\n  api_key: " + keys[0].Value + " # the main one\nmcp_servers:\n  notes:\n    headers:\n      Authorization: Bearer " + keys[1].Value + "\n    env:\n"
	files := gittest.Files{".env": secretstest.EnvFile(keys[:1]), ".env.bak": secretstest.EnvFile(keys), ".env.example": "# Mine.\n"}
	for _, key := range keys[2:] {
		config += "      " + key.Env + ": " + strconv.Quote(key.Value) + "\n"
		for _, folder := range []string{"mcp-tokens/", "pairing/", "sessions/", "memories/", "logs/"} {
			files[folder+key.Kind] = key.Text
		}
	}
	files["config.yaml"], files["notes-"+keys[0].Value] = config, "left out, and so named in the report"
	u := newUser(t)
	u.has("bot", files)

	done := u.exports("bot", ExportOptions{})
	if leaked := secretstest.Leaked(unpacked(done.File)+fmt.Sprint(*done), keys); leaked != nil || len(keys) < 30 {
		t.Errorf("of %d kinds, leaked %v", len(keys), leaked)
	}
	if u.read("bot", "config.yaml") != config {
		t.Error("the profile itself was changed")
	}
	other := newUser(t)
	plan, err := other.imports(done.File, "")
	check(t, err)
	if len(plan.Variables) != len(keys) {
		t.Errorf("%d variables for %d keys", len(plan.Variables), len(keys))
	}
	config, template := other.read("bot", "config.yaml"), other.read("bot", ".env.example")
	for _, v := range plan.Variables {
		if !v.Required || !strings.Contains(config, "${"+v.Name+"}") || !strings.Contains(template, v.Name+"=") {
			t.Errorf("%+v is not both used and declared", v)
		}
	}
	if !strings.Contains(config, "${"+keys[0].Env+"} # the main one") {
		t.Errorf("config.yaml:\n%s", config)
	}
}

func TestExportRefusesEveryKindOfKeyInEveryPlace(t *testing.T) {
	keys := secretstest.All(2)
	files := gittest.Files{".env": secretstest.EnvFile(secretstest.Shapeless(2))}
	var places, jobs []string
	for _, key := range keys {
		for _, place := range []string{"skills/" + key.Kind + "/SKILL.md", "scripts/" + key.Kind + ".sh", "memories/" + key.Kind + ".md"} {
			files[place], places = key.Text, append(places, place)
		}
		jobs = append(jobs, fmt.Sprintf(`{"id": %q, "schedule": "every 2h", "prompt": %q}`, key.Kind, key.Text))
	}
	files["cron/jobs.json"], files["scripts/"+keys[0].Value] = "["+strings.Join(jobs, ",")+"]", ""
	u := newUser(t)
	u.has("bot", files)

	refusal := u.refused("bot", true)
	for _, place := range places {
		if !strings.Contains(refusal, place+":") {
			t.Errorf("%s is not refused", place)
		}
	}
	if n := strings.Count(refusal, "cron/jobs.json:"); n < len(keys) {
		t.Errorf("%d of %d prompts are refused", n, len(keys))
	}
	if leaked := secretstest.Leaked(refusal, keys); leaked != nil {
		t.Errorf("the refusal shows %v", leaked)
	}
}

func TestExportPassesPlaceholdersAndWaivers(t *testing.T) {
	u := newUser(t)
	u.has("bot", gittest.Files{
		"README.md": "sk-... YOUR_API_KEY xxxx ${KEY} https://user:password@host/",
		"SOUL.md":   secretstest.Recognisable(3)[0].Text,
	})
	_, rest, _ := strings.Cut(u.refused("bot", false), "fingerprint ")
	u.has("bot", gittest.Files{secrets.WaiverFile: rest[:strings.IndexAny(rest, " ]")]})
	if done := u.exports("bot", ExportOptions{}); !slices.Contains(done.Paths, "SOUL.md") {
		t.Errorf("packed %v", done.Paths)
	}
}

func TestExportDropsTheLoginOfASource(t *testing.T) {
	u, key := newUser(t), secretstest.Shapeless(4)[0].Value
	for source, want := range map[string]string{
		"https://ann:KEY@example.com/a/b.git":     "https://example.com/a/b.git",
		"https://KEY@example.com/a/b.git":         "https://example.com/a/b.git",
		"https://example.com/a/b.git?token=KEY":   "https://example.com/a/b.git",
		"ssh://git:KEY@example.com/a/b.git":       "ssh://git@example.com/a/b.git",
		"https://ann:KEY/KEY@example.com/a/b.git": "https://example.com/a/b.git",
		"git@example.com:a/b.git":                 "git@example.com:a/b.git",
	} {
		u.has("bot", gittest.Files{"distribution.yaml": "name: bot\nsource: " + strings.ReplaceAll(source, "KEY", key) + "\n"})
		done, other := u.exports("bot", ExportOptions{}), newUser(t)
		must(other.imports(done.File, ""))
		got := must(install.Open(t.Context(), other.home, "bot")).Manifest.Source
		if got != want || strings.Contains(unpacked(done.File)+fmt.Sprint(*done), key) {
			t.Errorf("%s became %q, or its key travelled", source, got)
		}
	}
}

func TestExportReplacesOnlyItsOwnArchive(t *testing.T) {
	u := newUser(t)
	u.has("bot", gittest.Files{"scripts/a": "a"})
	u.has("other", gittest.Files{"SOUL.md": "b"})
	inside := ExportOptions{Output: u.path("bot", "scripts")}
	if first, again := u.exports("bot", inside), u.exports("bot", inside); first.Replaced || !again.Replaced || len(again.Paths) != 1 {
		t.Errorf("first %+v, again %+v", first, again)
	}
	for _, taken := range []string{saved(t, []byte("thesis")), archiveOf(t, file("bot/state.db", "a backup")), u.exports("other", ExportOptions{}).File} {
		before := must(os.ReadFile(taken))
		_, err := Export(t.Context(), u.home, "bot", ExportOptions{Output: taken})
		wantError(t, err, "already exists")
		if !slices.Equal(before, must(os.ReadFile(taken))) {
			t.Errorf("%s was overwritten", taken)
		}
	}
	_, err := Export(t.Context(), u.home, "bot", ExportOptions{Output: filepath.Join(u.dir, "nowhere", "a.tgz")})
	wantError(t, err, "there is no folder")
}

func TestExportRefusesWhatCouldNotBeImported(t *testing.T) {
	u := newUser(t)
	u.has("bot", gittest.Files{"scripts/" + strings.Repeat("a/", 64) + "b": ""})
	_, err := Export(t.Context(), u.home, "bot", ExportOptions{Output: t.TempDir()})
	wantError(t, err, "more than 64 levels")
}

func TestOnlyTheScannedBytesArePacked(t *testing.T) {
	u, out := newUser(t), t.TempDir()
	for _, later := range []string{"SOUL", "so", "soul and a key", ""} {
		u.has("bot", gittest.Files{"SOUL.md": "soul"})
		files := must(share.Select(t.Context(), u.home.Hermes(), u.path("bot", ""), share.Options{}))
		u.has("bot", gittest.Files{"SOUL.md": later})
		wantError(t, write(t.Context(), filepath.Join(out, "a"), "bot", files.Files, files), "changed while")
		wantEmpty(t, out)
	}
}

func TestInterruptedExportLeavesNothing(t *testing.T) {
	u, out := newUser(t), t.TempDir()
	u.has("bot", gittest.Files{"SOUL.md": "soul"})
	for asks := 0; ; asks++ {
		_, err := Export(endingAfter(t, asks), u.home, "bot", ExportOptions{Output: out})
		if err == nil && asks > 0 {
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("after %d: %v", asks, err)
		}
		wantEmpty(t, out)
	}
}

func TestRelativePathsStartAtTheHomesDir(t *testing.T) {
	u, dir := newUser(t), t.TempDir()
	u.has("bot", gittest.Files{"SOUL.md": "soul\n"})
	home := must(distro.Open(distro.Config{Environ: gittest.Environ(u.dir), Dir: dir, HermesVersion: "0.18.2"}))
	defer home.Close()
	check(t, os.Mkdir(filepath.Join(dir, "out"), 0o755))
	for output, want := range map[string]string{"": "bot.tar.gz", "a.tgz": "a.tgz", "out": "out/bot.tar.gz"} {
		if done := must(Export(t.Context(), home, "bot", ExportOptions{Output: output})); done.File != filepath.Join(dir, want) {
			t.Errorf("%q was written to %s", output, done.File)
		}
		check(t, must(OpenIn(t.Context(), home, want)).Close())
	}
	_, err := Export(t.Context(), home, "bot", ExportOptions{Output: "missing/"})
	wantError(t, err, "there is no folder "+filepath.Join(dir, "missing"))
}
