//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// reporter stands in for both programs, and says how it was called.
const reporter = `#!/bin/sh
printf %s "${0##*/}"
for word; do printf ' <%s>' "$word"; done
case "$*" in *ask) read -r answer; printf ' read %s' "$answer" ;; esac
echo
case "$*" in *fail) exit 4 ;; esac
`

// The lines mean the same in every shell. STATUS is the last exit code.
var functionCases = []struct{ line, want string }{
	{`hermes profile install github.com/you/bot -y`, `hermes-distro <profile> <install> <github.com/you/bot> <-y>`},
	{`hermes profile update bot --ref 1.10`, `hermes-distro <profile> <update> <bot> <--ref> <1.10>`},
	{`hermes profile info bot`, `hermes-distro <profile> <info> <bot>`},
	{`hermes profile export bot -o -p`, `hermes-distro <profile> <export> <bot> <-o> <-p>`},
	{`hermes profile rollback bot --to=2`, `hermes-distro <profile> <rollback> <bot> <--to=2>`},
	{`hermes profile import 'a b' "it's" 'say "hi"' '' '$HOME *' 研究`, `hermes-distro <profile> <import> <a b> <it's> <say "hi"> <> <$HOME *> <研究>`},
	{`hermes -p work profile install x`, `hermes-distro <profile> <install> <x>`},
	{`hermes --profile profile profile update x`, `hermes-distro <profile> <update> <x>`},
	{`hermes --profile=work profile update x`, `hermes-distro <profile> <update> <x>`},
	{`hermes profile -p work update x`, `hermes-distro <profile> <update> <x>`},

	{`hermes`, `hermes`},
	{`hermes -p`, `hermes <-p>`},
	{`hermes profile`, `hermes <profile>`},
	{`hermes profile --help`, `hermes <profile> <--help>`},
	{`hermes profile list`, `hermes <profile> <list>`},
	{`hermes profile create install`, `hermes <profile> <create> <install>`},
	{`hermes profile 'in*'`, `hermes <profile> <in*>`},
	{`hermes update`, `hermes <update>`},
	{`hermes skills install x`, `hermes <skills> <install> <x>`},
	{`hermes -p profile update`, `hermes <-p> <profile> <update>`},
	{`hermes -p work profile list`, `hermes <-p> <work> <profile> <list>`},
	{`hermes chat -t web,terminal -q 'profile install' ''`, `hermes <chat> <-t> <web,terminal> <-q> <profile install> <>`},

	{`hermes profile install fail; echo STATUS`, "hermes-distro <profile> <install> <fail>\n4"},
	{`hermes profile install x; echo STATUS`, "hermes-distro <profile> <install> <x>\n0"},
	{`hermes fail; echo STATUS`, "hermes <fail>\n4"},
	{`echo piped | hermes profile install ask`, `hermes-distro <profile> <install> <ask> read piped`},
	{`echo piped | hermes ask`, `hermes <ask> read piped`},
	{`hermes profile install ask`, `hermes-distro <profile> <install> <ask> read inherited`},
}

func TestShellFunction(t *testing.T) {
	bin := t.TempDir()
	gittest.Files{"hermes": reporter, "hermes-distro": reporter}.Write(t, bin)
	for name, sh := range map[string]struct {
		command        []string
		strict, status string
	}{
		"bash":       {[]string{"bash"}, "set -u", "$?"},
		"zsh":        {[]string{"zsh", "-f"}, "set -u", "$?"},
		"fish":       {[]string{"fish", "--no-config"}, "", "$status"},
		"powershell": {[]string{"pwsh", "-NoProfile", "-File"}, "Set-StrictMode -Version Latest", "$LASTEXITCODE"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(sh.command[0]); err != nil {
				t.Skip(sh.command[0] + " is not installed")
			}
			function, err := exec.Command("hermes-distro", "shell-init", name).Output()
			if err != nil {
				t.Fatal(err)
			}
			lines, want := []string{sh.strict, string(function)}, ""
			for _, c := range functionCases {
				lines = append(lines, strings.ReplaceAll(c.line, "STATUS", sh.status))
				want += c.want + "\n"
			}
			home := t.TempDir()
			const script = "script.ps1" // only PowerShell minds the name
			gittest.Files{script: strings.Join(lines, "\n") + "\n"}.Write(t, home)

			cmd := exec.CommandContext(t.Context(), sh.command[0], append(sh.command[1:], filepath.Join(home, script))...)
			cmd.Env = append(gittest.Environ(home), "PATH="+bin+":"+os.Getenv("PATH"), "LC_CTYPE=C.UTF-8",
				"POWERSHELL_TELEMETRY_OPTOUT=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
			cmd.Stdin = strings.NewReader("inherited\n")
			var stderr strings.Builder
			cmd.Stderr = &stderr
			got, err := cmd.Output()
			if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
				t.Errorf("error: %v\n%s\noutput (-want +got):\n%s", err, &stderr, diff)
			}
		})
	}
}
