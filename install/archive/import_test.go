package archive

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

func TestImportKeepsDataAndDropsCredentials(t *testing.T) {
	kept := strings.Fields(`SOUL.md memories/MEMORY.md sessions/a.json state.db state.db-wal workspace/notes.md
		local/mine.txt skills/a/SKILL.md skills/.bundled_manifest knowledge/日本語.md`)
	dropped := map[string]string{
		".env.bak": "credential", "auth.json": "credential", "skills/a/.env": "credential", "MCP-Tokens/a.json": "credential",
		"google_token.json": "credential", "pairing/a": "credential", "workspace/meetings/node_token.json": "credential",
		".container-mode": "control file", "shell-hooks-allowlist.json": "control file",
		"gateway.pid": "runtime state", "cron/output/a/1.md": "runtime state",
		"local/hermes-distro/receipt.json": reasonLocal, "Local/Hermes-Distro/journal": reasonLocal,
		"home/.netrc": reasonLocal, "backups/a.zip": reasonLocal, "bin/tirith": reasonLocal,
		"skills/a/.git/config": reasonGit, "skills/a/__pycache__/a.pyc": reasonCache,
	}
	members := []member{special(tar.TypeDir, "bot/", ""), file("bot/.env", "KEY=theirs")}
	for _, name := range kept {
		members = append(members, file("bot/"+name, name))
	}
	for name := range dropped {
		members = append(members, file("bot/"+name, "private"))
	}
	u := newUser(t)
	plan, err := u.imports(archiveOf(t, members...), "")
	check(t, err)

	for _, name := range kept {
		if got := u.read("bot", name); got != name {
			t.Errorf("%s holds %q", name, got)
		}
	}
	for name, reason := range dropped {
		u.lacks("bot", name)
		if !slices.ContainsFunc(plan.LeftOut, func(o install.Omission) bool { return strings.HasPrefix(name, o.Path) && o.Reason == reason }) {
			t.Errorf("%s is not reported as %s", name, reason)
		}
	}
	if got := u.read("bot", ".env"); got != string(hermes.BlankEnv()) {
		t.Errorf(".env holds %q", got)
	}
	p := must(install.Open(t.Context(), u.home, "bot"))
	if history := must(p.History()); p.Receipt != nil || len(history) != 1 || history[0].Action != install.ActionImport {
		t.Errorf("receipt %v, history %v", p.Receipt, history)
	}
}

func TestImportDisarmsTheSettings(t *testing.T) {
	keys := secretstest.Shapeless(1)
	script, private := file("old/scripts/a.sh", "echo"), file("old/memories/USER.md", "Ann")
	script.Mode, private.Mode = 0o6777, 0o600
	u := newUser(t)
	plan, err := u.imports(archiveOf(t, script, private,
		file("old/config.yaml", "approvals: {mode: off}\nmcp_servers:\n  notes: {command: notes, env: {TOKEN: "+keys[0].Value+"}}\n"),
		file("old/profile.yaml", "\ufeffrole: setup\r\ndescription: Helps.\r\nrole: setup\r\n"),
		file("old/distribution.yaml", "name: old\nenv_requires: [{name: A_KEY}]\nsource: https://ann:"+keys[1].Value+"@example.com/a/b.git\n"),
		file("old/cron/jobs.json", `[{"id": "a", "prompt": "p", "schedule": {"kind": "interval", "minutes": 5}, "state": "paused",
			"next_run_at": "2020-01-01T00:00:00+00:00", "repeat": {"times": 3, "completed": 2}},
			{"id": "b", "prompt": "p", "schedule": {"kind": "interval", "minutes": 5}, "enabled": false, "state": "completed"}]`),
		file("old/plugins/model-providers/x/__init__.py", ""),
	), " New ")
	check(t, err)

	var capabilities []string
	for _, c := range plan.Capabilities {
		capabilities = append(capabilities, c.Kind+":"+c.Name)
	}
	want := "mcp-server:notes config:approvals.mode plugin:plugins/model-providers/x/__init__.py script:scripts/a.sh cron-job:a cron-job:b variable:A_KEY"
	if got := strings.Join(capabilities, " "); got != want {
		t.Errorf("capabilities: %s", got)
	}
	jobs := must(cron.Parse([]byte(u.read("new", hermes.JobsFile))))
	if jobs[0].Enabled() || keyed.As[string](jobs[0].Map, "next_run_at") != "" ||
		keyed.As[int64](jobs[0].Map, "repeat", "completed") != 2 || keyed.As[string](jobs[1].Map, "state") != "completed" {
		t.Errorf("jobs:\n%s", u.read("new", hermes.JobsFile))
	}
	if got := u.read("new", "profile.yaml"); strings.Contains(got, "role") || !strings.Contains(got, "Helps.") {
		t.Errorf("profile.yaml: %q", got)
	}
	if m := must(install.Open(t.Context(), u.home, "new")).Manifest; m.Name != "new" || m.Source != "https://example.com/a/b.git" {
		t.Errorf("manifest: %+v", m)
	}
	if leaked := secretstest.Leaked(fmt.Sprint(plan.Capabilities, plan.Warnings), keys); leaked != nil {
		t.Errorf("the plan shows %v", leaked)
	}
	if runtime.GOOS == "windows" {
		return
	}
	for name, want := range map[string]fs.FileMode{".env": 0o600, hermes.JobsFile: 0o600, "memories/USER.md": 0o600, "": fs.ModeDir | 0o700} {
		if got := must(os.Stat(u.path("new", name))).Mode(); got != want {
			t.Errorf("%q has mode %v", name, got)
		}
	}
	if got := must(os.Stat(u.path("new", "scripts/a.sh"))).Mode(); got&0o100 == 0 || !got.IsRegular() || got&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
		t.Errorf("the script has mode %v", got)
	}
}

