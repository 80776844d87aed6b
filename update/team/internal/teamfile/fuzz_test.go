package teamfile

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// A team that is accepted keeps its libraries inside Root, and is the same
// after it is written and read again.
func FuzzParseTeam(f *testing.F) {
	f.Add("format: 1\nregistries: {acme: ./r}\nshared:\n  Lib: {source: ./lib, into: a\\b}\nprofiles:\n  bot:\n    source: ./bot\n    ref: 1.10\n    uses: [lib]\n    config: {model: {default: m}, n: 1.5}\n")
	f.Add("\xef\xbb\xbfprofiles:\r\n  a: &a {source: ./a}\r\n  b: {<<: *a, ref: ^1}\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		team, _, err := ParseTeam("team.yaml", []byte(text))
		if _, explained := errors.AsType[*problem.Error](err); explained {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		for name := range team.Shared {
			if inside, ok := strings.CutPrefix(team.Folder(name), Root+"/"); !ok || !filepath.IsLocal(inside) {
				t.Errorf("%s goes to %s", name, team.Folder(name))
			}
		}
		written := team.Marshal()
		again, _, err := ParseTeam("team.yaml", written)
		if err != nil || string(again.Marshal()) != string(written) {
			t.Errorf("%s\nis not read back: %v", written, err)
		}
	})
}
