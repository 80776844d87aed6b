package doctor

import (
	"errors"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// startProcessTree starts cmd without a console, and returns the function that kills
// it along with all that it has started.
func startProcessTree(cmd *exec.Cmd) (kill func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	kill = func() {
		_ = windows.TerminateJobObject(job, 1) // all may have ended already
		_ = windows.CloseHandle(job)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	var assigned error
	err = cmd.Process.WithHandle(func(process uintptr) { assigned = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	if err := errors.Join(err, assigned); err != nil {
		kill()
		_ = cmd.Process.Kill() // it is outside the job
		_ = cmd.Wait()
		return nil, err
	}
	return kill, nil
}
