package gitstore

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestDamageIsFoundAndFetchedAgain(t *testing.T) {
	t.Parallel()
	flip := func(data []byte) []byte {
		data[len(data)*9/10] ^= 1
		return data
	}
	cut := func(data []byte) []byte { return data[:len(data)/2] }
	for name, c := range map[string]struct {
		ext    string
		damage func([]byte) []byte
	}{
		"a bit in a pack": {".pack", flip}, "a bit in an index": {".idx", flip},
		"half a pack": {".pack", cut}, "half an index": {".idx", cut},
		"an empty pack": {".pack", func([]byte) []byte { return nil }}, "no pack": {".pack", nil}, "no index": {".idx", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, remote := newUser(t), gittest.New(t)
			want := map[string]string{"old": noise(1, 5000)}
			remote.Commit(want)
			r := u.repo(remote.URL())
			u.fetchDefault(r)
			files, _ := filepath.Glob(r.path(packDir + "/*" + c.ext))
			want["new"] = "2"
			remote.Commit(want)
			u.fetchDefault(u.repo(remote.URL())) // its own pack is sound, but lacks the old file

			data, err := os.ReadFile(files[0])
			u.ok(errors.Join(err, os.Remove(files[0])))
			if c.damage != nil {
				u.ok(os.WriteFile(files[0], c.damage(data), 0o600))
			}
			r = u.repo(remote.URL())
			u.equal(errors.Is(r.Check(), ErrDamaged), true)
			u.equal(u.fetchDefault(r), want)
			u.ok(u.repo(remote.URL()).Check())
		})
	}
}

func TestDamagedListOfShallowCommits(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"", "garbage\n"} {
		u, remote := newUser(t), gittest.New(t)
		remote.Commit(gittest.Files{"a": "1"})
		remote.Commit(gittest.Files{"a": "2"})
		r := u.repo(remote.URL())
		u.fetchDefault(r)
		u.ok(os.WriteFile(r.path("shallow"), []byte(content), 0o600))
		remote.Commit(gittest.Files{"a": "3"})
		u.equal(u.fetchDefault(u.repo(remote.URL())), map[string]string{"a": "3"})
	}
}
