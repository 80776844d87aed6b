package hermes

import (
	"crypto/md5"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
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
		same(t, source, SkillName("skills/folder", []byte(source)), want)
	}
}

func TestSkills(t *testing.T) {
	needPOSIX(t)
	dir := t.TempDir()
	root := dir + "/skills"
	skills, err := Skills(root)
	check(t, err)
	same(t, "no root", skills, nil)

	put(t, root, "a/SKILL.md", "---\nname: first\ndescription: >\n  Two\n  lines\n---\nBody\n",
		"a/inner/SKILL.md", "# Title\n\nFirst line.\nSecond.\n", "a/references/x/SKILL.md", "",
		"scripts/SKILL.md", "", ".backup/SKILL.md", "", ".hub/x/SKILL.md", "", "../store/b/SKILL.md", "")
	check(t, os.Symlink("../store", root+"/shared"))
	check(t, os.Symlink("..", root+"/a/loop"))
	check(t, os.Symlink("nowhere", root+"/dangling"))
	skills, err = Skills(root)
	check(t, err)
	same(t, "skills", skills, []Skill{
		{Name: ".backup", Dir: ".backup"},
		{Name: "first", Dir: "a"},
		{Name: "inner", Dir: "a/inner"},
		{Name: "scripts", Dir: "scripts"},
		{Name: "b", Dir: "shared/b", Linked: true},
	})
}

func TestSkillsReadsFrontmatterByCharactersNotBytes(t *testing.T) {
	root := t.TempDir()
	put(t, root, "folder/SKILL.md", "---\nname: notes\ndescription: "+strings.Repeat("語", 3900)+"\n---\n")
	skills, err := Skills(root)
	check(t, err)
	same(t, "skills", skills, []Skill{{Name: "notes", Dir: "folder"}})
}

func TestBundled(t *testing.T) {
	const skill, front = "skills/media/dir", "---\nname: gif\n---\n"
	dir := t.TempDir()
	put(t, dir+"/"+skill, "SKILL.md", front, "a/x", "1", "a.md", "2")
	posix := fmt.Sprintf("%x", md5.Sum([]byte("SKILL.md"+front+"a/x1a.md2")))
	windows := fmt.Sprintf("%x", md5.Sum([]byte(`a\x1a.md2SKILL.md`+front)))
	files := []string{"a.md", "a/x", "SKILL.md"}
	same(t, "hash", hashSkill(dir+"/"+skill, files, "linux"), posix)
	same(t, "hash on Windows", hashSkill(dir+"/"+skill, files, "windows"), windows)

	same(t, "without a record", BundledSkills(dir).Unedited(skill), false)
	put(t, dir, "skills/.bundled_manifest", "old\r\ngif:"+hashSkill(dir+"/"+skill, files, runtime.GOOS)+"\r\n")
	same(t, "as copied", BundledSkills(dir).Unedited(skill), true)
	put(t, dir, skill+"/__pycache__/x.pyc", "")
	same(t, "with a cache", BundledSkills(dir).Unedited(skill), true)
	put(t, dir, skill+"/mine.md", "")
	same(t, "with a new file", BundledSkills(dir).Unedited(skill), false)
}

func TestSkillDirs(t *testing.T) {
	files := blob.Tree{}
	for dir := range strings.FieldsSeq("skills/a skills/a/b skills/a/references/c skills/scripts/d skills/e/.archive/f skills/e/node_modules/g docs") {
		files[dir+"/"+SkillFile] = blob.Memory{}.Add(nil)
	}
	same(t, "folders", SkillDirs(files), []string{"skills/a", "skills/a/b", "skills/scripts/d"})
}
