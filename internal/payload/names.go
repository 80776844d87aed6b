package payload

import (
	"fmt"
	"runtime"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

const renameHint = "rename it, or leave it out of distribution_owned"

// CheckPath reports whether a relative, slash-separated path can exist on this
// system and stays inside the folder that it is relative to.
func CheckPath(path string) error { return checkPath(path, runtime.GOOS) }

func checkPath(path, system string) error {
	for name := range strings.SplitSeq(path, "/") {
		cause := unsafeName(name)
		if cause == "" && system == "windows" {
			cause = invalidOnWindows(name)
		}
		if cause != "" {
			return problem.At(path, 0, "%s", cause)
		}
	}
	return nil
}

// CheckNames lists the names in a payload that cannot exist on system, a GOOS,
// or that it takes for one another. A folder is reported once.
func CheckNames(files blob.Tree, system string) []problem.Finding {
	var key func(string) string
	switch system {
	case "windows":
		system, key = "Windows", strings.ToUpper
	case "darwin":
		system, key = "macOS", fold
	default:
		return nil
	}
	var findings []problem.Finding
	report := func(rule, path, message string) {
		findings = append(findings, problem.Finding{Rule: rule, Path: path, Message: message, Hint: renameHint})
	}
	seen, taken := map[string]bool{}, map[string]string{}
	for _, path := range files.Paths() {
		// Upwards, until a folder that an earlier path has been through.
		for path != "" && !seen[path] {
			seen[path] = true
			slash := strings.LastIndexByte(path, '/')
			dir, name := path[:max(slash, 0)], path[slash+1:]
			if system == "Windows" {
				if cause := invalidOnWindows(name); cause != "" {
					report("name-invalid", path, cause)
				}
			}
			same := join(dir, key(name))
			if other, ok := taken[same]; ok {
				report("name-collision", path, fmt.Sprintf("is the same name as %q on %s, which ignores how they differ", other, system))
			} else {
				taken[same] = path
			}
			path = dir
		}
	}
	return findings
}

// unsafeName says why a name is refused on every system, or returns "".
func unsafeName(name string) string {
	switch {
	case name == "" || name == "." || name == "..":
		return fmt.Sprintf("%q is not allowed as a name, as it could lead out of the profile", name)
	case strings.ContainsAny(name, "/\\\x00"):
		return "a name may not hold a slash, a backslash or a NUL"
	case len(name) > 255:
		return "a name may be at most 255 bytes long"
	case !utf8.ValidString(name):
		return "a name must be valid UTF-8"
	case isDotGit(name):
		return "git would take this for a repository, whose settings can run programs"
	}
	return ""
}

// isDotGit knows the spellings under which any common file system opens .git.
func isDotGit(name string) bool {
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimRight(fold(name), ". ")
	return name == ".git" || name == "git~1"
}

var (
	deviceName = lazy.Regexp(`^(?i:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:\.|$)`)
	shortName  = lazy.Regexp(`^[^.]{1,6}~[0-9]{1,6}(?:\.[^.]{1,3})?$`)
)

// invalidOnWindows says why Windows cannot have a file of this name, or returns "".
func invalidOnWindows(name string) string {
	switch {
	case strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"|?*`, r) }):
		return `Windows allows no control character and none of <>:"|?* in a name`
	case strings.HasSuffix(name, ".") || strings.HasSuffix(name, " "):
		return "Windows drops a dot or space at the end of a name"
	case deviceName().MatchString(name):
		return "Windows keeps this name for a device"
	case strings.Contains(name, "~") && shortName().MatchString(name):
		return "Windows may take this for the short name of another file"
	}
	return ""
}

// fold gives one form to all the spellings that macOS takes for the same name:
// it ignores letter case, Unicode composition and some invisible characters.
func fold(name string) string {
	if isASCII(name) {
		return strings.ToLower(name)
	}
	visible := strings.Map(func(r rune) rune {
		if 0x200c <= r && r <= 0x200f || 0x202a <= r && r <= 0x202e || 0x206a <= r && r <= 0x206f || r == 0xfeff {
			return -1
		}
		return r
	}, name)
	return norm.NFD.String(cases.Fold().String(norm.NFD.String(visible)))
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}
