package payload

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

func TestSubmodules(t *testing.T) {
	m := newMemory()
	module, soul := blob.Entry{Name: "vendor", Kind: blob.Submodule, ID: blob.Sum(nil)}, m.file("SOUL.md", "Hi.")
	p, err := Render(t.Context(), m, m.top(soul, module, m.folder("skills", m.folder("a", m.file("SKILL.md", "a"), module))), "", Options{})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, rules(p.Findings), "submodule@skills/a/vendor submodule@vendor")
	equal(t, leftOut(p), "skills/a/vendor vendor")

	_, err = Render(t.Context(), m, m.top(m.folder("skills", module)), "", Options{})
	refused(t, err, "skills/vendor: is a git submodule")
	module.Name = "skills"
	_, err = Render(t.Context(), m, m.top(module), "", Options{})
	refused(t, err, "skills: is a git submodule")
}

func TestNeededFoldersThatNeverInstall(t *testing.T) {
	for want, all := range map[string]files{
		"what SOUL.md takes":           {"SOUL.md": "Run `tools/a.py`.", "tools/a.py": ""},
		"what config.yaml takes":       {"config.yaml": "a: ${HERMES_HOME}/workspace/x\n", "workspace/x": ""},
		"what skills/a/SKILL.md takes": {"skills/a/SKILL.md": "Run ../../bin/a", "bin/a": ""},
		"distribution_owned lists it":  {"distribution.yaml": named + "distribution_owned: [SOUL.md, Tools/a.py]\n", "SOUL.md": "Hi.", "tools/a.py": ""},
	} {
		if p := render(t, all, "", Options{}); len(p.Findings) != 1 || !strings.Contains(p.Findings[0].Message, want) {
			t.Errorf("%s: got %v", want, p.Findings)
		}
	}
	quiet := files{
		"SOUL.md": "See https://example.com/tools/a, memories/ and workspace/.", "README.md": "tools/a.py", "tools/a.py": "", "workspace/.gitkeep": "",
		"memories/a": "", "skills/a/SKILL.md": "Run tools/b.py", "skills/a/tools/b.py": "",
	}
	equal(t, rules(render(t, quiet, "", Options{}).Findings), "")
}

func TestAReleaseWithoutAnAgent(t *testing.T) {
	nested := files{"agent/SOUL.md": "Hi.", "skills/a.md": ""}
	equal(t, render(t, nested, "", Options{}).Findings[0].Rule, "release-empty")
	equal(t, len(render(t, nested, "", Options{Library: true}).Findings), 0)
}

func TestAFailureToReadIsNoFlaw(t *testing.T) {
	m := newMemory()
	_, err := Render(t.Context(), m, m.top(blob.Entry{Name: "SOUL.md", ID: blob.Sum([]byte("lost"))}), "", Options{})
	if ReadFailure(err) == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a lost file gives %v", err)
	}
	if _, err := try(t, files{"distribution.yaml": "["}, "", Options{}); err == nil || ReadFailure(err) != nil {
		t.Errorf("a broken manifest gives %v", err)
	}
}
