package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// The ids of the rules, which are the file's keys.
const (
	Sources        = "sources"
	Signers        = "signers"
	Hosts          = "mcp.hosts"
	Commands       = "mcp.commands"
	DenyPlugins    = deny + "." + plugins
	DenyHooks      = deny + "." + hooks
	DenyScripts    = deny + "." + scripts
	DenyUnreviewed = deny + "." + unreviewed
	DenyJobs       = deny + "." + unshippedJobs
	Settings       = "settings"
)

// Rules describes each rule, for a report.
var Rules = []struct{ ID, Summary, Help string }{
	{Sources, "The release comes from a source that the policy does not allow", "Install it from an allowed source, or add its address to the policy's sources."},
	{Signers, "The release is not signed by a key that the policy allows", "Install a release whose tag an allowed key has signed, or add the key to the policy's signers."},
	{Hosts, "An MCP server is at a host that the policy does not allow", "Remove the server, or add its host to the policy's mcp.hosts."},
	{Commands, "An MCP server runs a command that the policy does not allow", "Remove the server, or add its command line to the policy's mcp.commands."},
	{DenyPlugins, "The policy denies plugins", "Remove the plugin's files, and its name from plugins.enabled in config.yaml."},
	{DenyHooks, "The policy denies hooks", "Remove the hook's folder, or the hook from config.yaml."},
	{DenyScripts, "The policy denies scripts", "Remove the script, and the job or skill command that runs it."},
	{DenyUnreviewed, "The policy denies what is not known to be harmless or harmful", "Remove the file or setting, or mend it if it does not parse."},
	{DenyJobs, "The policy denies jobs that no release shipped", "Remove the job with hermes cron remove, or undo the edit to it, or ship it in a release."},
	{Settings, "A setting has a value that the policy does not allow", "Give the key one of the allowed values in config.yaml, or in the team file's defaults."},
}

// Breach is one thing that a policy does not allow. Its texts are masked as by secrets.Mask.
type Breach struct {
	// File and Line are the rule's place in the policy.
	File string `json:"file"`
	Line int    `json:"line"`
	// Rule is the ID of one of Rules.
	Rule string `json:"rule"`
	// Item is the source, signer, server, setting, job or path at fault.
	Item string `json:"item"`
	// Path is the profile's file that holds it, if there is one.
	Path string `json:"path,omitempty"`
	// Message names the item and says what is wrong with it.
	Message string `json:"message"`
}

func (b Breach) String() string {
	return fmt.Sprintf("%s: %s: %s", problem.Where(b.File, b.Line), b.Rule, b.Message)
}

// breach makes one at the line of the rule's key.
func (p *Policy) breach(rule, item, path, format string, args ...any) Breach {
	return Breach{
		File: p.file.Name, Line: p.file.Line(strings.Split(rule, ".")), Rule: rule, Item: item, Path: path, Message: fmt.Sprintf(format, args...),
	}
}

// Refusal returns an error that wraps problem.ErrRefused and lists the breaches, or
// nil if there are none. what is the thing refused, such as "the update of writer".
func Refusal(what string, breaches []Breach) error {
	if len(breaches) == 0 {
		return nil
	}
	lines := make([]string, len(breaches))
	for i, b := range breaches {
		lines[i] = b.String()
	}
	return problem.Refused("the policy refuses %s; nothing was changed", what).Detail(problem.Abridge(lines)...).
		Hint("no flag lifts a policy: choose a release or settings that it allows, or ask its keeper to change it")
}

// Redacted returns breaches without the secrets that scanner finds in their messages.
func Redacted(breaches []Breach, scanner *secrets.Scanner) []Breach {
	breaches = slices.Clone(breaches)
	for i, b := range breaches {
		breaches[i].Message = scanner.Redact(b.Message)
	}
	return breaches
}
