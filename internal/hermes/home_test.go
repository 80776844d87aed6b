package hermes

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestRoot(t *testing.T) {
	needPOSIX(t)
	for _, c := range []struct{ goos, env, want string }{
		{"linux", "HOME=/u", "/u/.hermes"},
		{"linux", "HOME=/old;HOME=/u;HERMES_HOME= ;hermes_home=/x", "/u/.hermes"},
		{"linux", "HOME=/u;HERMES_HOME=/u/.hermes/any/depth", "/u/.hermes"},
		{"linux", "HOME=/u;HERMES_HOME=/u/.hermes-two", "/u/.hermes-two"},
		{"linux", "HOME=/u;HERMES_HOME=/srv/h/profiles/bot/", "/srv/h"},
		{"linux", "HERMES_HOME=/srv/h", "/srv/h"},
		{"linux", "HOME=/u;D=d;HERMES_HOME= ~/$D/${D}/$UNSET ", "/u/d/d/$UNSET"},
		{"darwin", "HOME=/u;HERMES_DATA_DIR_SUFFIX=-dev;LOCALAPPDATA=/l", "/u/.hermes-dev"},
		{"windows", "UserProfile=/u;LocalAppData=/l", "/l/hermes"},
		{"windows", "HOME=/h;USERPROFILE=/u;LOCALAPPDATA= ", "/u/AppData/Local/hermes"},
		{"windows", "LOCALAPPDATA=/l;HERMES_HOME=/l/hermes/profiles/bot", "/l/hermes"},
	} {
		same(t, c.env, home(t, c.goos, strings.Split(c.env, ";")...).Root, c.want)
	}
	_, err := FindHome(nil)
	wantError(t, "no environment", err, "HOME is not set")
	_, err = FindHome([]string{"HERMES_HOME=~/h"})
	wantError(t, "~ without a home", err, "no home directory")

	dir := t.TempDir()
	put(t, dir, ".hermes/config.yaml", "")
	check(t, os.Symlink(".hermes", dir+"/link"))
	same(t, "through a link", home(t, "linux", "HOME="+dir, "HERMES_HOME="+dir+"/link/new").Root, dir+"/.hermes")
}

func TestProfiles(t *testing.T) {
	needPOSIX(t)
	h := home(t, "linux", "HOME="+t.TempDir())
	names, err := h.Profiles()
	check(t, err)
	same(t, "without a root", names, nil)

	put(t, h.Root+"/profiles", "b/f", "", "test/f", "", "Caps/f", "", ".staging/f", "", "default/f", "",
		"file", "", "gone/f", "", ".deleted/gone", "deleted\n")
	check(t, os.Symlink("b", h.ProfileDir("a")))
	names, err = h.Profiles()
	check(t, err)
	same(t, "profiles", names, []string{"default", "a", "b", "test"})
	same(t, "default's folder", h.ProfileDir("default"), h.Root)
}

func TestNormalName(t *testing.T) {
	name, err := NormalName(" Research-Bot_2\n")
	check(t, err)
	same(t, "name", name, "research-bot_2")
	for _, s := range []string{"", "a b", "研究", "-a", "a.b", "../a", strings.Repeat("a", 65)} {
		_, err := NormalName(s)
		wantError(t, s, err, "not a valid")
	}
	for _, s := range []string{"Default", "main", "test"} {
		_, err := NormalName(s)
		wantError(t, s, err, "reserved")
	}
}

