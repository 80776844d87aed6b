package manifest

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Dependency is another repository that files are copied from.
type Dependency struct {
	// Where it is, in any form that install takes.
	Source string `json:"source" jsonschema:"required"`
	// The version rule, tag, branch or commit to follow. With none, it is the
	// latest version, or the default branch where there are no versions.
	Ref string `json:"ref,omitempty"`
	// The skills to copy: each by the name in its frontmatter, or by its path in
	// the source where two share a name. A base has no list.
	Skills []string `json:"skills,omitempty"`
}

var dependencyKeys = []string{"source", "ref", "skills"}

func (r *reader) extends(n *yaml.Node) Dependency {
	if isEmpty(n) {
		return Dependency{}
	}
	d, fault := r.dependency(n)
	if fault == "" && len(d.Skills) > 0 {
		fault = `a base comes whole, without a list of "skills"`
	}
	if fault != "" {
		r.skip(n, `"extends"`, fault, "write it as in: extends: {source: acme/house-base, ref: ^2}")
		return Dependency{}
	}
	return d
}

func (r *reader) dependencies(n *yaml.Node) map[string]Dependency {
	const hint = "write each as in: tools: {source: acme/tools, ref: ^1, skills: [writing-plans]}"
	var dependencies map[string]Dependency
	for _, e := range r.entries(n, `"dependencies"`, hint) {
		d, fault := r.dependency(e.Value)
		if fault == "" && len(d.Skills) == 0 {
			fault = `it lists no "skills"`
		}
		if fault != "" {
			r.skip(e.Key, fmt.Sprintf("dependency %q", e.Key.Value), fault, hint)
			continue
		}
		dependencies = with(dependencies, e.Key.Value, d)
	}
	return dependencies
}

func (r *reader) dependency(n *yaml.Node) (d Dependency, fault string) {
	if n.Kind != yaml.MappingNode {
		return d, "it is not a mapping"
	}
	f := r.optionalFields(n, dependencyKeys)
	skills, skillsOK := texts(f["skills"])
	d = Dependency{Source: strings.TrimSpace(scalar(f["source"])), Ref: strings.TrimSpace(scalar(f["ref"]))}
	for _, skill := range skills {
		if !slices.Contains(d.Skills, skill) {
			d.Skills = append(d.Skills, skill)
		}
	}
	switch {
	case d.Source == "":
		return d, `it has no "source"`
	case !isEmpty(f["ref"]) && f["ref"].Kind != yaml.ScalarNode:
		return d, `"ref" is not text; put it in quotes`
	case !skillsOK:
		return d, `"skills" must be a list of names`
	}
	return d, ""
}

func (d Dependency) encoded() any {
	return filled("source", d.Source, "ref", d.Ref, "skills", anys(d.Skills))
}
