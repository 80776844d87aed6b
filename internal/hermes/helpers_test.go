package hermes

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, what string, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("%s: error = %v, want one with %q", what, err, part)
	}
}

func yamlMap(t *testing.T, source string) *keyed.Map {
	t.Helper()
	doc, err := yamldoc.Parse([]byte(source))
	check(t, err)
	return doc.Root()
}

// sameData compares got with a mapping written as YAML.
func sameData(t *testing.T, what string, got any, want string) {
	t.Helper()
	if !keyed.Equal(got, yamlMap(t, want)) {
		t.Errorf("%s = %s, want %s", what, keyed.JSON(got), want)
	}
}

// put writes executable files under dir, from alternating paths and contents.
func put(t *testing.T, dir string, files ...string) {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(files[i+1]), 0o755))
	}
}

func home(t *testing.T, goos string, environ ...string) Home {
	t.Helper()
	h, err := findHome(environ, goos)
	check(t, err)
	return h
}

func needPOSIX(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and a POSIX shell")
	}
}
