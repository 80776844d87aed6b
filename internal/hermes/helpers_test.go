package hermes

import (
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func home(t *testing.T, goos string, environ ...string) Home {
	t.Helper()
	h, err := findHome(environ, goos)
	expect.NoError(t, err)
	return h
}
