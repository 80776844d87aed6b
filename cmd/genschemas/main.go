// Genschemas writes schemas/*.schema.json from the Go types and their comments.
// Run it with "go generate ./...".
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/policy"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/manifest"
	"github.com/hermesdistro/hermes-distro/update/team"
)

const module = "github.com/hermesdistro/hermes-distro"

var teamFile, teamLock = team.Formats()

// table gives each schema's name and the type that it describes.
var table = map[string]reflect.Type{
	"team":              typeOf(teamFile),
	"team-lock":         typeOf(teamLock),
	"distribution":      reflect.TypeFor[manifest.Manifest](),
	"distribution-lock": reflect.TypeFor[deplock.Lock](),
	"policy":            reflect.TypeFor[policy.Document](),
	"registry":          reflect.TypeFor[registry.Info](),
	"registry-entry":    reflect.TypeFor[registry.Entry](),
}

// typeOf names a type that is internal to another package.
func typeOf[T any](T) reflect.Type { return reflect.TypeFor[T]() }

func main() {
	if err := os.Chdir(".."); err != nil { // go generate runs this in schemas/
		log.Fatal(err)
	}
	for name, t := range table {
		data, err := generate(t)
		if err == nil {
			err = os.WriteFile(filepath.Join("schemas", name+".schema.json"), data, 0o666)
		}
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

// openMapping lets keyed data, such as a piece of config.yaml, have any keys.
func openMapping(t reflect.Type) *jsonschema.Schema {
	if t == reflect.TypeFor[keyed.Map]() {
		return &jsonschema.Schema{Type: "object"}
	}
	return nil
}

// generate returns the schema of t. It reads the descriptions from the source
// of t's package, so the working directory must be the module's root.
func generate(t reflect.Type) ([]byte, error) {
	r := jsonschema.Reflector{Anonymous: true, ExpandedStruct: true, RequiredFromJSONSchemaTags: true, Mapper: openMapping}
	if err := r.AddGoComments(module, strings.TrimPrefix(t.PkgPath(), module+"/")); err != nil {
		return nil, err
	}
	comments := map[string]string{}
	for key, comment := range r.CommentMap {
		comments[filepath.ToSlash(key)] = text.OneLine(comment)
	}
	r.CommentMap = comments

	data, err := json.MarshalIndent(r.ReflectFromType(t), "", "  ")
	return append(data, '\n'), err
}
