package gitstore

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestPartLeavesOutLargeFilesElsewhere(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links")
	}
	t.Parallel()
	u, remote := newUser(t), gittest.New(t)
	remote.Git("config", "uploadpack.allowFilter", "true")
	server, err := gittest.ServeHTTP(filepath.Dir(remote.Dir))
	u.ok(err)
	defer server.Close()
	server.MakePublic()
	location := server.URL + "/" + filepath.Base(remote.Dir)
	files := gittest.Files{
		"small/a": "1", "bot/own": noise(1, 50_000), "lib/deep/linked": noise(2, 50_000), "video": noise(3, 1<<20), "notes": noise(4, 30_000),
	}
	files.Write(t, remote.Dir)
	u.ok(os.Symlink("lib", filepath.Join(remote.Dir, "shared")))
	u.ok(os.Symlink("../shared/deep", filepath.Join(remote.Dir, "bot", "link")))

	// fetch uses a new process each time, and checks what it costs and what arrives.
	fetch := func(tag, dir string, maxRequests, maxBytes int64, names ...string) Ref {
		t.Helper()
		r := u.repo(location)
		refs, err := r.Refs(t.Context())
		u.ok(err)
		server.Traffic()
		u.ok(r.Part(dir).Fetch(t.Context(), refs.Tag(tag)))
		if requests, sent := server.Traffic(); requests > maxRequests || sent > maxBytes {
			t.Errorf("%s of %q took %d requests and %d bytes", tag, dir, requests, sent)
		}
		for _, name := range names {
			data, err := blob.Read(r, blob.Sum([]byte(files[name])))
			u.ok(err)
			u.equal(string(data) == files[name], true)
		}
		return refs.Tag(tag)
	}
	remote.Commit(nil)
	remote.Release("v1", gittest.Files{"small/b": "1"})
	first := fetch("v1", "small", 2, 40_000, "small/a")
	fetch("v1", "bot", 2, 110_000, "bot/own", "lib/deep/linked")
	files["small/a"] = "2"
	remote.Release("v2", files)
	second := fetch("v2", "bot", 3, 3000, "bot/own", "small/a")

	u.ok(u.store().Prune(t.Context(), map[string][]blob.ID{location: {second.Commit}}))
	r := u.repo(location)
	u.equal([]bool{r.Part("bot").Has(first.Commit), r.Part("bot").Has(second.Commit), r.Has(second.Commit)}, []bool{false, true, false})
	u.equal(r.contains(first.Commit), false)

	fetch("v2", "", 2, 2<<20, "video")
	history, err := u.repo(location).History(t.Context(), second)
	u.ok(err)
	u.equal(len(history), 3)
}
