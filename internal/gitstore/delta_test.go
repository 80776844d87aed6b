package gitstore

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestLargeDeltasThatReorderTheirBase(t *testing.T) {
	t.Parallel()
	u, remote := newUser(t), gittest.New(t)
	a, b, c, d := noise(1, 50_000), noise(2, 50_000), noise(3, 400_000), noise(4, streamAbove)
	versions := []string{a + b + c + d, b + a + d + "new", d + a + "new" + b + c[:1000], d[:100_000]}
	var refs []Ref
	for _, content := range versions {
		refs = append(refs, At(id(remote.Commit(gittest.Files{"large": content}))))
	}
	oneByOne, together := u.repo(remote.URL()), newUser(t).repo(remote.URL())
	for _, ref := range refs {
		u.ok(oneByOne.Fetch(t.Context(), ref))
	}
	u.ok(together.Fetch(t.Context(), refs...))

	for _, r := range []*Repo{oneByOne, together} {
		deltas := 0
		for i, content := range versions {
			want := blob.FileOf([]byte(content))
			data, err := blob.Read(r, want.ID)
			if size, _ := r.Size(want.ID); err != nil || string(data) != content || size != want.Size {
				t.Errorf("version %d: size %d, %d bytes read, %v", i, size, len(data), err)
			}
			if p, offset, _ := r.find(want.ID); isDelta(p, offset) {
				deltas++
			}
		}
		if left, _ := filepath.Glob(r.path("base_*")); deltas == 0 || len(left) > 0 {
			t.Errorf("%d deltas, and temporary files %q", deltas, left)
		}
	}
}

func isDelta(p pack, offset int64) bool {
	_, header, err := p.seek(offset)
	return err == nil && header.Type.IsDelta()
}

func TestLongChainsOfDeltasNeedNoGit(t *testing.T) {
	t.Parallel()
	u, remote := newUser(t), gittest.New(t)
	files := gittest.Files{}
	for i := range 60 { // each file is most like its neighbours
		var content strings.Builder
		for n := range 20 + i/2 {
			content.WriteString(noise(byte(i+n), 200))
		}
		files[fmt.Sprintf("%02d/file", i)] = content.String()
	}
	remote.Commit(files)
	r := u.repo(remote.URL())
	u.fetchDefault(r)

	longest := 0
	for name, content := range files {
		p, offset, err := r.find(blob.Sum([]byte(content)))
		u.ok(err)
		for range 2 { // the second time its base is cached
			if kind, data, err := p.load(offset, maxDeltas); err != nil || kind != plumbing.BlobObject || string(data) != content {
				t.Errorf("%s: a %s of %d bytes, %v", name, kind, len(data), err)
			}
		}
		depth := 0
		for ; isDelta(p, offset); depth++ {
			_, _, offset, err = p.entry(offset)
			u.ok(err)
		}
		longest = max(longest, depth)
	}
	if longest < 5 {
		t.Errorf("the longest chain has only %d deltas", longest)
	}
}

// Not parallel: it counts the whole program's allocations.
func TestLargeDeltasStream(t *testing.T) {
	const size = 16 << 20
	u, remote := newUser(t), gittest.New(t)
	large := strings.Repeat(noise(1, 4<<10), size>>12)
	files := gittest.Files{"base": large + "end", "delta": large}
	remote.Commit(files)
	r := u.repo(remote.URL())
	u.fetchDefault(r)
	want := blob.Sum([]byte(large))
	p, offset, err := r.find(want)
	u.ok(err)
	u.equal(isDelta(p, offset), true)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	content, err := r.Open(want)
	u.ok(err)
	defer content.Close()
	sum := blob.NewHash(size)
	_, err = blob.Copy(sum, content)
	u.ok(err)
	runtime.ReadMemStats(&after)
	u.equal(blob.ID(sum.Sum(nil)), want)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/4 {
		t.Errorf("allocated %d bytes", allocated)
	}
}
