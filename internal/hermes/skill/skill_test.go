package skill

import (
	"crypto/md5"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func TestSkillName(t *testing.T) {
	for source, want := range map[string]string{
		"---\nname: notes\n---\nBody":                       "notes",
		"\ufeff---\r\nname: \"notes\"\r\n---\r\n":           "notes",
		"---\ndescription: a: b: [\nname: notes\n---\n":     "notes",
		"---\nname: " + strings.Repeat("é", 70) + "\n---\n": strings.Repeat("é", 64),
		"---\nname: notes\n---":                             "folder",
		"\n---\nname: notes\n---\n":                         "folder",
		"---\n---\nname: notes\n":                           "folder",
	} {
		expect.Equal(t, source, Name("skills/folder", []byte(source)), want)
	}
}

func TestSkills(t *testing.T) {
	expect.POSIX(t)
	dir := t.TempDir()
	root := dir + "/skills"
	skills, err := Find(root)
	expect.NoError(t, err)
	expect.Equal(t, "no root", skills, nil)

	expect.Write(t, root, "a/SKILL.md", "---\nname: first\ndescription: >\n  Two\n  lines\n---\nBody\n",
		"a/inner/SKILL.md", "# Title\n\nFirst line.\nSecond.\n", "a/references/x/SKILL.md", "",
		"scripts/SKILL.md", "", ".backup/SKILL.md", "", ".hub/x/SKILL.md", "", "../store/b/SKILL.md", "")
	expect.NoError(t, os.Symlink("../store", root+"/shared"))
	expect.NoError(t, os.Symlink("..", root+"/a/loop"))
	expect.NoError(t, os.Symlink("nowhere", root+"/dangling"))
	skills, err = Find(root)
	expect.NoError(t, err)
	expect.Equal(t, "skills", skills, []Skill{
		{Name: ".backup", Dir: ".backup"},
		{Name: "first", Dir: "a"},
		{Name: "inner", Dir: "a/inner"},
		{Name: "scripts", Dir: "scripts"},
		{Name: "b", Dir: "shared/b", Linked: true},
	})
}

func TestSkillsReadsFrontmatterByCharactersNotBytes(t *testing.T) {
	root := t.TempDir()
	expect.Write(t, root, "folder/SKILL.md", "---\nname: notes\ndescription: "+strings.Repeat("語", 3900)+"\n---\n")
	skills, err := Find(root)
	expect.NoError(t, err)
	expect.Equal(t, "skills", skills, []Skill{{Name: "notes", Dir: "folder"}})
}

func TestBundled(t *testing.T) {
	const skill, front = "skills/media/dir", "---\nname: gif\n---\n"
	dir := t.TempDir()
	expect.Write(t, dir+"/"+skill, "SKILL.md", front, "a/x", "1", "a.md", "2")
	posix := fmt.Sprintf("%x", md5.Sum([]byte("SKILL.md"+front+"a/x1a.md2")))
	windows := fmt.Sprintf("%x", md5.Sum([]byte(`a\x1a.md2SKILL.md`+front)))
	files := []string{"a.md", "a/x", "SKILL.md"}
	expect.Equal(t, "hash", hashSkill(dir+"/"+skill, files, "linux"), posix)
	expect.Equal(t, "hash on Windows", hashSkill(dir+"/"+skill, files, "windows"), windows)

	expect.Equal(t, "without a record", ReadBundled(dir).Unedited(skill), false)
	expect.Write(t, dir, "skills/.bundled_manifest", "old\r\ngif:"+hashSkill(dir+"/"+skill, files, runtime.GOOS)+"\r\n")
	expect.Equal(t, "as copied", ReadBundled(dir).Unedited(skill), true)
	expect.Write(t, dir, skill+"/__pycache__/x.pyc", "")
	expect.Equal(t, "with a cache", ReadBundled(dir).Unedited(skill), true)
	expect.Write(t, dir, skill+"/mine.md", "")
	expect.Equal(t, "with a new file", ReadBundled(dir).Unedited(skill), false)
}

func TestSkillDirs(t *testing.T) {
	files := blob.Tree{}
	for dir := range strings.FieldsSeq("skills/a skills/a/b skills/a/references/c skills/scripts/d skills/e/.archive/f skills/e/node_modules/g docs") {
		files[dir+"/"+hermes.SkillFile] = blob.Memory{}.Add(nil)
	}
	expect.Equal(t, "folders", Dirs(files), []string{"skills/a", "skills/a/b", "skills/scripts/d"})
}