func TestImportLeavesOutSettingsThatItCannotDisarm(t *testing.T) {
	u := newUser(t)
	plan, err := u.imports(archiveOf(t,
		file("bot/cron/jobs.json", `{"jobs": [1]}`), file("bot/profile.yaml", "role: ["), file("bot/distribution.yaml", "["), file("bot/config.yaml", "["),
	), "")
	check(t, err)
	u.lacks("bot", hermes.JobsFile, hermes.ProfileFile, hermes.ManifestFile)
	if len(plan.Warnings) != 3 || len(plan.LeftOut) != 3 || !strings.Contains(fmt.Sprint(plan.Capabilities), "not reviewed") {
		t.Errorf("warnings %q, left out %v, capabilities %v", plan.Warnings, plan.LeftOut, plan.Capabilities)
	}
}

func TestImportNeverFollowsLinks(t *testing.T) {
	u := newUser(t)
	gittest.Files{"outside/SKILL.md": "private"}.Write(t, u.dir)
	plan, err := u.imports(archiveOf(t,
		file("bot/SOUL.md", "soul"), special(tar.TypeSymlink, "bot/AGENTS.md", "SOUL.md"), special(tar.TypeLink, "bot/CLAUDE.md", "bot/SOUL.md"),
		special(tar.TypeFifo, "bot/pipe", ""), special(tar.TypeSymlink, "bot/skills/linked", u.dir+"/outside"),
	), "")
	check(t, err)
	u.lacks("bot", "AGENTS.md", "CLAUDE.md", "pipe", "skills/linked")
	if got, want := fmt.Sprint(plan.LeftOut), "[{AGENTS.md link} {CLAUDE.md link} {pipe not a regular file} {skills/linked link}]"; got != want {
		t.Errorf("left out: %s", got)
	}
}

func TestImportReadsWhatOtherProgramsWrite(t *testing.T) {
	plain := tarOf(file("bot/SOUL.md", "soul"))
	global := member{Header: tar.Header{Typeflag: tar.TypeXGlobalHeader, Name: "/tmp/GlobalHead", PAXRecords: map[string]string{"comment": "a"}}}
	for name, data := range map[string][]byte{
		"dot folder":    gzipOf(tarOf(special(tar.TypeDir, "./", ""), file("./bot//SOUL.md", "soul"), special(tar.TypeDir, "./bot/", ""))),
		"macOS":         gzipOf(tarOf(file("._Bot", "x"), file("Bot/._SOUL.md", "x"), file("Bot/SOUL.md", "soul"))),
		"global header": gzipOf(tarOf(global, file("bot/SOUL.md", "soul"))),
		"padded":        append(gzipOf(plain), make([]byte, 10240)...),
		"in two parts":  append(gzipOf(plain[:514]), gzipOf(plain[514:])...),
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			_, err := u.imports(saved(t, data), "")
			check(t, err)
			if got := u.read("bot", "SOUL.md"); got != "soul" {
				t.Errorf("SOUL.md holds %q", got)
			}
		})
	}
}

