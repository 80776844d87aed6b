//go:build unix

package gitcmd

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// supervise arranges that cancelling cmd stops its children too, and that
// without interaction none of them has a terminal to prompt on.
func supervise(cmd *exec.Cmd, interactive bool) {
	if !interactive {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		cmd.Cancel = func() error { return stopGroup(cmd.Process) }
		return
	}
	// To prompt, git has to share our process group. SIGTERM lets it turn the
	// terminal's echo back on.
	cmd.Cancel = func() error {
		for _, pid := range descendants(cmd.Process.Pid) {
			_ = syscall.Kill(pid, syscall.SIGTERM) // it may have ended already
		}
		return cmd.Process.Signal(syscall.SIGTERM)
	}
}

// stopGroup gives git a moment to remove its lock files, which would otherwise
// block the undoing of its work and every later command.
func stopGroup(leader *os.Process) error {
	err := syscall.Kill(-leader.Pid, syscall.SIGTERM)
	for end := time.Now().Add(500 * time.Millisecond); leader.Signal(syscall.Signal(0)) == nil && time.Now().Before(end); {
		time.Sleep(5 * time.Millisecond)
	}
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // most often none is left
	return err
}

// descendants is empty on a system without ps.
func descendants(root int) []int {
	table, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	children := map[int][]int{}
	for line := range strings.Lines(string(table)) {
		var pid, parent int
		if _, err := fmt.Sscan(line, &pid, &parent); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	found := children[root]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}
