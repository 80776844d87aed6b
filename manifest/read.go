package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// MaxSize is the length in bytes of the largest manifest that is read.
const MaxSize = 1 << 20

var (
	manifestKeys = []string{
		"name", "version", "description", "hermes_requires", "author", "license",
		"env_requires", "distribution_owned", "source", "installed_at",
		"parameters", "command_requires", "next_steps", "renamed", "extends", "dependencies",
	}
	variableKeys = []string{"name", "description", "required", "default"}
)

// Read is Parse with the findings that a recipient should see, and with path
// as the file's name in messages. It joins this module's packages and is not API.
func Read(path string, data []byte) (*Manifest, []problem.Finding, error) {
	r := reader{path: path}
	m := r.manifest(data)
	if r.err != nil {
		return nil, nil, r.err
	}
	return m, byLine(r.findings), nil
}

// Quirks lists what Read takes as it was meant but Hermes's own installer
// refuses or misreads. It joins this module's packages and is not API.
func Quirks(path string, data []byte) []problem.Finding {
	r := reader{path: path}
	r.manifest(data)
	return byLine(r.quirks)
}

func byLine(findings []problem.Finding) []problem.Finding {
	slices.SortStableFunc(findings, func(a, b problem.Finding) int { return a.Line - b.Line })
	return findings
}

// reader works on YAML nodes because they keep each scalar as it was typed:
// 1.10 is a version, not a number. It goes on after an error and keeps the first.
type reader struct {
	path             string
	findings, quirks []problem.Finding
	err              error
}

func (r *reader) fail(line int, cause, hint string) {
	if r.err == nil {
		r.err = problem.At(r.path, line, "%s", cause).Hint("%s", hint)
	}
}

func (r *reader) warn(rule string, line int, message, hint string) {
	r.findings = append(r.findings, problem.Finding{Rule: rule, Path: r.path, Line: line, Message: message, Hint: hint})
}

func (r *reader) quirk(rule string, line int, message, hint string) {
	r.quirks = append(r.quirks, problem.Finding{Rule: rule, Path: r.path, Line: line, Message: message, Hint: hint})
}

func (r *reader) manifest(data []byte) *Manifest {
	const addName = `add a line such as "name: research-bot"`
	if len(data) > MaxSize {
		r.fail(0, "a manifest may be at most 1 MiB", "move long text into a README")
		return nil
	}
	root, err := yamldoc.Node(data)
	if err != nil {
		line, message := keyed.Explain(err)
		r.fail(line, "not valid YAML: "+message,
			`indent with spaces, and quote a value that holds ": " or starts with a sign, as in ">=0.18.0"`)
		return nil
	}
	if !utf8.Valid(data) {
		r.quirk("manifest-encoding", 0, "Hermes cannot read a manifest in UTF-16", "save the file as UTF-8")
	}
	if isEmpty(root) {
		r.fail(0, "the manifest is empty", addName)
		return nil
	}
	if root.Kind != yaml.MappingNode {
		r.fail(root.Line, "the manifest is not a mapping of keys to values", addName)
		return nil
	}

	f := r.fields(root, manifestKeys)
	m := &Manifest{
		Name:              strings.ToLower(r.word(f, "name")),
		Version:           cmp.Or(r.word(f, "version"), "0.1.0"),
		Description:       r.prose(f, "description"),
		HermesRequires:    r.requirement(f),
		Author:            r.prose(f, "author"),
		License:           r.prose(f, "license"),
		EnvRequires:       r.variables(f),
		DistributionOwned: r.owned(f),
		Parameters:        r.parameters(f["parameters"]),
		CommandRequires:   r.commands(f["command_requires"]),
		NextSteps:         r.nextSteps(f["next_steps"]),
		Renamed:           r.renamed(f["renamed"]),
		Extends:           r.extends(f["extends"]),
		Dependencies:      r.dependencies(f["dependencies"]),
		// Hermes overwrites these two, so what an author left there is no error.
		Source:      scalar(f["source"]),
		InstalledAt: scalar(f["installed_at"]),
	}
	if m.Name == "" {
		r.fail(cmp.Or(f["name"], root).Line, `"name" is missing`, addName)
		// A misspelt key is the likely cause.
		if err := (*problem.Error)(nil); errors.As(r.err, &err) {
			for _, finding := range r.findings {
				r.err = err.Detail(finding.String())
			}
		}
	}
	if v := f["version"]; v != nil && v.Style == 0 && (v.Tag == "!!float" || v.Tag == "!!int") {
		r.quirk("manifest-version-number", v.Line, "Hermes reads an unquoted version as a number, so that 1.10 becomes 1.1",
			fmt.Sprintf("write version: %q", m.Version))
	}
	return m
}

