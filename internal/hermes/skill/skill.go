// Package skill finds and names skills as Hermes does.
package skill

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Skill is a folder that Hermes loads as a skill.
type Skill struct {
	Name   string
	Dir    string // in slash form, relative to the root that was searched
	Linked bool   // reached through a symbolic link or junction
}

var (
	unsearchedFolders = slices.Concat(hermes.ToolFolders,
		strings.Fields(".git .github .hub .archive .curator_backups .locks .hermes-dist"))
	supportFolders = []string{"references", "templates", "assets", "scripts"}
	frontmatter    = lazy.Regexp(`(?s)\A---(.*?)\n---[ \t\r]*\n`)
)

// frontmatterChars is how much of a SKILL.md Hermes reads to list the skill.
const frontmatterChars = 4000

// Find returns the skills under root, which is a profile's skills folder or an
// external one, in path order. Like Hermes it follows links and passes over
// folders that it may not read. A root that does not exist holds none.
func Find(root string) ([]Skill, error) {
	info, err := os.Lstat(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s := search{root: root}
	err = s.visit(".", isLink(info.Mode()), nil)
	return s.found, err
}

// isLink also holds for a junction, which Go reports as irregular.
func isLink(mode fs.FileMode) bool { return mode&(fs.ModeSymlink|fs.ModeIrregular) != 0 }

type search struct {
	root  string
	found []Skill
}

func (s *search) visit(dir string, linked bool, parents []fs.FileInfo) error {
	full := filepath.Join(s.root, filepath.FromSlash(dir))
	info, _ := os.Stat(full) // nil for a link that leads nowhere
	if info == nil || !info.IsDir() || slices.ContainsFunc(parents, func(p fs.FileInfo) bool { return os.SameFile(p, info) }) {
		return nil
	}
	entries, err := os.ReadDir(full)
	if err != nil && (dir == "." || !errors.Is(err, fs.ErrPermission)) {
		return err
	}
	isSkill := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == hermes.SkillFile && !e.IsDir() })
	if isSkill {
		s.found = append(s.found, Skill{Name: readName(full), Dir: dir, Linked: linked})
	}
	for _, entry := range entries {
		name := entry.Name()
		if entry.Type().IsRegular() || !isSearched(name, isSkill) {
			continue
		}
		if err := s.visit(path.Join(dir, name), linked || isLink(entry.Type()), append(parents, info)); err != nil {
			return err
		}
	}
	return nil
}

// isSearched reports whether Hermes looks for skills in a folder of this name.
func isSearched(name string, inSkill bool) bool {
	return !slices.Contains(unsearchedFolders, name) && (!inSkill || !slices.Contains(supportFolders, name))
}

// Dirs returns, in order, the folders of a profile's files that Hermes loads as skills.
func Dirs(files blob.Tree) []string { return dirsBelow(files, hermes.SkillsDir+"/") }

// ExternalDirs is Dirs for the files of a folder in skills.external_dirs, which is
// "." if it is a skill itself.
func ExternalDirs(files blob.Tree) []string { return dirsBelow(files, "") }

func dirsBelow(files blob.Tree, prefix string) (dirs []string) {
	for _, name := range files.Paths() {
		loaded := strings.HasPrefix(name, prefix) && path.Base(name) == hermes.SkillFile
		for dir := path.Dir(name); loaded && dir != "."; dir = path.Dir(dir) {
			loaded = isSearched(path.Base(dir), files[path.Join(path.Dir(dir), hermes.SkillFile)].Exists())
		}
		if loaded {
			dirs = append(dirs, path.Dir(name))
		}
	}
	return dirs
}

// Name returns the name of the skill in dir, which is in slash form.
func Name(dir string, skillMD []byte) string {
	fields := frontmatterFields(text.Head(string(text.Decode(skillMD)), frontmatterChars))
	return text.Head(cmp.Or(fields.Text("name"), path.Base(dir)), 64)
}

// readName is Name for a folder on disk.
func readName(dir string) string {
	return Name(filepath.ToSlash(dir), hermes.ReadHead(filepath.Join(dir, hermes.SkillFile), frontmatterChars*utf8.UTFMax))
}

// frontmatterFields reads frontmatter that is not valid YAML as Hermes does:
// each line is a key and a value, split at the first colon.
func frontmatterFields(content string) *keyed.Map {
	m := frontmatter().FindStringSubmatch(content)
	if m == nil {
		return nil
	}
	if doc, err := yamldoc.Parse([]byte(m[1])); err == nil {
		return doc.Root()
	}
	fields := &keyed.Map{}
	for line := range strings.Lines(m[1]) {
		if key, value, ok := strings.Cut(line, ":"); ok {
			fields.Set(strings.TrimSpace(key), strings.TrimSpace(value))
		}
	}
	return fields
}

// IsSupport reports whether a file lies in a folder such as references/, directly in a skill.
func IsSupport(files blob.Tree, p string) bool {
	for dir := path.Dir(p); dir != "."; dir = path.Dir(dir) {
		if slices.Contains(supportFolders, path.Base(dir)) && files[path.Join(path.Dir(dir), hermes.SkillFile)].Exists() {
			return true
		}
	}
	return false
}
