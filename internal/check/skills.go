package check

import (
	"fmt"
	"path"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
)

// checkSkills returns the names by which a job can load a shipped skill.
func (c *checker) checkSkills() map[string]bool {
	known, first := map[string]bool{}, map[string]string{}
	for _, dir := range skill.Dirs(c.Files) {
		file := dir + "/" + hermes.SkillFile
		data := c.text(c.Payload, file)
		name := skill.Name(dir, data)
		findings, line := skill.Check(file, data)
		c.Found = append(c.Found, findings...)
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
