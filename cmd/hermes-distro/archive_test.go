package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

func TestArchiveScripts(t *testing.T) {
	runScripts(t, "testdata/archive", map[string]scriptCommand{
		// with-key FILE... puts a made-up key in $KEY, and in place of $KEY in each file.
		"with-key": func(ts *testscript.TestScript, _ bool, files []string) {
			ts.Setenv("KEY", secretstest.Recognisable(1)[0].Value)
			for _, file := range files {
				ts.Check(os.WriteFile(ts.MkAbs(file), []byte(os.Expand(ts.ReadFile(file), ts.Getenv)), 0o644))
			}
		},
	})
}
