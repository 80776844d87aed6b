package install_test

import (
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

func TestDiffMasksWhatTheScanBlocks(t *testing.T) {
	t.Parallel()
	const script, inline = "skills/a/run.sh", "plain-looking7"
	w := newWorld(t)
	w.release("1.0.0", files{
		"SOUL.md": "Be brief.\n", "config.yaml": "note: one\n", "skills/a/SKILL.md": "A\n", script: "echo one\n",
		"cron/jobs.json": `[{"id": "j", "prompt": "p", "schedule": "1h"}]`,
	})
	w.install(w.repo.URL())

	all, own := secretstest.All(1), secretstest.Shapeless(1)
	pasted := []string{"echo two"}
	for _, s := range all {
		pasted = append(pasted, s.Text)
	}
	w.edit(files{
		".env": secretstest.EnvFile(own), script: strings.Join(pasted, "\n") + "\n",
		"config.yaml":          "note: use " + own[3].Value + "\nproxy: {auth: " + secretstest.Shapeless(2)[0].Value + "}\n",
		"cron/jobs.json":       `[{"id": "j", "prompt": "log in with ` + own[3].Value + `", "schedule": "1h"}]`,
		"skills/a/config.yaml": "user: ann\npassword: " + inline + "\n",
	})
	all = append(all, secretstest.Shapeless(2)[0], secretstest.Secret{Kind: "inline", Value: inline})

	check := func(diffs []install.Diff, err error, visible ...string) {
		t.Helper()
		w.check(err)
		var shown strings.Builder
		for _, d := range diffs {
			shown.WriteString(d.Patch)
		}
		if leaked := secretstest.Leaked(shown.String(), all); leaked != nil {
			t.Errorf("the diff shows %v", leaked)
		}
		for _, line := range visible {
			if !strings.Contains(shown.String(), line) {
				t.Errorf("the diff lacks %q:\n%s", line, &shown)
			}
		}
	}
	diffs, err := w.profile().Diff(t.Context())
	check(diffs, err, "+echo two\n", "+note: use [redacted]\n", "log in with [redacted]\n", "+user: ann\n+password: [redacted]\n")

	w.release("1.1.0", files{script: "echo three\n"})
	diffs, err = w.plan().Diff()
	check(diffs, err, "-echo two\n-[redacted]\n", "+echo three\n")
}
