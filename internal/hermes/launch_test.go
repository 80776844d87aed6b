package hermes

import (
	"os"
	"path/filepath"
	"slices"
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
  both: {command: npx, url: "https://example.com/${KEY}", auth: OAuth}
  built-in: {command: "${userHome}${/}.local/bin/npx", env: {A: "${NONE_A}", B: "x ${NONE_B}"}}`))

	node := h.Launch("bot", servers[0])
	expect.Equal(t, "program", node.Program, filepath.Join(bin, "npx"))
	expect.Equal(t, "args", node.Args[0], "k")
	expect.Equal(t, "environment", strings.Join(node.Environ, " "), "HOME="+user+" PATH=/none XDG_X=x TOKEN=k PATH="+bin+":/none")
	expect.Equal(t, "offered", [2]bool{servers[0].Offers("drop"), servers[0].Offers("read")}, [2]bool{false, true})
	expect.Equal(t, "tilde", h.Launch("bot", servers[1]).Program, node.Program)
	expect.Equal(t, "absent", h.Launch("bot", servers[2]).Program, "")
	expect.Equal(t, "supplied", h.Launch("bot", servers[2]).Needs, "a command that Hermes supplies")
	builtIn := h.Launch("bot", servers[4])
	expect.Equal(t, "built in", builtIn.Program+" "+strings.Join(slices.Concat(builtIn.Unset, builtIn.Omitted), " "), node.Program+" NONE_B A")
	expect.Equal(t, "not built in", h.WithVersion("0.18.2").Launch("bot", servers[4]).Unset, []string{"userHome", "NONE_A", "NONE_B"})
	both := h.Launch("bot", servers[3])
	expect.Equal(t, "remote", both.URL+" "+both.Needs, "https://example.com/k auth: oauth")
}
