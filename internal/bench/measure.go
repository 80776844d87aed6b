package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// The kinds of work, and who does them.
const (
	installing = "Install"
	updating   = "Update, 10 files changed"
	checking   = "Update, nothing new"

	withData = " beside user data"
	clone    = "git clone"
	hermes   = "Hermes"
)

// slow is the time, in milliseconds, beyond which Hermes is timed only once.
const slow = 10_000

type key struct {
	work, who string
	files     int
}

// bench holds the measurements. After the first error it does nothing more.
type bench struct {
	ctx         context.Context
	dir, hermes string
	programs    []string

	times map[key][]float64 // in milliseconds
	cpu   map[key][]float64 // user and system time, children included
	peaks map[string]int    // in MB
	err   error
}

func (b *bench) fail(err error) { b.err = cmp.Or(b.err, err) }

// measure lets the programs and the sizes take turns, so that a slow spell of
// the machine falls on all of them.
func (b *bench) measure(sizes []int, rounds int, heavy bool) {
	sources := map[int]source{}
	for _, n := range sizes {
		sources[n] = b.generate(n, 0)
	}
	var data string
	if heavy {
		data = b.userData()
	}
	for round := range rounds {
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round+1, rounds)
		for _, n := range sizes {
			s := sources[n]
			b.time(key{installing, clone, n}, b.fresh(), "git", "clone", "--quiet", "--depth=1", s.url(), "bot")
			for i := range b.programs {
				program := b.programs[(i+round)%len(b.programs)]
				b.story(program, program, n, s, "")
				if heavy {
					b.story(program+withData, program, n, s, data)
				}
			}
			if took := b.times[key{installing, hermes, n}]; b.hermes != "" && (took == nil || took[0] < slow) {
				b.story(hermes, b.hermes, n, s, "")
			}
		}
	}

	largest := sizes[len(sizes)-1]
	b.watchMemory(fmt.Sprintf("%d files", largest), sources[largest])
	if heavy {
		b.watchMemory("one 200 MB file", b.generate(30, 200<<20))
	}
}

// story installs the first release, updates to the second, and updates again.
// For the updates, the entries of the folder data lie in the profile.
func (b *bench) story(who, program string, files int, s source, data string) {
	home := b.fresh()
	profile := filepath.Join(home, "root", "profiles", "bot")
	b.show(s, false)
	b.time(key{installing, who, files}, home, program, "profile", "install", s.url(), "-y")
	if data != "" {
		b.fail(os.Remove(filepath.Join(profile, "sessions")))
		b.move(data, profile)
		defer b.move(profile, data)
	}
	b.show(s, true)
	b.time(key{updating, who, files}, home, program, "profile", "update", "bot", "-y")
	if text, _ := os.ReadFile(filepath.Join(profile, skillPath(0))); !bytes.HasSuffix(text, []byte("One more line.\n")) {
		b.fail(fmt.Errorf("%s did not update the profile", who))
	}
	repeats := 5 // it takes so little time that one run says little
	if who == hermes {
		repeats = 1
	}
	for range repeats {
		b.time(key{checking, who, files}, home, program, "profile", "update", "bot", "-y")
	}
}

// userData makes 100,000 session files and a 1 GB database.
func (b *bench) userData() string {
	dir := b.fresh()
	b.fail(os.Mkdir(filepath.Join(dir, "sessions"), 0o700))
	for i := 0; i < 100_000 && b.err == nil; i++ {
		b.fail(os.WriteFile(filepath.Join(dir, "sessions", fmt.Sprintf("%d.json", i)), []byte("{}"), 0o600))
	}
	b.fail(os.WriteFile(filepath.Join(dir, "state.db"), bytes.Repeat([]byte{1}, 1<<30), 0o600))
	return dir
}

func (b *bench) move(from, to string) {
	for _, name := range []string{"sessions", "state.db"} {
		b.fail(os.Rename(filepath.Join(from, name), filepath.Join(to, name)))
	}
}

func (b *bench) fresh() string {
	dir, err := os.MkdirTemp(b.dir, "")
	b.fail(err)
	return dir
}

func (b *bench) command(home string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = home, append(gittest.Environ(home), "HERMES_HOME="+filepath.Join(home, "root"))
	return cmd
}

func (b *bench) output(cmd *exec.Cmd) string {
	if b.err != nil {
		return ""
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.fail(fmt.Errorf("%s: %w\n%s", cmd, err, out))
	}
	return strings.TrimSpace(string(out))
}

func (b *bench) git(stdin io.Reader, args ...string) string {
	cmd := b.command(b.dir, append([]string{"git"}, args...)...)
	cmd.Stdin = stdin
	return b.output(cmd)
}

func (b *bench) time(k key, home string, argv ...string) {
	_ = exec.CommandContext(b.ctx, "sync").Run() // where there is one: no run pays for another's writes
	start := time.Now()
	cmd := b.command(home, argv...)
	b.output(cmd)
	b.times[k] = append(b.times[k], float64(time.Since(start).Microseconds())/1000)
	if state := cmd.ProcessState; state != nil {
		b.cpu[k] = append(b.cpu[k], (state.UserTime()+state.SystemTime()).Seconds()*1000)
	}
}

// watchMemory notes the first program's peak resident size in an install and an
// update, git's processes aside. It reads /proc, and so works only on Linux.
func (b *bench) watchMemory(name string, s source) {
	home := b.fresh()
	for i, args := range [][]string{{"install", s.url()}, {"update", "bot"}} {
		b.show(s, i > 0)
		cmd := b.command(home, append([]string{b.programs[0], "-y"}, args...)...)
		b.fail(cmd.Start())
		if b.err != nil {
			return
		}
		done := make(chan error, 1)
		go func() { done <- cmd.Wait() }()
		for ; len(done) == 0; time.Sleep(time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			_, rest, _ := strings.Cut(string(status), "VmHWM:")
			var kB int
			if _, err := fmt.Sscan(rest, &kB); err == nil {
				b.peaks[name] = max(b.peaks[name], kB*1024/1e6)
			}
		}
		b.fail(<-done)
	}
}
