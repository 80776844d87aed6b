package hermes

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// Gateway is a running gateway, as seen from a profile that it serves.
type Gateway struct {
	PID     int
	Profile string // the one that it was started for
	rescans bool   // it rebuilds the served profile when its config changes
}

// Gateway returns the running gateway that serves a profile, or that will adopt
// it within 30 seconds of its creation.
func (h Home) Gateway(profile string) (Gateway, bool) {
	dir := h.ProfileDir(profile)
	for _, file := range []string{"gateway.pid", gatewayState} {
		if pid, _ := liveGateway(filepath.Join(dir, file)); pid > 0 {
			return Gateway{PID: pid, Profile: profile}, true
		}
	}
	pid, state := liveGateway(filepath.Join(h.Root, gatewayState))
	if pid == 0 {
		return Gateway{}, false
	}
	g := Gateway{PID: pid, Profile: DefaultProfile, rescans: !h.Lacks(GatewayRescan)}
	served := slices.Contains(keyed.List(state.At("served_profiles")), any(profile))
	return g, (served || g.rescans && !exists(dir)) && !exists(filepath.Join(dir, "gateway.parked"))
}

const gatewayState = "gateway_state.json"

// liveGateway reads a gateway's record. The pid is 0 unless that process still
// runs, for the record outlives a crash.
func liveGateway(file string) (pid int, record *keyed.Map) {
	root, _ := keyed.ParseJSON(ReadHead(file, keyed.MaxSize))
	record, ok := root.(*keyed.Map)
	if !ok { // the oldest form is the bare number
		record = keyed.Of("pid", root)
	}
	pid = int(keyed.As[int64](record, "pid"))
	if state := record.Text("gateway_state"); pid <= 0 || state == "stopped" || state == "startup_failed" || !isRunning(pid, record.Text("start_time")) {
		return 0, nil
	}
	return pid, record
}

// isRunning also compares the start time where /proc gives it, as pids are reused.
func isRunning(pid int, started string) bool {
	stat := string(ReadHead(fmt.Sprintf("/proc/%d/stat", pid), headSize))
	const startField = 19 // counted from the end of the program's name
	if fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]); len(fields) > startField {
		return started == "" || fields[startField] == started
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// Reload says when a running gateway takes up a changed file.
type Reload int

// The times.
const (
	NotLoaded Reload = iota
	ByItself
	InNewSession
	AtRestart
)

// Reloads returns when the gateway takes up a change at or below an entry at the
// top of the profile.
func (g Gateway) Reloads(entry string) Reload {
	switch entry {
	case CronDir, ScriptsDir:
		return ByItself
	case SoulFile, SkillsDir:
		return InNewSession
	case "plugins", "hooks":
		return AtRestart
	case ConfigFile:
		if g.rescans {
			return ByItself
		}
		return AtRestart // the model and toolsets apply sooner, platforms and servers do not
	}
	return NotLoaded
}
