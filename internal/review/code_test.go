package review

import (
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func TestCodeKind(t *testing.T) {
	for _, c := range []struct {
		path string
		exec bool
		want string
	}{
		{"Plugins/model-providers/x/__init__.py", false, "plugin"},
		{"hooks/x/HOOK.yaml", false, "hook"},
		{"scripts/notes.md", false, "script"},
		{"skills/a/scripts/run", false, "script"},
		{"skills/a/helper.py", false, "script"},
		{"skills/a/run", true, "script"},
		{"skills/a/SKILL.md", true, ""},
		{"skills/a/data.json", false, ""},
		{"docs/build.sh", true, ""},
		{"plugins", false, ""},
	} {
		expect.Equal(t, c.path, codeKind(c.path, c.exec), c.want)
	}
}
