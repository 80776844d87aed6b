package policy

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/review"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

// pluginServers judges the servers that are new or changed in the mcp.json of a plugin.
func (s Set) pluginServers(files []review.File, contents blob.Source) (found []Breach, err error) {
	for _, f := range files {
		if !hermes.HoldsPluginServers(f.Path) || !f.New.Exists() || f.New.ID == f.Old.ID {
			continue
		}
		var before *keyed.Map
		if f.Old.Exists() {
			data, err := blob.Read(contents, f.Old.ID)
			if err != nil {
				return nil, err
			}
			before, _ = hermes.PluginServers(f.Path, data) // if it did not parse, all are new
		}
		data, err := blob.Read(contents, f.New.ID)
		if err != nil {
			return nil, err
		}
		after, unparsed := hermes.PluginServers(f.Path, data)
		changed := slices.DeleteFunc(hermes.Servers(after), func(server hermes.Server) bool {
			return keyed.Equal(before.At(hermes.ServersKey, server.Name), server.Raw)
		})
		for _, p := range s {
			if unparsed != nil && (p.hosts != nil || p.commands != nil) {
				found = append(found, p.unparsed(f.Path))
			}
			for _, server := range changed {
				found = append(found, p.server(server, f.Path)...)
			}
		}
	}
	return found, nil
}

// server judges one as a whole. If it has a url and a command, both must pass.
func (p *Policy) server(s hermes.Server, path string) (found []Breach) {
	masked := secrets.Mask(nil, keyed.Of(hermes.ServersKey, keyed.Of(s.Name, s.Raw))).(*keyed.Map)
	shown := hermes.Servers(masked)[0]
	label := shown.Name
	if hermes.HoldsPluginServers(path) {
		label += " of " + path
	}
	add := func(rule, format string, value string) {
		found = append(found, p.breach(rule, shown.Name, path, "the server %s "+format, label, value))
	}
	if s.Raw.At("url") != nil && p.hosts != nil {
		switch h, _, plain := splitURL(strings.TrimSpace(s.URL)); {
		case !plain:
			add(Hosts, "is at %s, whose host cannot be told for certain", secrets.WithoutLogin(shown.URL))
		case !slices.ContainsFunc(p.hosts, func(pattern hostPattern) bool { return pattern.matches(h) }):
			add(Hosts, "is at %s, which is not an allowed host", h.String())
		}
	}
	if s.Raw.At("command") == nil || p.commands == nil {
		return found
	}
	allowing := slices.DeleteFunc(slices.Clone(p.commands), func(pattern commandPattern) bool { return !pattern.matches(commandLine(s)) })
	if len(allowing) == 0 {
		add(Commands, "runs a command that is not allowed: %s", shell.POSIX(commandLine(shown)...))
		return found
	}
	for name, value := range keyed.As[*keyed.Map](s.Raw, "env").All() {
		sets := func(pattern commandPattern) bool { return pattern.sets(name + "=" + keyed.Text(value)) }
		if choosesProgram().MatchString(name) && !slices.ContainsFunc(allowing, sets) {
			add(Commands, "sets %s, which can change what its command runs", keyed.Text(secrets.Mask(nil, name)))
		}
	}
	return found
}

func commandLine(s hermes.Server) []string { return append([]string{s.Command}, s.Args...) }

// choosesProgram matches the variables by which the system, or a usual launcher
// of servers, finds or loads code.
var choosesProgram = lazy.Regexp(`(?i)=|^(PATH|PATHEXT|HOME|USERPROFILE|XDG_CONFIG_(HOME|DIRS)|ENV|BASH_ENV|NODE_(OPTIONS|PATH)|` +
	`PYTHON(PATH|HOME|STARTUP|USERBASE)|PERL5(OPT|LIB)|RUBY(OPT|LIB)|CLASSPATH|_?JAVA(_TOOL)?_OPTIONS|GO(PROXY|FLAGS)|` +
	`DOCKER_(HOST|CONFIG|CONTEXT)|(LD|DYLD|NPM_CONFIG|YARN|BUN|UV|PIP|PIPX|GIT_CONFIG)_.*)$`)

// What the stars of a command stand for. Neither takes a variable, white space, or
// the alias, URL or file by which a package's name can lead to another package.
const (
	versionSyntax = `(?:(?:@|==)(?:[\^~v]?\d+(?:\.\d+)*(?:-\w+(?:\.\d+)*)?|[a-z]+))?`
	oneName       = `[\w.+-]*` + versionSyntax
	manyNames     = `[\w.+/-]*`
)

var (
	commandWord = lazy.Regexp(`"([^"]*)"|'([^']*)'|(\S+)`)
	assignment  = lazy.Regexp(`^\w+=`)
	// packageFile matches a version that a package manager takes for a file.
	packageFile = lazy.Regexp(`(?i).@(\.|.*\.(tgz|tar|gz|zip|whl)$)`)
)

type commandPattern struct {
	env   []wordPattern // the NAME=VALUE words before the command
	words []wordPattern
	more  bool // any further arguments may follow
}

type wordPattern struct {
	text string
	wild *regexp.Regexp
}

func parseCommandPattern(text string) (p commandPattern, err error) {
	all := commandWord().FindAllStringSubmatch(text, -1)
	for i, m := range all {
		w := wordPattern{text: m[1] + m[2] + m[3]}
		switch {
		case m[3] == "**" && i < len(all)-1:
			return p, errors.New("** stands for all further arguments, so it comes last")
		case m[3] == "**":
			p.more = true
			continue
		}
		if w.wild, err = compile(w.text, oneName, manyNames); err != nil {
			return p, err
		}
		if p.words == nil && assignment().MatchString(w.text) {
			p.env = append(p.env, w)
		} else {
			p.words = append(p.words, w)
		}
	}
	return p, nil
}

func (p commandPattern) sets(variable string) bool {
	return slices.ContainsFunc(p.env, func(w wordPattern) bool { return w.matches(variable) })
}

func (p commandPattern) matches(line []string) bool {
	if p.more {
		line = line[:min(len(line), len(p.words))]
	}
	return slices.EqualFunc(p.words, line, wordPattern.matches)
}

func (w wordPattern) matches(word string) bool {
	if word == w.text {
		return true
	}
	becomesOption := strings.HasPrefix(word, "-") && !strings.HasPrefix(w.text, "-")
	return word != "" && w.wild.MatchString(word) && !becomesOption && !strings.Contains(word, "..") && !packageFile().MatchString(word)
}
