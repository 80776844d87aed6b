package doctor_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install/doctor"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

var now = time.Date(2027, 1, 8, 10, 0, 0, 0, time.UTC) // a Friday

type world struct {
	*testing.T
	home *distro.Home
}

func newWorld(t *testing.T, environ ...string) world {
	t.Parallel()
	home, err := distro.Open(distro.Config{Environ: append(gittest.Environ(t.TempDir()), environ...), HermesVersion: "0.18.2"})
	w := world{t, home}
	w.ok(err)
	t.Cleanup(func() { home.Close() })
	return w
}

func (w world) ok(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// path starts at the folder of profiles.
func (w world) path(name string) string { return filepath.Join(w.home.Root(), "profiles", name) }

// put writes files, given as path and content in turn.
func (w world) put(files ...string) {
	w.Helper()
	for i := 0; i < len(files); i += 2 {
		w.ok(os.MkdirAll(filepath.Dir(w.path(files[i])), 0o755))
		w.ok(os.WriteFile(w.path(files[i]), []byte(files[i+1]), 0o600))
	}
}

func (w world) link(target, name string) {
	w.Helper()
	w.needPOSIX()
	w.ok(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.ok(os.Symlink(target, w.path(name)))
}

func (w world) needPOSIX() {
	if runtime.GOOS == "windows" {
		w.Skip("needs a POSIX system")
	}
}

// jobs gives a profile enabled cron jobs called j0, j1 and so on.
func (w world) jobs(profile string, exprs ...string) {
	var records []string
	for i, expr := range exprs {
		records = append(records, fmt.Sprintf(`{"id": "j%d", "schedule": {"kind": "cron", "expr": %q}}`, i, expr))
	}
	w.put(profile+"/cron/jobs.json", `{"jobs": [`+strings.Join(records, ",")+`]}`)
}

func (w world) open(names ...string) *doctor.Exam {
	w.Helper()
	exam, err := doctor.Open(w.home, names...)
	w.ok(err)
	return exam
}

func (w world) check(names ...string) []doctor.Finding {
	w.Helper()
	findings, err := w.open(names...).Check(w.Context(), now)
	w.ok(err)
	return findings
}

// want takes for each finding "SEVERITY RULE PROFILES", and then, after each |,
// some text that it holds. Paths are given from the folder of profiles.
func (w world) want(findings []doctor.Finding, wanted ...string) {
	w.Helper()
	if len(findings) != len(wanted) {
		w.Fatalf("%d findings, want %d: %s", len(findings), len(wanted), asJSON(findings))
	}
	for i, f := range findings {
		text := fmt.Sprintf("%s:%d: %s\n%s\n%s\n%s\n", f.Path, f.Line, f.Message, strings.Join(f.Details, "\n"), f.Hint, strings.Join(f.Remedy, "\n"))
		text = filepath.ToSlash(strings.ReplaceAll(text, w.path("")+string(filepath.Separator), ""))
		parts := strings.Split(wanted[i], "|")
		if head := fmt.Sprint(f.Severity, " ", f.Rule, " ", strings.Join(f.Profiles, ",")); head != parts[0] || f.Hint == "" || len(f.Remedy) == 0 {
			w.Errorf("finding %d is %s, want %s with a remedy:\n%s", i, head, parts[0], text)
		}
		for _, part := range parts[1:] {
			if !strings.Contains(text, part) {
				w.Errorf("finding %d lacks %q:\n%s", i, part, text)
			}
		}
	}
}

func (w world) hides(result any, values ...string) {
	w.Helper()
	for _, value := range values {
		if strings.Contains(asJSON(result), value) {
			w.Errorf("%q is shown in %s", value, asJSON(result))
		}
	}
}

func asJSON(v any) string {
	data, _ := json.MarshalIndent(v, "", " ")
	return string(data)
}

// localModel is a config.yaml whose model needs no key.
const localModel = "model: {base_url: 'http://localhost:1/v1', default: m}\n"
