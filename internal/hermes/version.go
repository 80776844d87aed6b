package hermes

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

const (
	versionNumber = `v?(\d+\.\d+\.\d+)`
	askTimeout    = 15 * time.Second
	headSize      = 8192 // as much of a launcher or alias as Hermes itself reads
)

var (
	stampVersion   = lazy.Regexp(`"baseVersion"\s*:\s*"` + versionNumber)
	moduleVersion  = lazy.Regexp(`(?m)^__version__\s*=\s*["']` + versionNumber)
	checkedVersion = lazy.Regexp(`"ver"\s*:\s*"` + versionNumber)
	printedVersion = lazy.Regexp(`Hermes Agent ` + versionNumber)
	launchedPath   = lazy.Regexp(`(?m)^exec +(?:"(/[^"]+)"|(/\S+))`)
)

// Version returns the version of the installed Hermes, such as "0.18.2", from
// its files alone. It is "" if they do not say.
func (h Home) Version(ctx context.Context) string {
	exe := h.Executable()
	for _, dir := range append(installDirs(exe), filepath.Join(h.Root, ProgramDir)) {
		if ctx.Err() != nil {
			return ""
		}
		if v := versionIn(filepath.Join(dir, "install-stamp.json"), stampVersion()); v != "" {
			return v
		}
		if v := versionIn(filepath.Join(dir, "hermes_cli", "__init__.py"), moduleVersion()); v != "" {
			return v
		}
	}
	if exe != "" {
		return "" // better to ask the program than to trust a record that may be stale
	}
	return versionIn(filepath.Join(h.Root, ".update_check"), checkedVersion())
}

// installDirs returns the folders that may hold the code behind a hermes
// command: a checkout around its virtual environment, or that environment's
// packages. The command may be a link or a shell launcher.
func installDirs(exe string) (dirs []string) {
	if exe == "" {
		return nil
	}
	if m := launchedPath().FindSubmatch(ReadHead(exe, headSize)); m != nil {
		exe = string(m[1]) + string(m[2])
	}
	prefix := filepath.Dir(filepath.Dir(resolve(exe)))
	dirs = []string{filepath.Dir(prefix), filepath.Join(prefix, "Lib", "site-packages")}
	pythons, _ := os.ReadDir(filepath.Join(prefix, "lib"))
	for _, python := range pythons {
		if strings.HasPrefix(python.Name(), "python") {
			dirs = append(dirs, filepath.Join(prefix, "lib", python.Name(), "site-packages"))
		}
	}
	return dirs
}

func versionIn(path string, pattern *regexp.Regexp) string {
	// A source tree that was never stamped calls itself 0.0.0.
	if m := pattern.FindSubmatch(ReadHead(path, headSize)); m != nil && string(m[1]) != "0.0.0" {
		return string(m[1])
	}
	return ""
}

// ReadHead returns up to size bytes of a regular file, or nil.
func ReadHead(path string, size int64) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, size))
	return head
}

// AskVersion runs hermes --version, which takes a second or more. The program
// is stopped once it has answered, for it goes on to look for updates online.
func (h Home) AskVersion(ctx context.Context) (string, error) {
	exe := h.Executable()
	if exe == "" {
		return "", problem.New("hermes is not on PATH")
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, exe, "--version")
	cmd.Env = slices.Concat(h.environ, []string{"PYTHONUNBUFFERED=1"})
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", problem.New("cannot run %s: %w", exe, err)
	}
	defer func() {
		cancel()
		_ = cmd.Wait() // its exit status adds nothing to what it printed
	}()
	// A child of the program can hold the pipe open after the program is killed.
	context.AfterFunc(ctx, func() { out.Close() })

	for lines := bufio.NewScanner(out); lines.Scan(); {
		if m := printedVersion().FindStringSubmatch(lines.Text()); m != nil {
			return m[1], nil
		}
	}
	if err := ctx.Err(); err != nil {
		return "", problem.New("%s --version did not answer: %w", exe, err)
	}
	return "", problem.New("%s --version printed no version number", exe)
}
