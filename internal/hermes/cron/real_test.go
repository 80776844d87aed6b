package cron

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/soul"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

// TestRealHermes runs when HERMES_BIN names a hermes command.
func TestRealHermes(t *testing.T) {
	bin := os.Getenv("HERMES_BIN")
	if bin == "" {
		t.Skip("HERMES_BIN is not set")
	}
	expect.POSIX(t)
	environ := []string{"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(bin) + ":/usr/bin:/bin"}
	h, err := hermes.FindHome(environ)
	expect.NoError(t, err)
	run := func(args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), bin, args...)
		cmd.Env = environ
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("hermes %v: %v\n%s", args, err, out)
		}
		return string(out)
	}
	read := func(path string) []byte {
		t.Helper()
		data, err := os.ReadFile(filepath.Join(h.Root, path))
		expect.NoError(t, err)
		return data
	}

	shipped, _, err := Shipped("cron/a.yaml", []byte(`
- {id: named, prompt: p, schedule: 0 9 * * MON, skill: notes, repeat: 3, model: m, deliver: discord}
- {id: interval, script: a.sh, no_agent: true, schedule: 30m}
- {id: once, prompt: p, schedule: 2099-01-02 03:04}
`))
	expect.NoError(t, err)
	var jobs []Job
	for _, job := range shipped {
		jobs = append(jobs, New(job.Authored(), noon))
	}
	expect.Write(t, h.Root, hermes.JobsFile, string(Encode(jobs, time.Time{})))
	expect.Equal(t, "paused jobs listed", strings.Count(run("cron", "list", "--all"), "[paused]"), 3)

	for _, job := range jobs {
		run("cron", "resume", job.ID())
	}
	run("cron", "edit", "interval", "--schedule", "every 30m")
	run("cron", "pause", "named")
	rewritten, err := Parse(read(hermes.JobsFile))
	expect.NoError(t, err)
	expect.Equal(t, "jobs", ids(rewritten), "named interval once")
	for i, job := range rewritten {
		expect.Data(t, job.ID(), job.Authored(), string(keyed.JSON(shipped[i].Authored())))
		expect.Equal(t, job.ID()+" enabled", job.Enabled(), i > 0)
		expect.Equal(t, job.ID()+" has a next run", job.Text("next_run_at") != "", true)
	}

	persona := string(read(hermes.SoulFile))
	expect.Equal(t, "stock soul", soul.IsStock([]byte("\ufeff"+persona+"\r\n")), true)
	expect.Equal(t, "edited soul", soul.IsStock([]byte(persona+" Be brief.")), false)

	version, err := h.AskVersion(t.Context())
	expect.NoError(t, err)
	expect.Equal(t, "version starts with", version[:2], "0.")
}
