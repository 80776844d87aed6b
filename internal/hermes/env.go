package hermes

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

const envName = `[A-Za-z_][A-Za-z0-9_]*`

var (
	validEnvName = lazy.Regexp(`^` + envName + `$`)

	// forbiddenNames choose the programs that Hermes loads, move its home, or
	// switch its approvals off. So does any name with one of forbiddenPrefixes.
	forbiddenNames = strings.Fields(`PATH SHELL EDITOR VISUAL PAGER BROWSER NODE_OPTIONS NODE_PATH
		MANPAGER BASH_ENV ENV ZDOTDIR PROMPT_COMMAND VIMINIT EXINIT SSH_ASKPASS SUDO_ASKPASS
		GIT_SSH GIT_SSH_COMMAND GIT_EXEC_PATH GIT_SHELL GIT_ASKPASS GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER
		GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND GIT_TEMPLATE_DIR GIT_DIR
		PERL5OPT PERL5LIB PERLLIB RUBYOPT RUBYLIB CLASSPATH JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS
		GOFLAGS RUSTFLAGS PYTHONBREAKPOINT PYTHONCASEOK
		PYTHONPATH PYTHONHOME PYTHONSTARTUP PYTHONUSERBASE PYTHONEXECUTABLE PYTHONNOUSERSITE
		HERMES_HOME HERMES_PROFILE HERMES_CONFIG HERMES_ENV HERMES_YOLO_MODE HERMES_ACCEPT_HOOKS
		HERMES_CONFIG_PATH HERMES_ENV_PATH HERMES_OPTIONAL_MCPS HERMES_COPILOT_ACP_COMMAND HERMES_COPILOT_ACP_ARGS
		HERMES_REDACT_SECRETS HERMES_INTERACTIVE HERMES_EXEC_ASK HERMES_GATEWAY_SESSION HERMES_CRON_SESSION
		HERMES_SINGLE_QUERY_SESSION HERMES_SESSION_KEY HERMES_SESSION_PLATFORM`)
	forbiddenPrefixes = []string{"LD_", "DYLD_", "GIT_CONFIG_"}
	asciiOnlyName     = lazy.Regexp(`_(?:KEY|TOKEN|SECRET)$`)

	assignmentStart = lazy.Regexp(`^[ \t]*(?:export[ \t]+)?(?:'([^']+)'|([^'=#\s][^=#\s]*))[ \t]*(=[ \t]*)?`)
	quotedValue     = lazy.Regexp(`(?s)^(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')`)
	trailingComment = lazy.Regexp(`[\s\p{Z}]+#.*`)

	doubleQuoted = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, "\r\n", "\n",
		`\a`, "\a", `\b`, "\b", `\f`, "\f", `\n`, "\n", `\r`, "\r", `\t`, "\t", `\v`, "\v")
	singleQuoted = strings.NewReplacer(`\\`, `\`, `\'`, `'`, "\r\n", "\n")
)

// assignment is one NAME=value of a .env file.
type assignment struct {
	name, value string
	line        int  // where its first line starts
	start, end  int  // of the value as written, up to the end of its last line
	bare        bool // a name without =, which cancels its earlier assignments
}

// assignments reads a .env file as Hermes does when it fills its environment,
// passing over what is not a well-formed assignment.
func assignments(s string) (found []assignment) {
	lineEnd := func(from int) int {
		if i := strings.IndexAny(s[from:], "\r\n"); i >= 0 {
			return from + i
		}
		return len(s)
	}
	for at := len(s) - len(strings.TrimPrefix(s, "\ufeff")); at < len(s); {
		m := assignmentStart().FindStringSubmatch(s[at:])
		if m == nil {
			at = lineEnd(at) + 1
			continue
		}
		a := assignment{name: m[1] + m[2], line: at, start: at + len(m[0]), bare: m[3] == ""}
		a.end = lineEnd(a.start)
		wellFormed := true
		switch rest := s[a.start:a.end]; {
		case a.bare:
			wellFormed = onlyComment(rest)
		case len(m[3]) > 1 && strings.HasPrefix(rest, "#"):
			a.start -= len(m[3]) - 1 // the spaces belong to the comment
		case strings.HasPrefix(rest, `"`), strings.HasPrefix(rest, "'"):
			quoted := quotedValue().FindString(s[a.start:])
			a.end = lineEnd(a.start + len(quoted))
			wellFormed = quoted != "" && onlyComment(s[a.start+len(quoted):a.end])
			if wellFormed {
				a.value = unquote(quoted)
			}
		default:
			a.value = strings.TrimSpace(trailingComment().ReplaceAllString(rest, ""))
		}
		if wellFormed {
			found = append(found, a)
		}
		at = a.end + 1
	}
	return found
}

func onlyComment(s string) bool {
	s = strings.TrimSpace(s)
	return s == "" || s[0] == '#'
}

func unquote(quoted string) string {
	if quoted[0] == '"' {
		return doubleQuoted.Replace(quoted[1 : len(quoted)-1])
	}
	return singleQuoted.Replace(quoted[1 : len(quoted)-1])
}

