package mounttest

import (
	"bytes"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

const childVariable = "HERMES_DISTRO_TEST_CHILD"

// InNamespace runs a top-level test again, in a process with its own mount
// namespace, and reports whether this is that process. It skips the test where no
// namespace can be made, as without root.
func InNamespace(t *testing.T) bool {
	return inChild(t, &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS})
}

// InProcess is InNamespace for a test that only needs a process of its own.
func InProcess(t *testing.T) bool { return inChild(t, nil) }

func inChild(t *testing.T, attr *syscall.SysProcAttr) bool {
	if os.Getenv(childVariable) == t.Name() {
		return true
	}
	t.Parallel()
	var out bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), childVariable+"="+t.Name()), attr
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Start(); err != nil {
		t.Skip("needs a process with its own mounts:", err)
	}
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	if !bytes.Contains(out.Bytes(), []byte("--- PASS: "+t.Name())) {
		t.Skip(&out)
	}
	return false
}

// Bind makes a file or folder a mount, with the contents that it has, until the
// test ends.
func Bind(t *testing.T, path string) {
	t.Helper()
	if err := unix.Mount(path, path, "", unix.MS_BIND, ""); err != nil {
		t.Skip("cannot mount:", err)
	}
	t.Cleanup(func() { _ = unix.Unmount(path, unix.MNT_DETACH) })
}

// SetReadOnly changes a mount that Bind made.
func SetReadOnly(t *testing.T, path string, readOnly bool) {
	t.Helper()
	flags := uintptr(unix.MS_BIND | unix.MS_REMOUNT)
	if readOnly {
		flags |= unix.MS_RDONLY
	}
	if err := unix.Mount("", path, "", flags, ""); err != nil {
		t.Fatal(err)
	}
}

// Refuse has system calls fail with errno, for good, in this process and in those
// that it starts.
func Refuse(t *testing.T, errno syscall.Errno, calls ...uint32) {
	t.Helper()
	filter := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}} // the call's number
	for _, call := range calls {
		filter = append(filter,
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: call, Jf: 1},
			unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(errno)})
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		t.Skip("cannot filter system calls:", err)
	}
	if _, _, err := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program))); err != 0 {
		t.Skip("cannot filter system calls:", err)
	}
}
