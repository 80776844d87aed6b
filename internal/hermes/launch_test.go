package hermes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func TestLoad(t *testing.T) {
	expect.POSIX(t)
	h := home(t, "linux", "HOME=/home/u", "SHELL_KEY=shell", "HIDDEN=shell").
		Load("bot", []byte("\ufeffHIDDEN=\r\nA=${SHELL_KEY}-${NONE:-else}\r\nSTORE=/srv\r\nHERMES_TIMEZONE=Asia/Tokyo\r\n"))
	expect.Equal(t, "filled in", h.interpolate("${A} ${env:A} ${HIDDEN} $A ${HERMES_HOME}"), "shell-else shell-else ${HIDDEN} $A /home/u/.hermes/profiles/bot")
	expect.Equal(t, "unset", strings.Join(h.Unset([]any{"${A}${HIDDEN}", "${NONE}"}), " "), "HIDDEN NONE")

	config := expect.YAML(t, `{timezone: Europe/Berlin, skills: {external_dirs: [../../team, ~/skills, $STORE/a, ""]}}`)
	var paths []string
	for _, dir := range h.ExternalDirs("bot", config) {
		paths = append(paths, dir.Path)
	}
	expect.Equal(t, "external", strings.Join(paths, " "), resolve("/home/u/.hermes/team")+" /home/u/skills /srv/a")
	zone, err := h.Zone(config, time.UTC)
	expect.NoError(t, err)
	expect.Equal(t, "zone", zone.String(), "Asia/Tokyo")
}

func TestLaunch(t *testing.T) {
	expect.POSIX(t)
	user := t.TempDir()
	expect.Write(t, user, ".local/bin/npx", "")
	bin := filepath.Join(user, ".local/bin")
	expect.NoError(t, os.Chmod(filepath.Join(bin, "npx"), 0o755))
	h := home(t, "linux", "HOME="+user, "PATH=/none", "XDG_X=x", "OTHER=o").Load("bot", []byte("KEY=k\nPRIVATE=p\n"))
	servers := Servers(expect.YAML(t, `mcp_servers:
  node: {command: npx, args: ["${KEY}"], env: {TOKEN: "${KEY}"}, tools: {exclude: [drop]}}
  tilde: {command: ~/.local/bin/npx}
  absent: {command: uvx}
  both: {command: npx, url: "https://example.com/${KEY}", auth: OAuth}`))

	node := h.Launch("bot", servers[0])
	expect.Equal(t, "program", node.Program, filepath.Join(bin, "npx"))
	expect.Equal(t, "args", node.Args[0], "k")
	expect.Equal(t, "environment", strings.Join(node.Environ, " "), "HOME="+user+" PATH=/none XDG_X=x TOKEN=k PATH="+bin+":/none")
	expect.Equal(t, "offered", [2]bool{servers[0].Offers("drop"), servers[0].Offers("read")}, [2]bool{false, true})
	expect.Equal(t, "tilde", h.Launch("bot", servers[1]).Program, node.Program)
	expect.Equal(t, "absent", h.Launch("bot", servers[2]).Program, "")
	both := h.Launch("bot", servers[3])
	expect.Equal(t, "remote", both.URL+" "+both.Needs, "https://example.com/k auth: oauth")
}
