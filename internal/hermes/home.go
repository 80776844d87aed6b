package hermes

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

const profilesDir = "profiles"

// Home is one user's Hermes installation, as an environment describes it.
type Home struct {
	Root     string // holds the default profile, and the others under profiles/
	UserHome string // empty if the environment names none

	environ []string
	goos    string
	version string // as the user stated it
}

// FindHome locates the root as Hermes does. The root need not exist.
func FindHome(environ []string) (Home, error) { return findHome(environ, runtime.GOOS) }

func findHome(environ []string, goos string) (Home, error) {
	h := Home{environ: slices.Clone(environ), goos: goos}
	userVar := "HOME"
	if h.windows() {
		userVar = "USERPROFILE"
	}
	h.UserHome = h.Getenv(userVar)

	native := h.nativeRoot()
	root, err := h.expand(strings.TrimSpace(h.Getenv("HERMES_HOME")))
	if err != nil {
		return Home{}, err
	}
	switch {
	case root == "" && native == "":
		return Home{}, problem.New("cannot find the Hermes home: %s is not set", userVar).
			Hint("set %s or HERMES_HOME", userVar)
	case root == "", native != "" && within(native, root):
		root = native
	case filepath.Base(filepath.Dir(filepath.Clean(root))) == profilesDir:
		root = filepath.Join(root, "..", "..")
	}
	h.Root, err = filepath.Abs(root)
	return h, err
}

func (h Home) windows() bool { return h.goos == "windows" }

// nativeRoot is the root where HERMES_HOME says nothing, or "" if there is none.
func (h Home) nativeRoot() string {
	name := "hermes" + h.Getenv("HERMES_DATA_DIR_SUFFIX")
	local := strings.TrimSpace(h.Getenv("LOCALAPPDATA"))
	switch {
	case h.windows() && local != "":
		return filepath.Join(local, name)
	case h.UserHome == "":
		return ""
	case h.windows():
		return filepath.Join(h.UserHome, "AppData", "Local", name)
	}
	return filepath.Join(h.UserHome, "."+name)
}

// expand replaces the variables in path that are set, and a leading ~.
func (h Home) expand(path string) (string, error) {
	path = os.Expand(path, func(name string) string { return cmp.Or(h.Getenv(name), "$"+name) })
	if path != "~" && !strings.HasPrefix(path, "~/") && (!h.windows() || !strings.HasPrefix(path, `~\`)) {
		return path, nil
	}
	if h.UserHome == "" {
		return "", problem.New("HERMES_HOME starts with ~, but no home directory is set").
			Hint("give HERMES_HOME a full path")
	}
	return h.UserHome + path[1:], nil
}

// within reports whether path, with links resolved, is dir or lies below it.
func within(dir, path string) bool {
	rel, err := filepath.Rel(resolve(dir), resolve(path))
	return err == nil && filepath.IsLocal(rel)
}

// resolve makes path absolute and follows the links in as much of it as exists.
func resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// Getenv returns a variable of the environment that h was found in.
func (h Home) Getenv(name string) string {
	for _, entry := range slices.Backward(h.environ) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || h.windows() && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// ProfileDir returns the folder of a profile whose name is valid.
func (h Home) ProfileDir(name string) string {
	if name == DefaultProfile {
		return h.Root
	}
	return filepath.Join(h.Root, profilesDir, name)
}

// Tombstone returns the file that newer Hermes leaves when it deletes a
// profile. While it exists, Hermes hides any profile of that name.
func (h Home) Tombstone(name string) string {
	return filepath.Join(h.Root, profilesDir, ".deleted", name)
}

// Profiles lists the default profile, if the root exists, and then the others
// by name. A folder without a marker file counts only for an older Hermes.
func (h Home) Profiles() ([]string, error) {
	if !isDir(h.Root) {
		return nil, nil
	}
	entries, err := os.ReadDir(filepath.Join(h.Root, profilesDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names := []string{DefaultProfile}
	for _, entry := range entries {
		name := entry.Name()
		if !ValidName(name) || name == DefaultProfile || !isDir(h.ProfileDir(name)) || exists(h.Tombstone(name)) {
			continue
		}
		if hasMarker(h.ProfileDir(name)) || h.Lacks(ProfileMarkers) {
			names = append(names, name)
		}
	}
	return names, nil
}

func hasMarker(dir string) bool {
	markers := []string{EnvFile, ConfigFile, SoulFile, ProfileFile, "auth.json", "state.db"}
	return slices.ContainsFunc(markers, func(name string) bool { return exists(filepath.Join(dir, name)) })
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// exists is true of a dangling link too.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// DistroPath returns a file in this program's own folder under the root.
func (h Home) DistroPath(name string) string { return filepath.Join(h.Root, "hermes-distro", name) }

// DefaultProfile names the profile that lives in the root itself.
const DefaultProfile = "default"

var (
	namePattern   = lazy.Regexp(`^[a-z0-9][a-z0-9_-]{0,63}$`)
	reservedNames = []string{DefaultProfile, "hermes", "root", "sudo", "test", "tmp"}
)

// ValidName reports whether an existing profile can have this name.
func ValidName(s string) bool { return namePattern().MatchString(s) }

// NormalName returns the name that Hermes would give a new profile called s,
// or the reason why it would refuse it.
func NormalName(s string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(s))
	switch {
	case !ValidName(name):
		return "", problem.New("%q is not a valid profile name", s).
			Detail("a name is 1 to 64 of a-z, 0-9, - and _, and starts with a letter or digit")
	case slices.Contains(reservedNames, name):
		return "", problem.New("the profile name %q is reserved by Hermes", name)
	}
	return name, nil
}