func TestAlias(t *testing.T) {
	needPOSIX(t)
	dir := t.TempDir()
	put(t, dir, "bin/hermes", "#!/bin/sh\nprintf '%s|' \"$@\"\n", "bin/taken", "", "my bin/hermes", "",
		".local/bin/notes", "my own script", ".local/bin/other", "#!/bin/sh\nexec hermes -p other-2 \"$@\"\n")
	h := home(t, "linux", "HOME="+dir, "PATH="+dir+"/bin:"+dir+"/.local/bin/")

	alias, err := h.Alias("bot")
	check(t, err)
	same(t, "alias", alias, Alias{Path: dir + "/.local/bin/bot", OnPath: true,
		Script: []byte("#!/bin/sh\nexec " + dir + "/bin/hermes -p bot \"$@\"\n")})
	check(t, os.WriteFile(alias.Path, alias.Script, 0o755))
	out, err := exec.Command(alias.Path, "a b").Output()
	check(t, err)
	same(t, "arguments", string(out), "-p|bot|a b|")
	alias, err = h.Alias("bot")
	check(t, err)
	same(t, "present", alias.Present, true)

	for name, why := range map[string]string{
		"taken": "already a command", "cron": "Hermes command", "root": "reserved", "a;b": "not a valid",
		"notes": "not this profile's", "other": "not this profile's",
	} {
		_, err := h.Alias(name)
		wantError(t, name, err, why)
	}

	h = home(t, "linux", "HOME="+dir, "PATH="+dir+"/my bin")
	alias, err = h.Alias("new")
	check(t, err)
	same(t, "path with a space", alias, Alias{Path: dir + "/.local/bin/new", Script: []byte("#!/bin/sh\nexec hermes -p new \"$@\"\n")})
	_, err = h.Alias("notes")
	wantError(t, "a file that is not on PATH", err, "not this profile's")

	t.Chdir(dir)
	same(t, "relative PATH entry", home(t, "linux", "HOME="+dir, "PATH=bin").Executable(), "")
}

func TestWindowsAlias(t *testing.T) {
	dir := t.TempDir()
	bin := filepath.Join(dir, ".local", "bin")
	script := "@echo off\r\nhermes -p bot %*\r\n"
	put(t, bin, "bot.bat", script, "taken.exe", "", "hermes.exe", "")
	h := home(t, "windows", "USERPROFILE="+dir, `Path=;"`+bin+`"`)
	alias, err := h.Alias("bot")
	check(t, err)
	same(t, "alias", alias, Alias{Path: filepath.Join(bin, "bot.bat"), Script: []byte(script), Present: true, OnPath: true})
	_, err = h.Alias("taken")
	wantError(t, "taken", err, "taken.exe")
	same(t, "executable", h.Executable(), filepath.Join(bin, "hermes.exe"))
}

func TestVersionFromDisk(t *testing.T) {
	needPOSIX(t)
	const module, code = "hermes_cli/__init__.py", "\"\"\"CLI.\"\"\"\n__version__ = \"0.18.2\"\n"
	const checkout = ".hermes/hermes-agent/"
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"nothing":      {nil, ""},
		"checkout":     {[]string{checkout + module, code}, "0.18.2"},
		"stamp":        {[]string{checkout + module, code, checkout + "install-stamp.json", `{"baseVersion": "0.23.0"}`}, "0.23.0"},
		"unstamped":    {[]string{checkout + module, `__version__ = "0.0.0"`}, ""},
		"pip":          {[]string{"bin/hermes", "", "lib/python3.11/site-packages/" + module, code, checkout + module, `__version__ = "0.9.0"`}, "0.18.2"},
		"launcher":     {[]string{"bin/hermes", "#!/bin/sh\nexec \"DIR/my src/venv/bin/hermes\" \"$@\"\n", "my src/" + module, code}, "0.18.2"},
		"update check": {[]string{".hermes/.update_check", `{"ver": "0.17.0"}`}, "0.17.0"},
		"stale check":  {[]string{".hermes/.update_check", `{"ver": "0.17.0"}`, "bin/hermes", ""}, ""},
	} {
		dir := t.TempDir()
		for i := range c.files {
			c.files[i] = strings.ReplaceAll(c.files[i], "DIR", dir)
		}
		put(t, dir, c.files...)
		same(t, name, home(t, "linux", "HOME="+dir, "PATH="+dir+"/bin").Version(t.Context()), c.want)
	}
}

func TestAskVersion(t *testing.T) {
	needPOSIX(t)
	ask := func(ctx context.Context, script string) (string, error) {
		dir := t.TempDir()
		put(t, dir, "hermes", "#!/bin/sh\n"+script)
		return home(t, "linux", "HOME="+dir, "PATH="+dir+":/bin:/usr/bin").AskVersion(ctx)
	}
	version, err := ask(t.Context(), "echo warning; echo 'Hermes Agent v0.23.0+127.g6b58832 (2026.9.1)'; exec sleep 600")
	check(t, err)
	same(t, "version", version, "0.23.0")

	_, err = ask(t.Context(), "echo 'Hermes Agent unknown'; echo 'Python: 3.11.2'")
	wantError(t, "no number", err, "no version number")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = ask(ctx, "exec sleep 600")
	wantError(t, "no answer", err, "deadline exceeded")
}
