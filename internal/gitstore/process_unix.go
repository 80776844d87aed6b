//go:build unix

package gitstore

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"
)

// supervise arranges that cancelling cmd stops its children too, and that
// without interaction none of them has a terminal to prompt on.
func supervise(cmd *exec.Cmd, interactive bool) {
	if !interactive {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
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
