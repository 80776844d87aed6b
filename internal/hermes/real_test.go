package hermes

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// TestRealHermes runs when HERMES_BIN names a hermes command.
func TestRealHermes(t *testing.T) {
	bin := os.Getenv("HERMES_BIN")
	if bin == "" {
		t.Skip("HERMES_BIN is not set")
	}
	needPOSIX(t)
	environ := []string{"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(bin) + ":/usr/bin:/bin"}
	h, err := FindHome(environ)
	check(t, err)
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
		check(t, err)
		return data
	}

	shipped, _, err := ShippedJobs("cron/a.yaml", []byte(`
- {id: named, prompt: p, schedule: 0 9 * * MON, skill: notes, repeat: 3, model: m, deliver: discord}
- {id: interval, script: a.sh, no_agent: true, schedule: 30m}
- {id: once, prompt: p, schedule: 2099-01-02 03:04}
`))
	check(t, err)
	var jobs []Job
	for _, job := range shipped {
		jobs = append(jobs, NewJob(job.Authored(), noon))
	}
	put(t, h.Root, JobsFile, string(EncodeJobs(jobs, time.Time{})))
	same(t, "paused jobs listed", strings.Count(run("cron", "list", "--all"), "[paused]"), 3)

	for _, job := range jobs {
		run("cron", "resume", job.ID())
	}
	run("cron", "edit", "interval", "--schedule", "every 30m")
	run("cron", "pause", "named")
	rewritten, err := ParseJobs(read(JobsFile))
	check(t, err)
	same(t, "jobs", ids(rewritten), "named interval once")
	for i, job := range rewritten {
		sameData(t, job.ID(), job.Authored(), string(keyed.JSON(shipped[i].Authored())))
		same(t, job.ID()+" enabled", job.Enabled(), i > 0)
		same(t, job.ID()+" has a next run", textAt(job.Map, "next_run_at") != "", true)
	}

	soul := string(read(SoulFile))
	same(t, "stock soul", IsStockSoul([]byte("\ufeff"+soul+"\r\n")), true)
	same(t, "edited soul", IsStockSoul([]byte(soul+" Be brief.")), false)

	version, err := h.AskVersion(t.Context())
	check(t, err)
	same(t, "version starts with", version[:2], "0.")
}
