package manifest

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Parameter is a question for the recipient, and where the answer goes: at
// least one of replaces, config and job.
type Parameter struct {
	// What to ask for, such as "Your company".
	Description string `json:"description,omitempty"`
	// Whether the profile is not ready without an answer.
	Required bool `json:"required,omitempty"`
	// The literal text that the answer takes the place of, such as "[COMPANY]".
	Replaces string `json:"replaces,omitempty"`
	// The files in which that text is replaced, relative to the manifest.
	In []string `json:"in,omitempty"`
	// The key of config.yaml that the answer sets, such as "skills.config.digest.depth".
	Config string `json:"config,omitempty"`
	// The job and the field that the answer sets, such as "weekly-digest.schedule".
	Job string `json:"job,omitempty"`
	// The answers that are allowed. With no list, any is.
	Choices []string `json:"choices,omitempty"`
}

// Command is a program that the profile needs on the PATH.
type Command struct {
	// The program's name, such as "ffmpeg".
	Name string `json:"name" jsonschema:"required"`
	// What the profile needs it for.
	Description string `json:"description,omitempty"`
	// How to get it, such as "apt install ffmpeg". It is shown, never run.
	Hint string `json:"hint,omitempty"`
}

// Renamed maps the names that earlier releases used to the present ones.
type Renamed struct {
	// The new name of each renamed variable.
	Env map[string]string `json:"env,omitempty"`
	// The new name of each renamed key of config.yaml, with dots between its parts.
	Config map[string]string `json:"config,omitempty"`
}

var (
	parameterKeys = []string{"description", "required", "replaces", "in", "config", "job", "choices"}
	commandKeys   = []string{"name", "description", "hint"}
	renamedKeys   = []string{"env", "config"}

	parameterName = lazy.Regexp(`^[\pL_][\pL\pN_.-]*$`)
	commandName   = lazy.Regexp(`^[\pL\pN_][\pL\pN_.+-]*$`)
)

// skip reports a part that is not in the form that we read. It is no error, for
// Hermes ignores these keys, and an author may have another use for them.
func (r *reader) skip(n *yaml.Node, what, cause, hint string) {
	r.warn("manifest-ignored-value", n.Line, what+" is ignored, as "+cause, hint)
}

// entries returns the entries of a mapping that may be missing.
func (r *reader) entries(n *yaml.Node, what, hint string) []yamldoc.Entry {
	if isEmpty(n) {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		r.skip(n, what, "it is not a mapping", hint)
		return nil
	}
	entries := yamldoc.Entries(n)
	seen := map[string]bool{}
	for _, e := range entries {
		if seen[e.Key.Value] && !e.Merged {
			r.warn("manifest-duplicate-key", e.Key.Line, fmt.Sprintf("key %q appears again; the last counts", e.Key.Value), "keep one of them")
		}
		seen[e.Key.Value] = true
	}
	return entries
}

// optionalFields is fields for a mapping whose faults must not fail the
// manifest, and that Hermes does not read.
func (r *reader) optionalFields(mapping *yaml.Node, known []string) fields {
	inner := reader{path: r.path}
	f := inner.fields(mapping, known)
	r.findings = append(r.findings, inner.findings...)
	return f
}

func (r *reader) parameters(n *yaml.Node) map[string]Parameter {
	const hint = `write each as in: company: {description: Your company, replaces: "[COMPANY]", in: [SOUL.md]}`
	var parameters map[string]Parameter
	for _, e := range r.entries(n, `"parameters"`, hint) {
		p, fault := r.parameter(e.Key.Value, e.Value)
		if fault != "" {
			r.skip(e.Key, fmt.Sprintf("parameter %q", e.Key.Value), fault, hint)
			continue
		}
		parameters = with(parameters, e.Key.Value, p)
	}
	return parameters
}

func (r *reader) parameter(name string, n *yaml.Node) (p Parameter, fault string) {
	if !parameterName().MatchString(name) {
		return p, "its name is not one word of letters, digits, hyphens and underscores"
	}
	if n.Kind != yaml.MappingNode {
		return p, "it is not a mapping"
	}
	f := r.optionalFields(n, parameterKeys)
	for _, key := range []string{"replaces", "config", "job"} {
		if f[key] != nil && f[key].Kind != yaml.ScalarNode {
			return p, fmt.Sprintf("%q is not text; put it in quotes", key)
		}
	}
	in, inOK := texts(f["in"])
	choices, choicesOK := texts(f["choices"])
	p = Parameter{
		Description: strings.Join(leaves(nil, f["description"]), ", "), Replaces: scalar(f["replaces"]), Choices: choices,
		Config: strings.TrimSpace(scalar(f["config"])), Job: strings.TrimSpace(scalar(f["job"])),
	}
	for _, file := range in {
		p.In = append(p.In, cleanPath(file))
	}
	if f["required"] != nil {
		inner := reader{path: r.path}
		p.Required = inner.required(f["required"])
		r.findings = append(r.findings, inner.findings...)
	}
	switch {
	case !inOK || !choicesOK:
		return p, `"in" and "choices" must be lists of text`
	case p.Replaces+p.Config+p.Job == "":
		return p, `it has none of "replaces", "config" and "job"`
	}
	return p, ""
}

