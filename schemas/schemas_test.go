package schemas_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/schemas"
)

func must[T any](t *testing.T) func(T, error) T {
	return func(v T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func compile(t *testing.T, name string) *jsonschema.Schema {
	t.Helper()
	data, _ := schemas.Get(name)
	c := jsonschema.NewCompiler()
	if err := c.AddResource(name, must[any](t)(jsonschema.UnmarshalJSON(bytes.NewReader(data)))); err != nil {
		t.Fatal(err)
	}
	return must[*jsonschema.Schema](t)(c.Compile(name))
}

func validate(t *testing.T, name string, yaml []byte) error {
	t.Helper()
	asJSON := keyed.JSON(must[any](t)(yamldoc.ParseValue(yaml)))
	return compile(t, name).Validate(must[any](t)(jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))))
}

func TestExampleIsValid(t *testing.T) {
	example := must[[]byte](t)(os.ReadFile("../examples/research-bot/distribution.yaml"))
	if err := validate(t, "distribution", example); err != nil {
		t.Error(err)
	}
}

func TestDistributionIsStrict(t *testing.T) {
	for yaml, want := range map[string]string{
		"version: 1.0.0":                       "missing property 'name'",
		"name: My Bot":                         "/name",
		"{name: x, licence: MIT}":              "'licence' not allowed",
		"{name: x, version: 1.10}":             "/version",
		"{name: x, env_requires: [API_KEY]}":   "/env_requires/0",
		"{name: x, env_requires: [{name: 9}]}": "/env_requires/0/name",
	} {
		if err := validate(t, "distribution", []byte(yaml)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", yaml, err, want)
		}
	}
}

func TestTeam(t *testing.T) {
	example := must[[]byte](t)(os.ReadFile("../examples/team/hermes-team.yaml"))
	if err := validate(t, "team", example); err != nil {
		t.Error(err)
	}
	for yaml, want := range map[string]string{
		"shared: {a: {ref: 1.10}}":                "missing property 'source'",
		"profiles: {a: {source: ./a, into: x}}":   "'into' not allowed",
		"profiles: {a: {source: ./a, config: 1}}": "/profiles/a/config",
	} {
		if err := validate(t, "team", []byte(yaml)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", yaml, err, want)
		}
	}
}

func TestEveryPropertyIsDescribed(t *testing.T) {
	for _, name := range schemas.Names() {
		for key, property := range compile(t, name).Properties {
			if property.Description == "" {
				t.Errorf("%s: %s has no description", name, key)
			}
		}
	}
}

func TestUnknownName(t *testing.T) {
	for _, name := range []string{"", "nothing", "../go.mod"} {
		if _, ok := schemas.Get(name); ok {
			t.Errorf("there is a schema %q", name)
		}
	}
}
