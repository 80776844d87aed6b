package distro

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// Source says where a distribution is and which version of it is wanted.
type Source struct {
	// Location is a git URL without a password, or an absolute path.
	Location string
	// Name, in place of Location and Dir, is a name to look up in Registry or,
	// if that is "", in whichever registry has it.
	Registry, Name string
	// Dir is the distribution's folder. If it is "", the folder is looked for;
	// "." insists on the top.
	Dir string
	// Ref is a tag, branch, range or commit. "" and "latest" both mean the
	// highest stable version, except that a work tree with no Ref is installed
	// as its files stand.
	Ref string

	registryURL string // of an installed profile, which a name could not keep to
	login       *url.Userinfo
	page        string // the REF/DIR of a browser's address, which only the remote's refs can split
}

// String returns the source as it could be typed, without any password.
func (s Source) String() string {
	text, _ := secrets.SplitLogin(s.Location)
	if s.Name != "" {
		text = path.Join(s.Registry, s.Name)
	} else if s.Dir != "" {
		text += "//" + s.Dir
	}
	if s.Ref != "" {
		text += "#" + s.Ref
	}
	return text
}

const sourceHint = "a source is host/owner/repo, a git URL, a directory or REGISTRY/NAME, then optionally //FOLDER and #REF"

var (
	schemeForm   = lazy.Regexp(`^([A-Za-z][A-Za-z0-9+.-]+)://`)
	helperForm   = lazy.Regexp(`^[A-Za-z0-9+.-]*::`)
	pathForm     = lazy.Regexp(`^([/\\.]|~([/\\#]|$)|[A-Za-z]:[/\\])`)
	hostForm     = lazy.Regexp(`^([\pL\pN][\pL\pN_-]*\.)+[\pL\pN_-]+(:\d+)?/[^/#]`)
	scpForm      = lazy.Regexp(`^(\w[^@:/#\s]*@)?(\w[\w.-]*|\[[0-9A-Fa-f:.]+\]):`)
	registryForm = lazy.Regexp(`^([\w-]+/)?[\w-]+$`)
)

// ParseSource reads SOURCE[//DIR][#REF]. SOURCE is host/owner/repo, a git URL,
// the address of a folder's or a release's web page, a directory, a git bundle
// or, where there is no such path, [REGISTRY/]NAME. It uses no network.
func (h *Home) ParseSource(s string) (Source, error) {
	// Text that may hold a password is never quoted in an error.
	s = strings.TrimSpace(s)
	switch {
	case s == "":
		return Source{}, problem.Usage("the source is empty").Hint(sourceHint)
	case strings.ContainsFunc(s, unicode.IsControl):
		return Source{}, problem.Usage("the source holds a control character").Hint(sourceHint)
	case s[0] == '-' || helperForm().MatchString(s):
		return Source{}, problem.Usage(`a source cannot start with "-" or "NAME::"`).Hint("write a directory of such a name as ./NAME")
	}

	var src Source
	var err error
	switch {
	case schemeForm().MatchString(s):
		src, err = parseURL(s)
	case pathForm().MatchString(s):
		src, err = h.parsePath(s)
	case hostForm().MatchString(s):
		// Two names, such as my.bots/research, are more likely a directory.
		src, err = h.parsePath(s)
		if err != nil || strings.Count(splitSuffixes(s, 1).Location, "/") > 1 {
			src, err = parseURL("https://" + s)
		}
	case scpForm().MatchString(s):
		src, err = parseSCP(s)
	default:
		src, err = h.parsePath(s)
	}
	if err != nil {
		return Source{}, err
	}
	return src.normal()
}

// splitSuffixes takes #REF and //DIR off s; the latter starts at from or later.
func splitSuffixes(s string, from int) Source {
	var src Source
	src.Location, src.Ref, _ = strings.Cut(s, "#")
	from = min(from, len(src.Location))
	if rest, dir, ok := strings.Cut(src.Location[from:], "//"); ok {
		src.Location, src.Dir = src.Location[:from]+rest, dir
	}
	return src
}

func (h *Home) parsePath(s string) (Source, error) {
	// A directory may have # in its name, and a doubled slash on the way to a
	// repository is a slip, not a folder in it.
	src := splitSuffixes(s, 1)
	if whole := h.absolute(s); strings.Contains(s, "#") && isSource(whole) {
		return Source{Location: whole}, nil
	}
	typed := src.Location
	src.Location = h.absolute(typed)
	if joined := filepath.Join(src.Location, src.Dir); filepath.IsLocal(src.Dir) && gitstore.IsRepository(joined) && !gitstore.IsRepository(src.Location) {
		src.Location, src.Dir = joined, ""
	}
	switch {
	case typed != "" && isSource(src.Location):
		return src, nil
	case registryForm().MatchString(typed):
		registry, name := path.Split(typed)
		return Source{Registry: strings.TrimSuffix(registry, "/"), Name: name, Dir: src.Dir, Ref: src.Ref}, nil
	case typed == "" || strings.Contains(s, "@") && !pathForm().MatchString(s):
		return Source{}, problem.Usage("the source is neither a URL nor a directory").Hint(sourceHint)
	}
	return Source{}, noDirectory(src.Location)
}

func noDirectory(dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("cannot read the source: %w", err)
	}
	err := problem.New("%s is not a directory", dir)
	if name := strings.ToLower(dir); strings.HasSuffix(name, ".tar.gz") || strings.HasSuffix(name, ".tgz") {
		return err.Hint("to make a profile from an archive, use: hermes-distro import")
	}
	if _, missing := os.Stat(dir); missing == nil {
		return err.Hint("a file is a source only if git bundle made it; one from hermes-distro bundle is for: hermes-distro sync --frozen --bundle FILE")
	}
	return err.Hint(sourceHint)
}

func (h *Home) absolute(name string) string {
	if rest, ok := strings.CutPrefix(name, "~"); ok && h.hermes.UserHome != "" && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(h.hermes.UserHome, rest)
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(h.dir, name)
}

// isSource reports whether there is a directory or a git bundle at a path.
func isSource(name string) bool { return isDir(name) || gitstore.IsGitBundle(name) }

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// normal checks the fields that a caller may have set, and gives each one
// spelling.
func (s Source) normal() (Source, error) {
	switch {
	case s.Location == "" && s.Name == "":
		return Source{}, problem.Usage("the source is empty").Hint(sourceHint)
	case s.Name != "" && s.Location+s.Dir != "":
		return Source{}, problem.Usage("%s is not a directory here, and a registry's name takes no folder", path.Join(s.Registry, s.Name)).Hint(sourceHint)
	}
	s.Registry, s.Name = strings.ToLower(s.Registry), strings.ToLower(s.Name)
	if location, login := secrets.SplitLogin(s.Location); location != s.Location {
		s.Location, s.login = location, login
	}
	s.Ref = strings.TrimSpace(s.Ref)
	if s.Dir != "" {
		dir := path.Clean(strings.TrimLeft(strings.ReplaceAll(s.Dir, `\`, "/"), "/"))
		if slices.Contains(strings.Split(dir, "/"), "..") {
			return Source{}, problem.Usage("the folder %q leads out of the source", s.Dir).FlagHint("give --path a folder inside it")
		}
		s.Dir = dir
	}
	return s, nil
}

// folder returns Dir as git names it, with "" for the top.
func (s Source) folder() string {
	if s.Dir == "." {
		return ""
	}
	return s.Dir
}

// isLocal tells a path from a URL.
func isLocal(location string) bool { return filepath.IsAbs(location) }
