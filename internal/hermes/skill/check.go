package skill

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// validName matches the names that Hermes's skill editor accepts.
var validName = lazy.Regexp(`^[a-z0-9][a-z0-9._-]{0,63}$`)

// Check finds what Hermes would misread in the frontmatter of a SKILL.md. It
// also returns the line that names the skill.
func Check(file string, data []byte) (findings []problem.Finding, nameLine int) {
	add := func(rule string, line int, message, hint string) {
		findings = append(findings, problem.Finding{Rule: rule, Path: file, Line: line, Message: message, Hint: hint})
	}
	const shape = "start the file with a line ---, then name: and description:, then another ---"
	m := frontmatter().FindSubmatch(data)
	switch {
	case m == nil && strings.HasPrefix(strings.TrimSpace(string(data)), "---"):
		add("skill-frontmatter", 1, "Hermes does not see this frontmatter, which must open on line 1 and be closed", shape)
		return findings, 1
	case m == nil:
		add("skill-description", 1, "has no frontmatter, so Hermes describes the skill by its first line", shape)
		return findings, 1
	case utf8.RuneCount(m[0]) > frontmatterChars:
		add("skill-frontmatter", 1, "the frontmatter is longer than the 4,000 characters that Hermes reads of it", "move the detail into the body")
	}
	doc, err := yamldoc.Parse(slices.Concat([]byte("---"), m[1], []byte("\n")))
	if err != nil {
		line, message := keyed.Explain(err)
		add("skill-yaml", max(line, 1), "the frontmatter is not valid YAML, so Hermes reads it line by line: "+message,
			`quote a value that holds ": " or starts with a sign`)
		return findings, 1
	}
	fields, line := doc.Root(), max(doc.Line("name"), 1)
	value, named := fields.Get("name")
	switch name, isText := value.(string); {
	case named && !isText:
		add("skill-frontmatter", line, "the name is not text, so Hermes does not list the skill", "put it in quotes")
	case !validName().MatchString(name):
		add("skill-name", line, "the name is missing, or one that Hermes's skill editor refuses",
			"give a name of up to 64 lower-case letters, digits, dots, hyphens and underscores")
	}
	if strings.TrimSpace(keyed.As[string](fields, "description")) == "" {
		add("skill-description", max(doc.Line("description"), 1), "has no description, by which the agent chooses a skill",
			"say in its first 60 characters when to use the skill")
	}
	return findings, line
}
