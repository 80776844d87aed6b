package hermes

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// A stdio server inherits these variables, those that start with XDG_, and no others.
var (
	inherited        = strings.Fields("PATH HOME USER LANG LC_ALL TERM SHELL TMPDIR")
	inheritedAnyCase = strings.Fields(`ALLUSERSPROFILE APPDATA COMMONPROGRAMFILES COMMONPROGRAMFILES(X86)
		COMMONPROGRAMW6432 COMPUTERNAME COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA NUMBER_OF_PROCESSORS OS PATHEXT
		PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PUBLIC SYSTEMDRIVE
		SYSTEMROOT TEMP TMP USERDOMAIN USERNAME USERPROFILE WINDIR`)
)

// Launch is how Hermes reaches an MCP server. Its values hold real secrets.
type Launch struct {
	// URL is set for a remote server. It wins over a command.
	URL     string
	SSE     bool
	Headers map[string]string
	// Needs names what the server has that only Hermes can provide for.
	Needs string

	// Unset are the variables that the server lacks, and Omitted the env entries
	// that Hermes leaves out because their variables are unset.
	Unset, Omitted []string

	// Program is empty if the command cannot be found.
	Program       string
	Args, Environ []string
	Env           map[string]string // the part of Environ that the entry sets
}

// Launch works out how a profile's server is reached, where h has loaded its .env.
func (h Home) Launch(profile string, s Server) Launch {
	if !h.Lacks(ServerVariables) {
		h.environ = slices.Concat(h.environ, h.serverVariables())
		s = serverOf(s.Name, withSeparators(s.Raw))
	}
	var omitted []string
	if !h.Lacks(OptionalServerEnv) {
		s.Raw = s.Raw.Clone()
		env := keyed.As[*keyed.Map](s.Raw, "env")
		for _, name := range env.Keys() {
			if len(h.Unset(env.At(name))) > 0 && Reference().FindString(env.Text(name)) == env.Text(name) {
				omitted = append(omitted, name)
				env.Delete(name)
			}
		}
	}
	l := h.launch(profile, s)
	l.Unset, l.Omitted = h.Unset(s.Raw), omitted
	return l
}

// serverVariables returns the built-in variables of an MCP server's entry, as NAME=value.
func (h Home) serverVariables() []string {
	workspace := resolve(cmp.Or(h.Getenv("TERMINAL_CWD"), "."))
	return []string{
		"userHome=" + h.UserHome, "pathSeparator=" + string(os.PathSeparator),
		"workspaceFolder=" + workspace, "workspaceFolderBasename=" + filepath.Base(workspace),
	}
}

// IsServerVariable reports whether newer Hermes fills in ${name} in an MCP server by itself.
func IsServerVariable(name string) bool {
	return slices.ContainsFunc(Home{}.serverVariables(), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

// withSeparators returns a copy of a server's entry with the shorthand ${/} spelt out.
func withSeparators(entry *keyed.Map) *keyed.Map {
	out := entry.Clone()
	keyed.Walk(entry, func(path keyed.Path, v any) bool {
		if s, ok := v.(string); ok {
			out.Apply(keyed.Edit{Path: path, Value: strings.ReplaceAll(s, "${/}", "${pathSeparator}")})
		}
		return true
	})
	return out
}

func (h Home) launch(profile string, s Server) Launch {
	values := func(key string) map[string]string {
		all := map[string]string{}
		for name, v := range keyed.As[*keyed.Map](s.Raw, key).All() {
			all[name] = h.interpolate(keyed.Text(v))
		}
		return all
	}
	if s.URL != "" {
		l := Launch{URL: strings.TrimSpace(h.interpolate(s.URL)), SSE: s.Raw.Text("transport") == "sse", Headers: values("headers")}
		switch verify := s.Raw.At("ssl_verify"); {
		case strings.EqualFold(strings.TrimSpace(s.Raw.Text("auth")), "oauth"):
			l.Needs = "auth: oauth"
		case !keyed.IsBlank(s.Raw.At("client_cert")):
			l.Needs = "client_cert"
		case verify != nil && verify != true:
			l.Needs = "ssl_verify"
		}
		return l
	}

	l := Launch{Env: values("env")}
	for _, arg := range s.Args {
		l.Args = append(l.Args, h.interpolate(arg))
	}
	child := h
	child.environ = slices.DeleteFunc(slices.Clone(h.environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		if h.windows() {
			name = strings.ToUpper(name)
		}
		return !slices.Contains(inherited, name) && !slices.Contains(inheritedAnyCase, strings.ToUpper(name)) && !strings.HasPrefix(name, "XDG_")
	})
	for name, value := range l.Env {
		child.environ = append(child.environ, name+"="+value)
	}
	l.Program = child.findProgram(profile, strings.TrimSpace(h.interpolate(s.Command)))
	if l.Program == "" && slices.Contains([]string{"uv", "uvx", "node", "npm", "npx"}, s.Command) && !h.Lacks(SuppliedPrograms) {
		l.Needs = "a command that Hermes supplies"
	}
	// The program's folder goes on PATH, so that npx finds the node beside it.
	path := filepath.SplitList(child.Getenv("PATH"))
	if dir := filepath.Dir(l.Program); !slices.Contains(path, dir) {
		path = slices.Insert(path, 0, dir)
	}
	l.Environ = slices.Concat(child.environ, []string{"PATH=" + strings.Join(path, string(os.PathListSeparator))})
	return l
}

// findProgram takes a relative path from the working directory, as Hermes does.
func (h Home) findProgram(profile, command string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(command), "~/"); ok {
		command = filepath.Join(h.UserHome, rest)
	}
	candidates := []string{command}
	if filepath.Base(command) == command {
		if path := h.lookPath(command); path != "" {
			return path
		}
		candidates = nil
		if slices.Contains([]string{"npx", "npm", "node"}, command) {
			candidates = []string{
				filepath.Join(h.ProfileDir(profile), "node", "bin", command),
				filepath.Join(h.UserHome, ".local", "bin", command),
				filepath.Join("/usr/local/bin", command),
			}
		} else if h.windows() { // it may be given with its extension
			for _, dir := range h.searchPath() {
				candidates = append(candidates, filepath.Join(dir, command))
			}
		}
	}
	for _, candidate := range candidates {
		if abs, err := filepath.Abs(candidate); err == nil {
			if path, err := exec.LookPath(abs); err == nil {
				return path
			}
		}
	}
	return ""
}

// Offers reports whether Hermes hands one of the server's tools to the agent.
func (s Server) Offers(tool string) bool {
	if include := keyed.Names(s.Raw.At("tools", "include")); len(include) > 0 {
		return slices.Contains(include, any(tool))
	}
	return !slices.Contains(keyed.Names(s.Raw.At("tools", "exclude")), any(tool))
}
