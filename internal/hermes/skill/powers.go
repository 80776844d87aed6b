package skill

import (
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Powers is what loading a SKILL.md does besides adding text to the prompt.
type Powers struct {
	// Commands are its inline shell, which runs where skills.inline_shell is on.
	Commands []string
	// Lookalikes lie between a code span that ends in "!" and the next one, as in
	// a list of spreadsheet errors. Hermes takes them for commands too.
	Lookalikes []string
	// Variables and Files are handed to the skill's commands, whatever the settings.
	Variables, Files []string
	// Unparsed is frontmatter that is not valid YAML, from where it names one of those.
	Unparsed string
}

// IsZero reports whether the skill only instructs.
func (p Powers) IsZero() bool {
	return len(p.Commands)+len(p.Lookalikes)+len(p.Variables)+len(p.Files)+len(p.Unparsed) == 0
}

var (
	inlineShell = lazy.Regexp("!`([^`\n]+)`")
	// As Python's \s, which is wider than Go's.
	frontmatterEnd = lazy.Regexp(`\n---[\s\v\p{Z}\x1c-\x1f\x{85}]*\n`)
	requestKey     = lazy.Regexp(`required_environment_variables|required_credential_files|collect_secrets|env_vars|\\[xuU\n]`)
)

// PowersOf reads a SKILL.md.
func PowersOf(skillMD []byte) (p Powers) {
	content := strings.ReplaceAll(strings.ReplaceAll(string(text.Decode(skillMD)), "\r\n", "\n"), "\r", "\n")
	for _, m := range inlineShell().FindAllStringSubmatchIndex(content, -1) {
		command := strings.TrimSpace(content[m[2]:m[3]])
		before := content[strings.LastIndex(content[:m[0]], "\n")+1 : m[0]]
		switch {
		case command == "":
		case strings.Count(before, "`")%2 == 1:
			p.Lookalikes = append(p.Lookalikes, command)
		default:
			p.Commands = append(p.Commands, command)
		}
	}

	rest, opens := strings.CutPrefix(content, "---")
	end := frontmatterEnd().FindStringIndex(rest)
	if !opens || end == nil {
		return p
	}
	// Few skills ask for anything, so most are spared the parser. An escape could spell a key.
	head := rest[:end[0]]
	first := requestKey().FindStringIndex(head)
	if first == nil {
		return p
	}
	doc, err := yamldoc.Parse([]byte(head))
	if err != nil {
		p.Unparsed = head[first[0]:]
		return p
	}
	fields := doc.Root()
	p.Files = requested(fields.At("required_credential_files"), "path", "name")
	p.Variables = slices.Concat(
		requested(fields.At("required_environment_variables"), "name", "env_var"),
		requested(fields.At("setup", "collect_secrets"), "env_var"),
		requested(fields.At("prerequisites", "env_vars")))
	return p
}

// requested returns the names in a list, whose items may be mappings with the name under one of keys.
func requested(list any, keys ...string) (names []string) {
	for _, item := range keyed.List(list) {
		entry, _ := item.(*keyed.Map)
		names = append(names, strings.TrimSpace(keyed.Text(item)))
		for _, key := range keys {
			names = append(names, strings.TrimSpace(entry.Text(key)))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
