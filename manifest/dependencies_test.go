package manifest

import (
	"reflect"
	"testing"
)

func TestDependencies(t *testing.T) {
	m, findings, err := Read("m", []byte("name: a\nextends: {source: acme/base, ref: 1.10}\ndependencies:\n  tools: {Source: acme/tools, skills: [a, b/c, a]}\n"))
	if err != nil || len(findings) > 0 {
		t.Fatal(err, findings)
	}
	want := &Manifest{
		Name: "a", Version: "0.1.0", Extends: Dependency{Source: "acme/base", Ref: "1.10"},
		Dependencies: map[string]Dependency{"tools": {Source: "acme/tools", Skills: []string{"a", "b/c"}}},
	}
	again, err := Parse(m.Marshal())
	if err != nil || !reflect.DeepEqual(m, want) || !reflect.DeepEqual(again, want) {
		t.Errorf("read %+v, and again %+v, %v", m, again, err)
	}
}

func TestOtherUsesOfTheDependencyKeysOnlyWarn(t *testing.T) {
	for _, line := range []string{
		"extends: default", "extends: [a, b]", "extends: {source: a, skills: [b]}", "dependencies: [requests]",
		`dependencies: {python: ">=3.11"}`, "dependencies: {a: {source: b}}", "dependencies: {a: {source: b, skills: [{c: d}]}}",
	} {
		m, findings, err := Read("m", []byte("name: a\n"+line))
		if err != nil || len(findings) != 1 || findings[0].Rule != "manifest-ignored-value" || m.Extends.Source != "" || m.Dependencies != nil {
			t.Errorf("%s: %+v, %v, %v", line, m, findings, err)
		}
	}
}