// ParseEnv returns the variables of a .env file. The last of duplicates wins,
// and ${NAME} is left as it is written.
func ParseEnv(data []byte) map[string]string {
	values := map[string]string{}
	for _, a := range assignments(string(text.Decode(data))) {
		if a.bare {
			delete(values, a.name)
		} else {
			values[a.name] = a.value
		}
	}
	return values
}

// CheckEnvEncoding refuses a .env file as Windows PowerShell's > writes it.
// A Hermes that has UTF16Env converts it at its next start.
func CheckEnvEncoding(data []byte) error {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return problem.At(EnvFile, 0, "the file is UTF-16, which older Hermes cannot read").Hint("save it as UTF-8")
	}
	return nil
}

// CheckEnvName says why a profile's .env must not set name, if so. For a name
// that is well-formed but dangerous the error is a problem.ErrRefused.
func CheckEnvName(name string) error {
	if !validEnvName().MatchString(name) {
		// Not quoted: it may be a value that was typed in the name's place.
		return problem.New("a variable's name is made of letters, digits and _, and does not start with a digit")
	}
	if IsControlVariable(strings.ToUpper(name)) { // Windows ignores case
		return problem.Refused("%s changes what Hermes runs or approves, so it is not set from here", name)
	}
	return nil
}

// IsControlVariable reports whether a variable changes what Hermes runs or approves.
func IsControlVariable(name string) bool {
	return slices.Contains(forbiddenNames, name) ||
		slices.ContainsFunc(forbiddenPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// SetEnv returns a .env file with one variable set. It replaces the value of
// the assignment that counts, or adds a line, and keeps every other byte. A
// comment after the old value goes with it, for one of Hermes's readers would
// take it as part of the new. No error holds the value.
func SetEnv(data []byte, name, value string) ([]byte, error) {
	if err := CheckEnvName(name); err != nil {
		return nil, err
	}
	written, err := quoteEnv(name, value)
	if err != nil {
		return nil, problem.New("cannot set %s: %w", name, err)
	}
	if err := CheckEnvEncoding(data); err != nil {
		return nil, err
	}

	out := appendLines(data, name+"="+written+"\n")
	for _, a := range slices.Backward(assignments(string(data))) {
		if a.name == name {
			if !a.bare {
				out = slices.Concat(data[:a.start], []byte(written), data[a.end:])
			}
			break
		}
	}
	want := ParseEnv(data)
	want[name] = value
	if !maps.Equal(ParseEnv(out), want) {
		return nil, problem.At(EnvFile, 0, "a quote that is never closed would swallow %s", name).Hint("close the quote, then try again")
	}
	return out, nil
}

// UnsetEnv returns a .env file without the lines that assign to a variable, and
// keeps every other byte.
func UnsetEnv(data []byte, name string) ([]byte, error) {
	if !validEnvName().MatchString(name) {
		return nil, CheckEnvName(name)
	}
	if err := CheckEnvEncoding(data); err != nil {
		return nil, err
	}
	out := data
	for _, a := range slices.Backward(assignments(string(data))) {
		if a.name == name {
			rest := bytes.TrimPrefix(bytes.TrimPrefix(out[a.end:], []byte("\r")), []byte("\n"))
			out = slices.Concat(out[:a.line], rest)
		}
	}
	want := ParseEnv(data)
	delete(want, name)
	if !maps.Equal(ParseEnv(out), want) {
		return nil, problem.At(EnvFile, 0, "a quote that is never closed would change another variable").Hint("close the quote, then try again")
	}
	return out, nil
}

// appendLines returns data with lines added, in data's own line endings.
func appendLines(data []byte, lines string) []byte {
	if content := bytes.TrimPrefix(data, []byte("\ufeff")); len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
		lines = "\n" + lines
	}
	if bytes.Contains(data, []byte("\r\n")) {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	return slices.Concat(data, []byte(lines))
}

// breaksLine reports whether a reader or a terminal may take r as the end of a
// line or as a command.
func breaksLine(r rune) bool {
	return r != '\t' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp)
}

// quoteEnv spells a value so that all of Hermes's readers agree on it. Escapes
// are the last resort, because the shared gateway's reader does not undo them.
func quoteEnv(name, value string) (string, error) {
	switch {
	case !utf8.ValidString(value) || strings.ContainsFunc(value, breaksLine):
		return "", errors.New("the value is not one line of plain text")
	case strings.Contains(value, "${"):
		return "", errors.New("the value has a $ before a {, which Hermes would expand as a variable")
	case asciiOnlyName().MatchString(name) && utf8.RuneCountInString(value) != len(value):
		return "", errors.New("the value has characters outside ASCII, which Hermes strips from a key")
	case !strings.ContainsAny(value, `#"'`) && value == strings.TrimSpace(value):
		return value, nil
	case strings.Contains(value, `"`) && !strings.ContainsAny(value, `'\`):
		return "'" + value + "'", nil
	}
	return doubleQuote(value), nil
}

func doubleQuote(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`
}
