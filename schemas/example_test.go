package schemas_test

import (
	"encoding/json"
	"fmt"

	"github.com/hermesdistro/hermes-distro/schemas"
)

func ExampleGet() {
	data, ok := schemas.Get("distribution")
	if !ok {
		panic("no such schema")
	}
	var schema struct{ Required []string }
	if err := json.Unmarshal(data, &schema); err != nil {
		panic(err)
	}
	fmt.Println("a manifest must have:", schema.Required)
	// Output: a manifest must have: [name]
}
