package hermes

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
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

// WithVersion returns h for a Hermes whose version the user has stated.
func (h Home) WithVersion(version string) Home {
	h.version = version
	return h
}

// Version returns the version of the installed Hermes, such as "0.18.2", as it
// was stated or from its files alone. It is "" if they do not say.
func (h Home) Version() string {
	if h.version != "" {
		return h.version
	}
	// What lies in the root may be left from an older Hermes than the one on PATH.
	exe := h.Executable()
	dirs := installDirs(exe)
	if exe == "" {
		dirs = []string{filepath.Join(h.Root, ProgramDir)}
	}
	for _, dir := range dirs {
		if v := cmp.Or(stampedVersion(dir), versionIn(filepath.Join(dir, "hermes_cli", "__init__.py"), moduleVersion())); v != "" {
			return v
		}
	}
	if exe != "" {
		return ""
	}
	return versionIn(filepath.Join(h.Root, ".update_check"), checkedVersion())
}

// stampedVersion reads install-stamp.json. A checkout's stamp is void once the
// checkout has moved to another commit.
func stampedVersion(dir string) string {
	file := filepath.Join(dir, "install-stamp.json")
	root, _ := keyed.ParseJSON(ReadHead(file, headSize))
	stamp, _ := root.(*keyed.Map)
	if stamp.Text("source") == "git" {
		head := strings.TrimSpace(string(ReadHead(filepath.Join(dir, ".git", "HEAD"), headSize)))
		if branch, ok := strings.CutPrefix(head, "ref: "); ok {
			head = strings.TrimSpace(string(ReadHead(filepath.Join(dir, ".git", branch), headSize)))
		}
		if head == "" || head != stamp.Text("commit") {
			return ""
		}
	}
	return versionIn(file, stampVersion())
}

// Feature is a behaviour of newer Hermes. Its value is the last minor version
// that is known to be without it.
type Feature int

// The features that decide whether something is a fault.
const (
	UTF16Env          Feature = 18 // reads a .env in UTF-16
	ServerVariables   Feature = 18 // fills in ${userHome} and the like in an MCP server
	SuppliedPrograms  Feature = 20 // brings uv and Node for MCP servers
	OptionalServerEnv Feature = 20 // omits an env entry whose variable is unset
	ProfileMarkers    Feature = 20 // ignores a folder that has none of a profile's files
	NarrowSoulScan    Feature = 20 // blocks less wording in SOUL.md
	RemoteConfig      Feature = 20 // can take its settings from a service
	GatewayRescan     Feature = 20 // one gateway adopts and reloads the other profiles
)

// Lacks reports whether the installed Hermes is known to be too old for f. It
// runs nothing, so a Hermes of unknown version is taken for the newest.
func (h Home) Lacks(f Feature) bool {
	var major, minor int
	_, err := fmt.Sscanf(strings.TrimPrefix(h.Version(), "v"), "%d.%d", &major, &minor)
	return err == nil && major == 0 && minor <= int(f)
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