func (r *reader) requirement(f fields) string {
	spec := r.word(f, "hermes_requires")
	if spec == "" {
		return ""
	}
	line := f["hermes_requires"].Line
	if _, err := parseRequirement(spec); err != nil {
		r.fail(line, err.Error(), requirementHint)
	} else if parseComparator(spec) == nil {
		r.quirk("manifest-requires-range", line, "Hermes's own installer refuses a range in hermes_requires",
			`write one comparison, such as ">=0.18.0"`)
	}
	return spec
}

func (r *reader) variables(f fields) []Variable {
	const hint = `write each variable as "- name: API_KEY"`
	var variables []Variable
	index := map[string]int{}
	for _, item := range r.list(f, "env_requires", hint) {
		v := Variable{Required: true}
		if item.Kind == yaml.MappingNode {
			f := r.fields(item, variableKeys)
			v = Variable{
				Name: r.word(f, "name"), Description: r.prose(f, "description"),
				Required: r.required(f["required"]), Default: r.prose(f, "default"),
			}
		} else {
			v.Name = strings.TrimSpace(scalar(item))
			r.quirk("manifest-bare-variable", item.Line, "Hermes's own installer refuses a bare name in env_requires", hint)
		}
		// "- API_KEY=value" holds a value, which must not travel on as a name.
		if v.Name == "" || strings.ContainsAny(v.Name, "=\r\n") {
			r.fail(item.Line, "this entry of env_requires has no variable name", hint)
			continue
		}
		if err := hermes.CheckEnvName(v.Name); err != nil {
			r.warn("manifest-variable-name", item.Line, err.Error(), "rename the variable or remove it")
		}
		if i, ok := index[v.Name]; ok {
			r.warn("manifest-duplicate-variable", item.Line, fmt.Sprintf("variable %q is declared again; the last counts", v.Name),
				"keep one of the entries")
			variables[i] = v
			continue
		}
		index[v.Name] = len(variables)
		variables = append(variables, v)
	}
	return variables
}

func (r *reader) required(n *yaml.Node) bool {
	if n == nil {
		return true
	}
	if isEmpty(n) { // as in Hermes, where only a missing key means true
		return false
	}
	switch strings.ToLower(strings.TrimSpace(n.Value)) {
	case "true", "yes", "y", "on", "1":
		return true
	case "false", "no", "n", "off", "0":
		if n.Style != 0 {
			r.quirk("manifest-required-text", n.Line, `Hermes takes any quoted text in "required" for true`, "write required: false")
		}
		return false
	}
	r.warn("manifest-required-value", n.Line, `"required" is neither true nor false, and counts as true`, "write true or false")
	return true
}

func (r *reader) owned(f fields) []string {
	const hint = `write each path as "- skills/"`
	var paths []string
	for _, item := range r.list(f, "distribution_owned", hint) {
		if item.Kind != yaml.ScalarNode {
			r.fail(item.Line, "this entry of distribution_owned is not a path", hint)
		}
		if p := strings.TrimSpace(scalar(item)); p != "" {
			paths = append(paths, cleanPath(p))
		}
	}
	return paths
}
