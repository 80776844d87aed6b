package hermes

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func TestRoot(t *testing.T) {
	expect.POSIX(t)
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
		expect.Equal(t, c.env, home(t, c.goos, strings.Split(c.env, ";")...).Root, c.want)
	}
	_, err := FindHome(nil)
	expect.Error(t, "no environment", err, "HOME is not set")
	_, err = FindHome([]string{"HERMES_HOME=~/h"})
	expect.Error(t, "~ without a home", err, "no home directory")

	dir := t.TempDir()
	expect.Write(t, dir, ".hermes/config.yaml", "")
	expect.NoError(t, os.Symlink(".hermes", dir+"/link"))
	expect.Equal(t, "through a link", home(t, "linux", "HOME="+dir, "HERMES_HOME="+dir+"/link/new").Root, dir+"/.hermes")
}

func TestProfiles(t *testing.T) {
	expect.POSIX(t)
	h := home(t, "linux", "HOME="+t.TempDir())
	names, err := h.Profiles()
	expect.NoError(t, err)
	expect.Equal(t, "without a root", names, nil)

	expect.Write(t, h.Root+"/profiles", "b/.env", "", "test/SOUL.md", "", "bare/f", "", "Caps/f", "", ".staging/f", "", "default/f", "",
		"file", "", "gone/.env", "", ".deleted/gone", "deleted\n")
	expect.NoError(t, os.Symlink("b", h.ProfileDir("a")))
	names, err = h.Profiles()
	expect.NoError(t, err)
	expect.Equal(t, "profiles", names, []string{"default", "a", "b", "test"})
	names, err = h.WithVersion("0.20.3").Profiles()
	expect.NoError(t, err)
	expect.Equal(t, "profiles of an older Hermes", names, []string{"default", "a", "b", "bare", "test"})
	expect.Equal(t, "default's folder", h.ProfileDir("default"), h.Root)
}

func TestNormalName(t *testing.T) {
	name, err := NormalName(" Research-Bot_2\n")
	expect.NoError(t, err)
	expect.Equal(t, "name", name, "research-bot_2")
	for _, s := range []string{"", "a b", "研究", "-a", "a.b", "../a", strings.Repeat("a", 65)} {
		_, err := NormalName(s)
		expect.Error(t, s, err, "not a valid")
	}
	for _, s := range []string{"Default", "test"} {
		_, err := NormalName(s)
		expect.Error(t, s, err, "reserved")
	}
}

func TestAlias(t *testing.T) {
	expect.POSIX(t)
	dir := t.TempDir()
	expect.Write(t, dir, "bin/hermes", "#!/bin/sh\nprintf '%s|' \"$@\"\n", "bin/taken", "", "my bin/hermes", "",
		".local/bin/notes", "my own script", ".local/bin/other", "#!/bin/sh\nexec hermes -p other-2 \"$@\"\n")
	h := home(t, "linux", "HOME="+dir, "PATH="+dir+"/bin:"+dir+"/.local/bin/")

	alias, err := h.Alias("bot")
	expect.NoError(t, err)
	expect.Equal(t, "alias", alias, Alias{Path: dir + "/.local/bin/bot", OnPath: true,
		Script: []byte("#!/bin/sh\nexec " + dir + "/bin/hermes -p bot \"$@\"\n")})
	expect.NoError(t, os.WriteFile(alias.Path, alias.Script, 0o755))
	out, err := exec.Command(alias.Path, "a b").Output()
	expect.NoError(t, err)
	expect.Equal(t, "arguments", string(out), "-p|bot|a b|")
	alias, err = h.Alias("bot")
	expect.NoError(t, err)
	expect.Equal(t, "present", alias.Present, true)

	for name, why := range map[string]string{
		"taken": "already a command", "cron": "Hermes command", "root": "reserved", "a;b": "not a valid",
		"notes": "not this profile's", "other": "not this profile's",
	} {
		_, err := h.Alias(name)
		expect.Error(t, name, err, why)
	}

	h = home(t, "linux", "HOME="+dir, "PATH="+dir+"/my bin")
	alias, err = h.Alias("new")
	expect.NoError(t, err)
	expect.Equal(t, "path with a space", alias, Alias{Path: dir + "/.local/bin/new", Script: []byte("#!/bin/sh\nexec hermes -p new \"$@\"\n")})
	_, err = h.Alias("notes")
	expect.Error(t, "a file that is not on PATH", err, "not this profile's")

	t.Chdir(dir)
	expect.Equal(t, "relative PATH entry", home(t, "linux", "HOME="+dir, "PATH=bin").Executable(), "")
}

func TestWindowsAlias(t *testing.T) {
	dir := t.TempDir()
	bin := filepath.Join(dir, ".local", "bin")
	script := "@echo off\r\nhermes -p bot %*\r\n"
	expect.Write(t, bin, "bot.bat", script, "taken.exe", "", "hermes.exe", "")
	h := home(t, "windows", "USERPROFILE="+dir, `Path=;"`+bin+`"`)
	alias, err := h.Alias("bot")
	expect.NoError(t, err)
	expect.Equal(t, "alias", alias, Alias{Path: filepath.Join(bin, "bot.bat"), Script: []byte(script), Present: true, OnPath: true})
	_, err = h.Alias("taken")
	expect.Error(t, "taken", err, "taken.exe")
	expect.Equal(t, "executable", h.Executable(), filepath.Join(bin, "hermes.exe"))
}

func TestVersionFromDisk(t *testing.T) {
	expect.POSIX(t)
	const module, code = "hermes_cli/__init__.py", "\"\"\"CLI.\"\"\"\n__version__ = \"0.18.2\"\n"
	const gitStamp = "\ufeff" + `{"baseVersion": "0.23.0", "source": "git", "commit": "abc"}`
	const checkout = ".hermes/hermes-agent/"
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"nothing":      {nil, ""},
		"checkout":     {[]string{checkout + module, code}, "0.18.2"},
		"stamp":        {[]string{checkout + module, code, checkout + "install-stamp.json", `{"baseVersion": "0.23.0"}`}, "0.23.0"},
		"old checkout": {[]string{checkout + module, code, "bin/hermes", ""}, ""},
		"git stamp":    {[]string{checkout + "install-stamp.json", gitStamp, checkout + ".git/HEAD", "ref: refs/heads/main\n", checkout + ".git/refs/heads/main", "abc\n"}, "0.23.0"},
		"stale stamp":  {[]string{checkout + "install-stamp.json", gitStamp, checkout + ".git/HEAD", "def\n"}, ""},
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
		expect.Write(t, dir, c.files...)
		expect.Equal(t, name, home(t, "linux", "HOME="+dir, "PATH="+dir+"/bin").Version(), c.want)
	}
}

func TestAskVersion(t *testing.T) {
	expect.POSIX(t)
	ask := func(ctx context.Context, script string) (string, error) {
		dir := t.TempDir()
		expect.Write(t, dir, "hermes", "#!/bin/sh\n"+script)
		return home(t, "linux", "HOME="+dir, "PATH="+dir+":/bin:/usr/bin").AskVersion(ctx)
	}
	version, err := ask(t.Context(), "echo warning; echo 'Hermes Agent v0.23.0+127.g6b58832 (2026.9.1)'; exec sleep 600")
	expect.NoError(t, err)
	expect.Equal(t, "version", version, "0.23.0")

	_, err = ask(t.Context(), "echo 'Hermes Agent unknown'; echo 'Python: 3.11.2'")
	expect.Error(t, "no number", err, "no version number")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = ask(ctx, "exec sleep 600")
	expect.Error(t, "no answer", err, "deadline exceeded")
}
