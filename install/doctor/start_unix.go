//go:build unix

package doctor

import (
	"os/exec"
	"syscall"
)

// startProcessTree starts cmd without a terminal, and returns the function that kills
// it along with all that it has started.
func startProcessTree(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // all may have ended already
	}, cmd.Start()
}
