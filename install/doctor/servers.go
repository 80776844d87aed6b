package doctor

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// server is an enabled MCP server of a profile.
type server struct {
	hermes.Server
	owner  *profile
	launch hermes.Launch
}

func (p *profile) servers() (enabled []server) {
	for _, s := range hermes.Servers(p.config) {
		if s.Enabled {
			enabled = append(enabled, server{s, p, p.env.Launch(p.Name, s)})
		}
	}
	return enabled
}

func (s server) finding(f Finding) Finding { return s.owner.inConfig(f, hermes.ServersKey, s.Name) }

// faults returns the reasons why the server cannot work as it is configured.
func (s server) faults() (r report) {
	add := func(rule, message, hint string, remedy ...string) {
		r.add(s.finding(Finding{Rule: rule, Severity: Error, Message: fmt.Sprintf("the MCP server %q %s", s.Name, message), Hint: hint, Remedy: remedy}))
	}
	lacksVariable := func(v string) bool {
		return slices.ContainsFunc(hermes.References(v), func(name string) bool { return slices.Contains(s.launch.Unset, name) })
	}
	if unset := s.launch.Unset; len(unset) > 0 {
		add("mcp-variable-missing", "lacks a value for "+list(unset), "set what it lacks, or give the server enabled: false", s.owner.setCommands(unset...)...)
	}
	address, err := url.Parse(s.launch.URL)
	switch {
	case s.URL != "":
		if !lacksVariable(s.URL) && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
			add("mcp-invalid", "has a url that is no HTTP address", "start it with https://")
		}
	case s.Command == "":
		add("mcp-invalid", "has neither a command nor a url", "give it one, or enabled: false")
	case s.launch.Program == "" && s.launch.Needs == "" && !lacksVariable(s.Command):
		hint := "install it, or give its full path; its arguments belong in args"
		if filepath.Base(s.Command) != s.Command && filepath.IsLocal(s.Command) && s.Command[0] != '~' && s.Command[0] != '$' {
			hint = "give its full path; a relative one starts where Hermes is started, not at the profile"
		}
		add("mcp-command-missing", fmt.Sprintf("runs %q, which is not found or not executable", secrets.Mask(nil, s.Command)), hint)
	}
	return r
}

func (p *profile) checkServers(r *report) {
	for _, s := range p.servers() {
		*r = append(*r, s.faults()...)
		for _, entry := range s.launch.Omitted {
			unset := hermes.References(s.Raw.At("env", entry))
			r.add(s.finding(Finding{
				Rule: "mcp-variable-missing", Severity: Warning,
				Message: fmt.Sprintf("the MCP server %q lacks a value for %s, so Hermes leaves %s out, or up to 0.20 passes it unexpanded", s.Name, list(unset), entry),
				Hint:    "set it if the server needs it", Remedy: p.setCommands(unset...),
			}))
		}
	}
	data, ok := p.read(hermes.MCPFile, r)
	if !ok || p.doc == nil && len(p.faults) > 0 { // a broken config.yaml may well hold them
		return
	}
	listed, err := hermes.ParseMCP(data)
	if err != nil {
		f := p.invalid(hermes.MCPFile, err, "its servers are unknown")
		f.Severity = Warning // Hermes does not read the file
		r.add(f)
		return
	}
	ignored := slices.DeleteFunc(slices.Clone(listed.Keys()), func(name string) bool {
		_, configured := p.config.Get(hermes.ServersKey, name)
		return configured || listed.At(name, "enabled") == false
	})
	if len(ignored) > 0 {
		r.add(p.finding(Finding{
			Rule: "mcp-ignored", Severity: Warning, Path: hermes.MCPFile,
			Message: fmt.Sprintf("Hermes does not read this file, and config.yaml lacks its %s", list(ignored)),
			Hint:    "copy the servers that you want under mcp_servers in config.yaml",
			Remedy:  []string{editCommand(p.path(hermes.ConfigFile))},
		}))
	}
}

// redactor returns the function that all text from the server or about it goes
// through. It hides the secrets that the server was given, and then what scanner knows.
func (s server) redactor(scanner *secrets.Scanner) func(string) string {
	given := []any{s.launch.URL}
	for _, arg := range s.launch.Args {
		given = append(given, arg)
	}
	for _, name := range hermes.References(s.Raw) {
		given = append(given, keyed.Of("env", keyed.Of(name, s.owner.env.Getenv(name))))
	}
	for section, values := range map[string]map[string]string{"env": s.launch.Env, "headers": s.launch.Headers} {
		for name, value := range values {
			given = append(given, keyed.Of(section, keyed.Of(name, value)))
		}
	}
	var forms []string
	for _, value := range secrets.Masked(given) {
		forms = append(forms, value, secrets.Unescape(value), url.QueryEscape(value), url.PathEscape(value), strings.Trim(strconv.Quote(value), `"`))
	}
	// The longest first, since one value can start another.
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, "[redacted]")
	}
	replacer := strings.NewReplacer(pairs...)
	return func(text string) string { return scanner.Redact(replacer.Replace(text)) }
}
