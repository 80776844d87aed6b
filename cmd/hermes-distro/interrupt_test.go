//go:build unix

package main

import (
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

var unfinished = regexp.MustCompile(`^(\.txn-|\.import-|tmp_|shallow_|staging$|journal$|draft$|shallow\.lock$)|\.keep$`)

// interrupt signals a command once wait returns: SIGINT to its group as a
// terminal does, SIGINT to it alone, or SIGTERM, by turns.
func interrupt(t *testing.T, home string, turn int, wait func(), args ...string) (code int) {
	t.Helper()
	cmd := inHome(home, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	wait()
	pid := cmd.Process.Pid
	_ = syscall.Kill([]int{-pid, pid, pid}[turn%3], []syscall.Signal{syscall.SIGINT, syscall.SIGINT, syscall.SIGTERM}[turn%3]) // it may have ended
	code = exitCode(cmd.Wait())
	err := filepath.WalkDir(home, func(path string, d fs.DirEntry, err error) error {
		if err == nil && unfinished.MatchString(d.Name()) {
			t.Errorf("%s left %s", args[0], path)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
	return code
}

func TestInterruptWhileTheServerStalls(t *testing.T) {
	t.Parallel()
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	for turn := range 3 {
		var conn net.Conn
		deadline := time.Now().Add(time.Minute)
		_ = server.(*net.TCPListener).SetDeadline(deadline)
		code := interrupt(t, t.TempDir(), turn, func() { conn, err = server.Accept() }, "install", fmt.Sprintf("http://%s/bot.git", server.Addr()), "-y")
		if err != nil {
			t.Fatal(err)
		}
		// It is a child of git that holds the connection, until it ends.
		_ = conn.SetDeadline(deadline)
		if _, err := io.Copy(io.Discard, conn); code != 130 || os.IsTimeout(err) {
			t.Errorf("turn %d: exit code %d; connection: %v", turn, code, err)
		}
		conn.Close()
	}
}

func TestInterruptLeavesOldOrNew(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const count = 40
	source := gittest.New(t)
	for _, version := range []string{"1.0.0", "2.0.0"} {
		files := gittest.Files{"distribution.yaml": "name: bot\nversion: " + version + "\n"}
		for i := range count {
			files[fmt.Sprintf("notes/%d.md", i)] = version + "\n"
		}
		source.Release("v"+version, files)
	}
	home, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	gittest.Files{"hermes-team.yaml": fmt.Sprintf("profiles: {member: {source: %q}}\n", source.URL())}.Write(t, home)
	complete := func(args ...string) {
		t.Helper()
		if out, err := inHome(home, args...).CombinedOutput(); err != nil {
			t.Fatalf("%q: %v\n%s", args, err, out)
		}
	}
	for _, c := range []struct{ profile, old, new, args string }{
		{"bot", "", "1.0.0\n", "install -y " + source.URL() + "#v1.0.0"},
		{"bot", "1.0.0\n", "2.0.0\n", "update -y bot --ref v2.0.0"},
		{"bot", "2.0.0\n", "1.0.0\n", "rollback -y bot"},
		{"member", "", "2.0.0\n", "sync -y"},
		{"copy", "", "1.0.0\n", "import -y bot.tar.gz --name copy"},
	} {
		if c.profile == "copy" {
			complete("export", "bot", "-o", "bot.tar.gz")
		}
		// Each try gets further, until one is too late to stop the change.
		for turn, delay := 0, 10*time.Millisecond; ; turn, delay = turn+1, delay*5/4+time.Duration(random.Int64N(int64(delay/2))) {
			code := interrupt(t, home, turn, func() { time.Sleep(delay) }, strings.Fields(c.args)...)
			var notes []byte
			for i := range count {
				data, _ := os.ReadFile(filepath.Join(home, "profiles", c.profile, "notes", fmt.Sprint(i, ".md")))
				notes = append(notes, data...)
			}
			// A signal ends the process itself only before main has started.
			if string(notes) == strings.Repeat(c.new, count) && (code == 0 || code == 130) {
				break
			} else if string(notes) != strings.Repeat(c.old, count) || code != 130 && code != -1 {
				t.Fatalf("%s, stopped after %s: exit code %d, files %q", c.args, delay, code, notes)
			}
		}
	}
	complete("uninstall", "-y", "bot") // no lock is held
}