func TestImportRefusesAndLeavesNothing(t *testing.T) {
	soul := file("bot/SOUL.md", "soul")
	of := func(members ...member) []byte { return gzipOf(tarOf(append([]member{soul}, members...)...)) }
	flipped := of()
	flipped[len(flipped)-6] ^= 1
	for _, c := range []struct {
		data []byte
		want string
	}{
		{of(file("bot/../../evil", "")), `"bot/../../evil" could lead out`},
		{of(file("/bot/evil", "")), "could lead out"},
		{of(file(`bot/logs/..\..\evil`, "")), "could lead out"},
		{of(file("C:/evil", "")), "could lead out"},
		{of(file(`bot/local\hermes-distro`, "")), "backslash"},
		{of(file("bot/a/git~1/config", "")), "git would take this for a repository"},
		{of(file("bot/./SOUL.md", "other")), "SOUL.md: is in the archive twice"},
		{of(file("bot/SOUL.md/a", "")), "lies under SOUL.md"},
		{of(file("bot/a/b", ""), file("bot/a", "")), "a: is in the archive twice"},
		{of(special(tar.TypeSymlink, "bot/a", ".."), file("bot/a/b/c", "")), "a/b/c: lies under a,"},
		{of(file("bot/cron", "")), "cron: is a file"},
		{of(file("bot/local", "")), "local: is a file"},
		{of(file("other/SOUL.md", "")), "more than one top folder"},
		{of(file("config.yaml", "")), "is not in a folder"},
		{of(file("bot/"+strings.Repeat("a/", 64)+"b", "")), "more than 64 levels"},
		{of(file("bot/"+strings.Repeat("a", 5000), "")), "longer than 4096 bytes"},
		{of(promised("bot/state.db", 9<<30)), "gzip bomb does (reached at state.db)"},
		{of(promised("bot/logs/a", 1<<62)), "reached at logs/a"},
		{of(promised("bot/config.yaml", keyed.MaxSize+1)), "config.yaml: is larger than 8 MiB"},
		{of(promised("bot/state.db", 100)), "damaged or cut short"},
		{of()[:40], "damaged or cut short"},
		{flipped, "damaged or cut short"},
		{gzipOf(bytes.Repeat([]byte("text"), 200)), "damaged"},
		{gzipOf(tarOf()), "holds no profile"},
		{tarOf(soul), "not a .tar.gz"},
		{nil, "not a .tar.gz"},
		{gzipOf(tarOf(file("default/SOUL.md", ""))), "--name"},
		{gzipOf(tarOf(file("my bot/SOUL.md", ""))), "--name"},
	} {
		u := newUser(t)
		_, err := u.imports(saved(t, c.data), "")
		wantError(t, err, c.want)
		wantEmpty(t, u.dir)
	}
}

func TestImportNeedsAFreeName(t *testing.T) {
	u := newUser(t)
	in := archiveOf(t, file("default/SOUL.md", "theirs"))
	u.has("bot", gittest.Files{"SOUL.md": "mine"})
	u.has("default", gittest.Files{"profiles/.deleted/gone": "deleted\n"})

	if _, err := u.imports(in, "bot"); !errors.Is(err, install.ErrExists) || u.read("bot", "SOUL.md") != "mine" {
		t.Errorf("over an existing profile: %v", err)
	}
	for _, name := range []string{"default", "../bot"} {
		if _, err := u.imports(in, name); !errors.Is(err, problem.ErrUsage) {
			t.Errorf("as %s: %v", name, err)
		}
	}
	_, err := u.imports(in, "gone")
	check(t, err)
	if names := must(install.Names(u.home)); !slices.Contains(names, "gone") {
		t.Errorf("the tombstone still hides the profile: %v", names)
	}
}

// countdown is a context that ends once it has been asked so many times.
type countdown struct {
	context.Context
	left chan struct{}
	end  context.CancelFunc
}

func endingAfter(t *testing.T, asks int) context.Context {
	ctx, end := context.WithCancel(t.Context())
	return countdown{ctx, make(chan struct{}, asks), end}
}

func (c countdown) Err() error {
	select {
	case c.left <- struct{}{}:
	default:
		c.end()
	}
	return c.Context.Err()
}

func TestInterruptedImportLeavesNothing(t *testing.T) {
	in := archiveOf(t, file("bot/SOUL.md", "soul"), file("bot/memories/MEMORY.md", "memory"))
	u := newUser(t)
	for asks := 0; ; asks++ {
		ctx := endingAfter(t, asks)
		a, err := Open(ctx, in)
		if err == nil {
			var plan *install.Plan
			if plan, err = a.Import(ctx, u.home, ""); err == nil {
				_, err = plan.Apply(ctx)
			}
			check(t, a.Close())
		}
		if err == nil && asks > 0 {
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("after %d: %v", asks, err)
		}
		wantEmpty(t, u.dir)
	}
}

func TestImportStreams(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: imports a large archive")
	}
	const size = 32 << 20
	u, in := newUser(t), archiveOf(t, file("bot/state.db", strings.Repeat("0", size)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := u.imports(in, "")
	runtime.ReadMemStats(&after)
	check(t, err)
	if used := after.TotalAlloc - before.TotalAlloc; used > size/4 || must(os.Stat(u.path("bot", "state.db"))).Size() != size {
		t.Errorf("allocated %d bytes for a file of %d", used, size)
	}
}
