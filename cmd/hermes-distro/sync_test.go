package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/schemas"
)

func TestSync(t *testing.T) {
	example, err := filepath.Abs("../../examples/team")
	if err != nil {
		t.Fatal(err)
	}
	runScripts(t, "testdata/sync", map[string]scriptCommand{
		// example FOLDER copies the example team.
		"example": func(ts *testscript.TestScript, neg bool, args []string) {
			usage(ts, neg || len(args) != 1, "example FOLDER")
			ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(example)))
		},
		// stall PROFILE FILE TEXT PROGRAM ARG... runs a program that cannot get
		// PROFILE's lock, and kills it once FILE holds TEXT.
		"stall": func(ts *testscript.TestScript, neg bool, args []string) {
			usage(ts, neg || len(args) < 4, "stall PROFILE FILE TEXT PROGRAM ARG...")
			held, err := txn.Open(t.Context(), args[0], "local/hermes-distro")
			ts.Check(err)
			defer held.Close()
			killWhen(ts, args[3:], func() bool { return strings.Contains(ts.ReadFile(args[1]), args[2]) })
		},
		"conforms": conformsToSchema,
		"job":      workflowJob,
	})
}

func killWhen(ts *testscript.TestScript, argv []string, ready func() bool) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), gittest.Environ(ts.Getenv("HOME"))
	ts.Check(cmd.Start())
	defer func() {
		_ = cmd.Process.Kill() // Wait tells whether it was still running
		if cmd.Wait() == nil {
			ts.Fatalf("the program ended before it was killed")
		}
	}()
	for deadline := time.Now().Add(time.Minute); !ready(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("the program never got that far")
		}
	}
}

// conforms SCHEMA FILE validates a YAML file.
func conformsToSchema(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 2, "conforms SCHEMA FILE")
	text, _ := schemas.Get(args[0])
	ts.Check(validate(ts, text, args[1]))
}

// validate returns what a JSON Schema finds wrong with a YAML file. It uses the
// validator that the program links already: this binary is also the program, and
// another's init would slow each of its thousands of starts.
func validate(ts *testscript.TestScript, text []byte, file string) error {
	var schema jsonschema.Schema
	ts.Check(json.Unmarshal(text, &schema))
	resolved, err := schema.Resolve(nil)
	ts.Check(err)
	v, err := yamldoc.ParseValue([]byte(ts.ReadFile(file)))
	ts.Check(err)
	var document any
	ts.Check(json.Unmarshal(keyed.JSON(v), &document))
	return resolved.Validate(document)
}
