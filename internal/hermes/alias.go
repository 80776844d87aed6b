package hermes

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

// Alias is the command that starts Hermes in one profile.
type Alias struct {
	Path    string
	Script  []byte // to be written with mode 0755
	Present bool   // Path already starts this profile
	OnPath  bool   // Path's folder is on PATH
}

var (
	subcommands = strings.Fields(`chat model gateway setup whatsapp login logout status cron doctor dump
		config pairing skills tools mcp sessions insights version update uninstall profile plugins honcho acp`)
	aliasProfile = lazy.Regexp(`hermes(?:\.exe)?['"]? -p ([a-z0-9_-]+)\s`)
)

// Alias returns the alias of a profile, or the reason why none may be written:
// it never hides a command or replaces a file that does something else.
func (h Home) Alias(name string) (Alias, error) {
	name, err := NormalName(name)
	switch {
	case err != nil:
		return Alias{}, err
	case slices.Contains(subcommands, name):
		return Alias{}, problem.New("%q is a Hermes command", name)
	case h.UserHome == "":
		return Alias{}, problem.New("no home directory is set to hold the alias")
	}

	dir := filepath.Join(h.UserHome, ".local", "bin")
	alias := Alias{Path: filepath.Join(dir, name), Script: h.aliasScript(name)}
	if h.windows() {
		alias.Path += ".bat"
	}
	alias.OnPath = slices.ContainsFunc(h.searchPath(), func(entry string) bool { return h.samePath(entry, dir) })

	if exists(alias.Path) {
		script := ReadHead(alias.Path, headSize)
		m := aliasProfile().FindSubmatch(script)
		if m == nil || string(m[1]) != name {
			return Alias{}, problem.New("%s exists and is not this profile's alias", alias.Path)
		}
		named := bytes.Contains(script, []byte("HERMES_HOME="))
		switch own := h.aliasHome(); {
		case own == "" && !named, own != "" && bytes.Contains(script, []byte(own)):
			alias.Present = true
		case named || isDir(filepath.Join(h.nativeRoot(), profilesDir, name)):
			return Alias{}, problem.New("%s starts a profile of that name in another Hermes home", alias.Path)
		} // Otherwise it starts nothing from a plain shell, and is written anew.
	}
	if other := h.lookPath(name); other != "" && !h.samePath(other, alias.Path) {
		return Alias{}, problem.New("%q is already a command: %s", name, other)
	}
	return alias, nil
}

func (h Home) aliasScript(name string) []byte {
	if h.windows() {
		return []byte("@echo off\r\n" + h.aliasHome() + "hermes -p " + name + " %*\r\n")
	}
	// Hermes does not recognise an alias in which the program's path is quoted.
	exe := h.Executable()
	if shell.POSIX(exe) != exe {
		exe = "hermes"
	}
	return []byte("#!/bin/sh\n" + h.aliasHome() + "exec " + exe + " -p " + name + " \"$@\"\n")
}

// aliasHome returns the lines of an alias that name the root, or "" if Hermes
// finds that by itself.
func (h Home) aliasHome() string {
	switch {
	case h.Getenv("HERMES_DATA_DIR_SUFFIX") == "" && h.samePath(h.Root, h.nativeRoot()):
		return ""
	case h.windows():
		return "setlocal\r\nset \"HERMES_HOME=" + strings.ReplaceAll(h.Root, "%", "%%") + "\"\r\n"
	}
	return "export HERMES_HOME=" + shell.POSIX(h.Root) + "\n"
}

func (h Home) samePath(a, b string) bool {
	a, b = resolve(a), resolve(b)
	return a == b || h.windows() && strings.EqualFold(a, b)
}

// Executable returns the hermes command on the environment's PATH, or "".
func (h Home) Executable() string { return h.lookPath("hermes") }

// searchPath leaves out relative entries, through which the working directory
// could supply a program.
func (h Home) searchPath() (dirs []string) {
	separator := ":"
	if h.windows() {
		separator = ";"
	}
	for dir := range strings.SplitSeq(h.Getenv("PATH"), separator) {
		dir = strings.Trim(dir, `"`)
		if filepath.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// lookPath is exec.LookPath for h's environment instead of the process's.
func (h Home) lookPath(name string) string {
	suffixes := []string{""}
	if h.windows() {
		suffixes = strings.Split(strings.ToLower(cmp.Or(h.Getenv("PATHEXT"), ".com;.exe;.bat;.cmd")), ";")
	}
	for _, dir := range h.searchPath() {
		for _, suffix := range suffixes {
			path := filepath.Join(dir, name+suffix)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && (h.windows() || info.Mode()&0o111 != 0) {
				return path
			}
		}
	}
	return ""
}
