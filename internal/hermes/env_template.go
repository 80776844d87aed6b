package hermes

import (
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// Variable is an environment variable that a distribution asks for.
type Variable struct {
	Name, Description, Default string
	Required                   bool
}

// BlankEnv returns a .env that sets nothing. A profile needs one because
// "hermes update" copies all of the default profile's keys into any that has none.
func BlankEnv() []byte {
	return []byte("# This profile's keys and settings, one NAME=value on each line.\n" +
		"# Updates never change this file.\n")
}

// templateName finds a variable in a template, commented out or not.
var templateName = lazy.Regexp(`(?m)^[ \t#]*(?:export[ \t]+)?(` + envName + `)[ \t]*=`)

// EnvTemplate returns .env.EXAMPLE: the shipped template, if there is one,
// followed by the variables that it lacks. With neither it returns nil.
func EnvTemplate(shipped []byte, vars []Variable) []byte {
	template := text.Decode(shipped)
	listed := map[string]bool{}
	for _, m := range templateName().FindAllSubmatch(template, -1) {
		listed[string(m[1])] = true
	}
	var added strings.Builder
	for _, v := range vars {
		if !listed[v.Name] && validEnvName().MatchString(v.Name) {
			listed[v.Name] = true
			added.WriteString(v.templateEntry())
		}
	}
	switch {
	case added.Len() == 0 && shipped == nil:
		return nil
	case added.Len() == 0:
		return append([]byte{}, template...)
	case len(template) == 0:
		template = []byte("# The variables that this profile uses.\n# Put your own values in .env; updates renew this file.\n")
	}
	return appendLines(template, added.String())
}

func (v Variable) templateEntry() string {
	var entry strings.Builder
	entry.WriteString("\n")
	for line := range strings.FieldsFuncSeq(strings.ToValidUTF8(v.Description, "?"), breaksLine) {
		line = strings.TrimSpace(line)
		if line != "" {
			entry.WriteString("# " + line + "\n")
		}
	}
	switch {
	case !v.Required:
		entry.WriteString("# (optional)\n# ")
	case CheckEnvName(v.Name) != nil: // copying the template must not be enough to set it
		entry.WriteString("# (required)\n# ")
	default:
		entry.WriteString("# (required)\n")
	}
	entry.WriteString(v.Name + "=" + v.quotedDefault() + "\n")
	return entry.String()
}

// plainWord matches what means the same to a shell without quotes.
var plainWord = lazy.Regexp(`^[\pL\pN_@%+=:,./-]*$`)

// quotedDefault spells the default so that it is the same text to Hermes and to
// a shell that sources a copy of the template. It is blank if no spelling is.
func (v Variable) quotedDefault() string {
	value := v.Default
	_, err := quoteEnv(v.Name, value)
	switch {
	case err != nil:
		return ""
	case plainWord().MatchString(value):
		return value
	case !strings.ContainsAny(value, "$`\"\\"):
		return doubleQuote(value)
	case !strings.Contains(value, "'") && !strings.Contains(value+`\`, `\\`): // Hermes reads \\ and \' as escapes
		return "'" + value + "'"
	case !strings.ContainsAny(value, "$`"):
		return doubleQuote(value)
	}
	return ""
}
