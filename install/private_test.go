package install_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

// exported copies the profile as Hermes's export does, without anything that is
// named .env or auth.json, and returns a home that holds the copy.
func (w *world) exported() *world {
	w.t.Helper()
	other := newHome(w.t)
	w.check(fs.WalkDir(os.DirFS(w.dir), ".", func(name string, d fs.DirEntry, err error) error {
		switch omitted := filepath.Base(name) == ".env" || filepath.Base(name) == "auth.json"; {
		case err == nil && omitted && d.IsDir():
			return fs.SkipDir
		case err == nil && !omitted && !d.IsDir():
			other.edit(files{name: w.read(name)})
		}
		return err
	}))
	return other
}

// holding lists the profile's files that hold text.
func (w *world) holding(text string) (names []string) {
	w.t.Helper()
	w.check(fs.WalkDir(os.DirFS(w.dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && strings.Contains(w.read(name), text) {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func (w *world) wantNoneExported(key string) {
	w.t.Helper()
	if len(w.holding(key)) == 0 {
		w.t.Error("the key is lost")
	}
	if names := w.exported().holding(key); names != nil {
		w.t.Errorf("an export would hold the key in %v", names)
	}
}

// withSavedKey returns a profile whose inline key was saved by an update, and
// has been taken out of the config since.
func withSavedKey(t *testing.T, key string) *world {
	t.Helper()
	const config = "model:\n  api_key: ${KEY}\n\n\n\nagent:\n  max_turns: "
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "one", "config.yaml": config + "10\n"})
	w.install(w.repo.URL())
	w.edit(files{"config.yaml": strings.Replace(config, "${KEY}", key, 1) + "10\n"})
	w.release("1.1.0", files{"config.yaml": config + "20\n"})
	w.update()
	w.edit(files{"config.yaml": config + "20\n"})
	return w
}

func TestSavedKeysAreNotExported(t *testing.T) {
	t.Parallel()
	for _, secret := range []secretstest.Secret{secretstest.Recognisable(1)[0], secretstest.Shapeless(1)[0]} {
		w := withSavedKey(t, secret.Value)
		w.wantNoneExported(secret.Value)

		imported := w.exported()
		w.release("1.2.0", files{"SOUL.md": "two"})
		imported.update()
		imported.want("SOUL.md", "two")
	}
}

func TestRollbackRestoresASavedKey(t *testing.T) {
	t.Parallel()
	key := secretstest.Recognisable(2)[0].Value
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "one", "config.yaml": "model: {api_key: none}\n", "scripts/a.sh": "true\n"})
	w.install(w.repo.URL())
	mine := files{"config.yaml": "model: {api_key: " + key + "}\n", "scripts/a.sh": "KEY=" + key + "\n"}
	w.edit(mine)
	for range 2 { // the second round saves contents that are hidden already
		w.apply(w.profile().PlanRestore(t.Context(), "."))
		w.wantNoneExported(key)
		w.rollback(0)
		for name, content := range mine {
			w.want(name, content)
		}
	}
	if !strings.Contains(w.read(state+"history/2.json"), `"format": 2`) || strings.Contains(w.read(state+"history/1.json"), `"format": 2`) {
		t.Error("just the changes that need a hidden object must have format 2")
	}
}

func TestHiddenKeysGoWithTheirHistory(t *testing.T) {
	t.Parallel()
	key := secretstest.Recognisable(3)[0].Value
	w := withSavedKey(t, key)
	for range 11 {
		w.edit(files{"SOUL.md": "mine"})
		w.apply(w.profile().PlanRestore(t.Context(), "SOUL.md"))
	}
	if names := w.holding(key); names != nil {
		t.Errorf("the key outlived its history in %v", names)
	}
}

// A kill leaves the records marked, some of the objects moved, and no note of the scan.
func TestHidingIsResumed(t *testing.T) {
	t.Parallel()
	key := secretstest.Recognisable(4)[0].Value
	w := withSavedKey(t, key)
	hidden := w.holding(key)[0]
	w.check(os.Rename(filepath.Join(w.dir, hidden), filepath.Join(w.dir, strings.Replace(hidden, ".env/", "", 1))))
	w.edit(files{state + "scanned.json": `{"format": 1, "change": 1}`, state + "rescued/1": "api_key: " + key, state + "rescued/2": "plain"})
	w.profile()
	w.wantNoneExported(key)
	w.want(state+"rescued/2", "plain")
	if names := w.holding(key); len(names) != 3 {
		t.Errorf("want the config before and after the update, and the rescued file: %v", names)
	}
}

// TestRealHermesExportsNoSavedKey runs when HERMES_BIN names a hermes command.
func TestRealHermesExportsNoSavedKey(t *testing.T) {
	bin := os.Getenv("HERMES_BIN")
	if bin == "" {
		t.Skip("HERMES_BIN is not set")
	}
	hermes := func(w *world, args ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), bin, args...)
		cmd.Env = w.env
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("hermes %v: %v\n%s", args, err, out)
		}
	}
	key := secretstest.Shapeless(5)[0].Value // later versions of Hermes blank the shapes that they know
	w := withSavedKey(t, key)
	w.edit(files{"config.yaml": "model: {api_key: " + key + "}\n"})
	w.apply(w.profile().PlanRestore(t.Context(), "config.yaml"))

	archive, imported := filepath.Join(t.TempDir(), "bot.tar.gz"), newHome(t)
	hermes(w, "profile", "export", "bot", "-o", archive)
	hermes(imported, "profile", "import", archive)
	if names := imported.holding(key); names != nil || imported.profile().Receipt == nil {
		t.Errorf("the archive must hold the receipt, and has the key in %v", names)
	}

	backup, restored := filepath.Join(t.TempDir(), "backup.zip"), newHome(t)
	hermes(w, "profile", "rename", "bot", "other")
	hermes(w, "backup", "-o", backup)
	hermes(restored, "import", "--force", backup)
	hermes(restored, "profile", "rename", "other", "bot")
	restored.rollback(0)
	restored.want("config.yaml", "model: {api_key: "+key+"}\n")
}
