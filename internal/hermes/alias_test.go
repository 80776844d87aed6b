package hermes

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func TestAnAliasCarriesACustomHome(t *testing.T) {
	expect.POSIX(t)
	dir := t.TempDir()
	const homeless = "#!/bin/sh\nexec hermes -p bot \"$@\"\n"
	expect.Write(t, dir, "bin/hermes", "#!/bin/sh\nprintf '%s|' \"$HERMES_HOME\" \"$@\"\n", ".local/bin/bot", homeless)
	in := func(root string) Home { return home(t, "linux", "HOME="+dir, "PATH="+dir+"/bin", "HERMES_HOME="+root) }
	root := dir + "/it's $1 home"

	alias, err := in(root).Alias("bot")
	expect.NoError(t, err)
	expect.Equal(t, "one that starts nothing counts", alias.Present, false)
	expect.Equal(t, "what Hermes looks for", strings.Contains(string(alias.Script), "hermes -p bot "), true)
	expect.NoError(t, os.WriteFile(alias.Path, alias.Script, 0o755))
	cmd := exec.Command("/bin/sh", alias.Path, "chat")
	cmd.Env = []string{}
	out, err := cmd.Output()
	expect.NoError(t, err)
	expect.Equal(t, "from a plain shell", string(out), root+"|-p|bot|chat|")

	alias, err = in(root).Alias("bot")
	expect.NoError(t, err)
	expect.Equal(t, "present", alias.Present, true)
	for _, other := range []string{"", dir + "/other"} {
		_, err = in(other).Alias("bot")
		expect.Error(t, "from "+other, err, "another Hermes home")
	}
	expect.Write(t, dir, ".local/bin/bot", homeless, ".hermes/profiles/bot/SOUL.md", "")
	_, err = in(root).Alias("bot")
	expect.Error(t, "the usual home's alias", err, "another Hermes home")
}
