//go:build unix

package shell

import (
	"os/exec"
	"strings"
	"testing"
)

func TestLineKeepsWords(t *testing.T) {
	words := []string{"plain", "", "two words", "it's", "$HOME", "~", "*", "a;b", `\n`}
	out, err := exec.Command("sh", "-c", Line(append([]string{"printf", "%s|"}, words...)...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(out) != want {
		t.Errorf("got %q, %v", out, err)
	}
}
