package schemas_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRegistry(t *testing.T) {
	if err := validate(t, "registry", must[[]byte](t)(os.ReadFile("../examples/registry/registry.yaml"))); err != nil {
		t.Error(err)
	}
	var entry []byte
	for _, file := range must[[]string](t)(filepath.Glob("../examples/registry/profiles/*.yaml")) {
		entry = must[[]byte](t)(os.ReadFile(file))
		if err := validate(t, "registry-entry", entry); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
	if err := validate(t, "registry-entry", append(entry, "signer: []\n"...)); err == nil || !strings.Contains(err.Error(), "'signer' not allowed") {
		t.Errorf("a misspelt key gave %v", err)
	}
}
