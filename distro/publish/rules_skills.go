package publish

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

var (
	frontmatter    = regexp.MustCompile(`(?s)\A(---.*?\n)---[ \t\r]*\n`)
	skillName      = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)
	supportFolders = []string{"references", "templates", "assets", "scripts"}
)

// frontmatterChars is how much of a SKILL.md Hermes reads to list the skill.
const frontmatterChars = 4000

// skillDirs returns, in order, the folders of a tree that Hermes loads as skills.
func skillDirs(files blob.Tree) (dirs []string) {
	for _, name := range files.Paths() {
		loaded := strings.HasPrefix(name, hermes.SkillsDir+"/") && path.Base(name) == hermes.SkillFile && !hermes.IsCache(name)
		for dir := path.Dir(name); loaded && dir != "."; dir = path.Dir(dir) {
			base := path.Base(dir)
			loaded = base != ".github" && (!slices.Contains(supportFolders, base) || !files[path.Join(path.Dir(dir), hermes.SkillFile)].Exists())
		}
		if loaded {
			dirs = append(dirs, path.Dir(name))
		}
	}
	return dirs
}

// checkSkills returns the names by which a job can load a shipped skill.
func (c *checker) checkSkills() map[string]bool {
	known, first := map[string]bool{}, map[string]string{}
	for _, dir := range skillDirs(c.Files) {
		file := dir + "/" + hermes.SkillFile
		data := c.text(c.Payload, file)
		name := hermes.SkillName(dir, data)
		line := c.checkFrontmatter(file, data)
		if other, ok := first[name]; ok {
			c.add("skill-duplicate", file, line, fmt.Sprintf("%s is also called %q, so Hermes can load neither by name", other, name), "rename one of them")
		} else {
			first[name] = dir
		}
		known[name], known[path.Base(dir)], known[strings.TrimPrefix(dir, hermes.SkillsDir+"/")] = true, true, true
	}
	for name := range c.Files {
		if base := path.Base(name); strings.HasPrefix(name, hermes.SkillsDir+"/") && strings.EqualFold(base, hermes.SkillFile) &&
			!c.Files[path.Join(path.Dir(name), hermes.SkillFile)].Exists() {
			c.add("name-case", name, 0, "is no skill to Hermes, which looks for SKILL.md", "rename it to SKILL.md")
		}
	}
	return known
}

// checkFrontmatter returns the line that names the skill.
func (c *checker) checkFrontmatter(file string, data []byte) int {
	const shape = "start the file with a line ---, then name: and description:, then another ---"
	m := frontmatter.FindSubmatch(data)
	switch {
	case m == nil && strings.HasPrefix(strings.TrimSpace(string(data)), "---"):
		c.add("skill-frontmatter", file, 1, "Hermes does not see this frontmatter, which must open on line 1 and be closed", shape)
		return 1
	case m == nil:
		c.add("skill-description", file, 1, "has no frontmatter, so Hermes describes the skill by its first line", shape)
		return 1
	case utf8.RuneCount(m[0]) > frontmatterChars:
		c.add("skill-frontmatter", file, 1, "the frontmatter is longer than the 4,000 characters that Hermes reads of it", "move the detail into the body")
	}
	doc, err := yamldoc.Parse(m[1])
	if syntax, ok := errors.AsType[*keyed.SyntaxError](err); ok {
		c.add("skill-yaml", file, max(syntax.Line, 1), "the frontmatter is not valid YAML, so Hermes reads it line by line: "+syntax.Msg,
			`quote a value that holds ": " or starts with a sign`)
		return 1
	}
	fields, line := doc.Root(), max(doc.Line("name"), 1)
	value, named := fields.Get("name")
	switch name, isText := value.(string); {
	case named && !isText:
		c.add("skill-frontmatter", file, line, "the name is not text, so Hermes does not list the skill", "put it in quotes")
	case !skillName.MatchString(name):
		c.add("skill-name", file, line, "the name is missing, or one that Hermes's skill editor refuses",
			"give a name of up to 64 lower-case letters, digits, dots, hyphens and underscores")
	}
	if strings.TrimSpace(keyed.As[string](fields, "description")) == "" {
		c.add("skill-description", file, max(doc.Line("description"), 1), "has no description, by which the agent chooses a skill",
			"say in its first 60 characters when to use the skill")
	}
	return line
}
