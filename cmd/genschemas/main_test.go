package main

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/schemas"
)

func TestSchemasAreFresh(t *testing.T) {
	t.Chdir("../..")
	if got, want := schemas.Names(), slices.Sorted(maps.Keys(table)); !slices.Equal(got, want) {
		t.Errorf("schemas/ holds %q, but the table has %q", got, want)
	}
	for name, goType := range table {
		want, err := generate(goType)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := schemas.Get(name)
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("schema %s is stale; run go generate ./...\n%s", name, diff)
		}
	}
}
