package doctor

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/secrets/secretname"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

func (p *profile) checkEnv(r *report) {
	if hermes.CheckEnvEncoding(p.dotenv) != nil && p.env.Lacks(hermes.UTF16Env) {
		r.add(p.finding(Finding{
			Rule: "env-encoding", Severity: Error, Path: hermes.EnvFile,
			Message: "it is in UTF-16, which this Hermes cannot read", Hint: "save it as UTF-8",
		}))
	}
	values := hermes.ParseEnv(p.dotenv)
	var missing []string
	if p.Manifest != nil {
		for _, v := range p.Manifest.EnvRequires {
			if !v.Required || p.env.Getenv(v.Name) != "" {
				continue
			}
			missing = append(missing, v.Name)
			if source := hermes.SecretSource(p.config, v.Name); source != "" {
				r.add(p.finding(Finding{
					Rule: "env-unknown", Severity: Advice, Hint: "make sure that it is there",
					Message: fmt.Sprintf("the required variable %s may come from secrets.%s, which only Hermes reads", v.Name, source),
				}))
				continue
			}
			state := "is not set"
			if _, ok := values[v.Name]; ok {
				state = "is empty in .env, which also hides any value in the environment"
			}
			r.add(p.finding(Finding{
				Rule: "env-missing", Severity: Error, Message: fmt.Sprintf("the required variable %s %s", v.Name, state),
				Hint: "give it a value", Remedy: p.setCommands(v.Name),
			}))
		}
	}
	for key, v := range p.config.All() {
		for _, name := range p.env.Unset(v) {
			// Other names can belong to a shell command in the config.
			if key != hermes.ServersKey && secretname.Is(name) && !slices.Contains(missing, name) && hermes.SecretSource(p.config, name) == "" {
				r.add(p.inConfig(Finding{
					Rule: "env-unset", Severity: Warning, Message: fmt.Sprintf("%s refers to %s, which is not set", key, name),
					Hint: "give it a value", Remedy: p.setCommands(name),
				}, key))
			}
		}
	}

	holdsValues := slices.ContainsFunc(slices.Collect(maps.Values(values)), func(v string) bool { return v != "" })
	if info, err := os.Stat(p.path(hermes.EnvFile)); err == nil && holdsValues && runtime.GOOS != "windows" && info.Mode()&0o066 != 0 {
		r.add(p.finding(Finding{
			Rule: "env-permissions", Severity: Warning, Path: hermes.EnvFile,
			Message: fmt.Sprintf("its mode is %04o, which opens it to other users", info.Mode().Perm()),
			Hint:    "keep it to its owner", Remedy: []string{shell.Line("chmod", "600", p.path(hermes.EnvFile))},
		}))
	}
}

// setCommands returns the commands that give variables a value.
func (p *profile) setCommands(names ...string) (commands []string) {
	for _, name := range names {
		if hermes.CheckEnvName(name) == nil {
			commands = append(commands, shell.Line("hermes-distro", "env", p.Name, "--set", name))
		} else {
			commands = append(commands, editCommand(p.path(hermes.EnvFile)))
		}
	}
	return commands
}

// checkTokens finds the bots that several profiles claim.
func checkTokens(profiles []*profile, r *report) {
	type use struct {
		*profile
		token hermes.BotToken
	}
	var values []string
	uses := map[string][]use{}
	for _, p := range profiles {
		for _, token := range p.env.BotTokens(p.dotenv, p.config) {
			if !slices.ContainsFunc(uses[token.Value], func(u use) bool { return u.profile == p }) {
				values = append(values, token.Value)
				uses[token.Value] = append(uses[token.Value], use{p, token})
			}
		}
	}
	for _, value := range union(values) {
		if len(uses[value]) < 2 {
			continue
		}
		f := Finding{Rule: "token-shared", Severity: Error, Hint: "only one gateway can use a bot; make another for each further profile"}
		var names []string
		for i, u := range uses[value] {
			f.Profiles, names = append(f.Profiles, u.Name), append(names, u.token.Name)
			switch {
			case i == 0:
			case u.token.File == hermes.EnvFile:
				f.Remedy = append(f.Remedy, u.setCommands(u.token.Name)...)
			default:
				f.Remedy = append(f.Remedy, editCommand(u.path(u.token.File)))
			}
		}
		f.Message = fmt.Sprintf("%s have the same bot token in %s", list(f.Profiles), list(union(names)))
		r.add(f)
	}
}

// list gives "a", "a and b" or "a, b and c".
func list(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