func (r *reader) commands(n *yaml.Node) []Command {
	const hint = `write each program as "- name: ffmpeg"`
	if isEmpty(n) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		r.skip(n, `"command_requires"`, "it is not a list", hint)
		return nil
	}
	var commands []Command
	for _, item := range n.Content {
		item = yamldoc.Target(item)
		f := fields{"name": item}
		if item.Kind == yaml.MappingNode {
			f = r.optionalFields(item, commandKeys)
		}
		c := Command{
			Name:        strings.TrimSpace(scalar(f["name"])),
			Description: strings.Join(leaves(nil, f["description"]), ", "),
			Hint:        strings.Join(leaves(nil, f["hint"]), ", "),
		}
		if !commandName().MatchString(c.Name) {
			r.skip(item, "this entry of command_requires", "it lacks a program's name, without a folder or arguments", hint)
			continue
		}
		commands = append(slices.DeleteFunc(commands, func(earlier Command) bool { return earlier.Name == c.Name }), c)
	}
	return commands
}

func (r *reader) nextSteps(n *yaml.Node) string {
	lines, ok := texts(n)
	if !ok {
		r.skip(n, `"next_steps"`, "it is not text", `put it in quotes, or below "next_steps: |"`)
	}
	return strings.Join(lines, "\n")
}

func (r *reader) renamed(n *yaml.Node) Renamed {
	const hint = "write it as in: renamed: {env: {OLD_NAME: NEW_NAME}, config: {old.key: new.key}}"
	if isEmpty(n) {
		return Renamed{}
	}
	if n.Kind != yaml.MappingNode {
		r.skip(n, `"renamed"`, "it is not a mapping", hint)
		return Renamed{}
	}
	f := r.optionalFields(n, renamedKeys)
	read := func(key, kind string, valid func(string) bool) (names map[string]string) {
		for _, e := range r.entries(f[key], `"renamed.`+key+`"`, hint) {
			from, to := strings.TrimSpace(e.Key.Value), strings.TrimSpace(scalar(e.Value))
			if from == to || !valid(from) || !valid(to) {
				r.skip(e.Key, "this entry of renamed."+key, "it does not name two "+kind, hint)
				continue
			}
			names = with(names, from, to)
		}
		return names
	}
	return Renamed{
		Env:    read("env", "variables that may be set", func(name string) bool { return hermes.CheckEnvName(name) == nil }),
		Config: read("config", "keys", func(key string) bool { return !slices.Contains(strings.Split(key, "."), "") }),
	}
}

// texts reads a list of scalars, or one scalar as a list of one.
func texts(n *yaml.Node) (list []string, ok bool) {
	if isEmpty(n) {
		return nil, true
	}
	items := []*yaml.Node{n}
	if n.Kind == yaml.SequenceNode {
		items = n.Content
	}
	for _, item := range items {
		item = yamldoc.Target(item)
		if item.Kind != yaml.ScalarNode {
			return nil, false
		}
		if text := strings.TrimSpace(scalar(item)); text != "" {
			list = append(list, text)
		}
	}
	return list, true
}

func cleanPath(p string) string {
	return path.Clean(strings.Trim(strings.ReplaceAll(p, `\`, "/"), "/"))
}

// with sets a key of a map that may be nil.
func with[V any](m map[string]V, key string, v V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = v
	return m
}

// mapping returns m for encoding, in the order of its keys.
func mapping[V any](m map[string]V, value func(V) any) *keyed.Map {
	out := keyed.Of()
	for _, key := range slices.Sorted(maps.Keys(m)) {
		out.Set(key, value(m[key]))
	}
	return out
}

func (p Parameter) encoded() any {
	m := filled("description", p.Description, "replaces", p.Replaces, "in", anys(p.In),
		"config", p.Config, "job", p.Job, "choices", anys(p.Choices))
	if p.Required {
		m.Set("required", true)
	}
	return m
}

func anys(texts []string) (list []any) {
	for _, text := range texts {
		list = append(list, text)
	}
	return list
}
