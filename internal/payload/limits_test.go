package payload

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// wide returns a folder that holds n entries like e.
func (m *memory) wide(n int, e blob.Entry) blob.Entry {
	entries := make([]blob.Entry, n)
	for i := range entries {
		entries[i] = blob.Entry{Name: e.Name + strconv.Itoa(i), Kind: e.Kind, ID: e.ID}
	}
	return m.folder(e.Name, entries...)
}

func TestTreesThatExpand(t *testing.T) {
	if testing.Short() {
		t.Skip("walks millions of entries")
	}
	m := newMemory()
	long := strings.Repeat("x", 64<<10)
	slow := m.file("l", "-> "+strings.Repeat("./", 2000)+"../../distribution.yaml")
	for _, c := range []struct {
		bomb blob.Entry
		want string
	}{
		{m.wide(500, m.wide(401, m.file("f", "x"))), "more than 200,000 files"},
		{m.wide(1000, m.wide(1000, m.wide(1000, m.file("f", "x")))), "more than 500,000 files and folders"},
		{m.wide(1000, m.wide(1000, m.wide(1000, m.folder("d")))), "more than 500,000 files and folders"},
		{m.wide(100, m.wide(100, slow)), "more than 2,000,000 steps"},
	} {
		_, err := Render(t.Context(), m, m.top(c.bomb), "", Options{})
		refused(t, err, c.want)
	}

	found, err := FindManifests(m, m.wide(1000, m.wide(1000, m.wide(1000, m.folder("d")))).ID)
	if len(found) > 0 || err != nil {
		t.Errorf("found %d, error %v", len(found), err)
	}
	bot := blob.Entry{Name: "bot", Kind: blob.Folder, ID: m.top()}
	_, err = FindManifests(m, m.wide(1000, m.folder("d", m.folder("e", bot), m.file(long, "x"))).ID)
	refused(t, err, "cannot search for distribution.yaml: the paths in the release come to more than 32 MiB")
}

func TestDeepLinkTargetsCount(t *testing.T) {
	c := newCommit(newMemory(), blob.ID{})
	c.realPath(&place{blob.Entry{Name: strings.Repeat("x", 3200)}, c.root})
	equal(t, c.linkSteps, 100)
}

func TestDepth(t *testing.T) {
	render(t, files{strings.Repeat("d/", 63) + "f": "x"}, "", Options{})
	_, err := try(t, files{strings.Repeat("d/", 64) + "f": "x"}, "", Options{})
	refused(t, err, "/f: is more than 64 levels deep")
}

func TestSizes(t *testing.T) {
	m := newMemory()
	sized := func(name string, size int64) blob.Entry {
		e := m.file(name, fmt.Sprint(name, size))
		m.sizes[e.ID] = size
		return e
	}
	if _, err := Render(t.Context(), m, m.top(m.wide(4, sized("f", 512<<20))), "", Options{}); err != nil {
		t.Error(err)
	}
	half := "[" + strings.Repeat(" ", 4<<20) + "]"
	for want, entry := range map[string]blob.Entry{
		"f: is larger than 512 MiB":            sized("f", 512<<20+1),
		"larger than 2 GiB":                    m.wide(5, sized("f", 512<<20)),
		"config.yaml: is larger than 8 MiB":    sized("config.yaml", 8<<20+1),
		"mcp.json: is larger than 8 MiB":       sized("mcp.json", 8<<20+1),
		"cron/jobs.json: is larger than 8 MiB": m.folder("cron", sized("jobs.json", 8<<20+1)),
		"job files come to more than 8 MiB":    m.folder("cron", m.file("a.json", half), m.file("b.json", half)),
	} {
		_, err := Render(t.Context(), m, m.top(entry), "", Options{})
		refused(t, err, want)
	}
}

func TestLFSPointers(t *testing.T) {
	head := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("ab", 32) + "\nsize "
	for _, pointer := range []string{head + "1\n", strings.ReplaceAll(head+"9223372036854775807\n", "\n", "\r\n")} {
		for _, path := range []string{"SOUL.md", "config.yaml", "cron/jobs.json", "skills/a/SKILL.md", "skills/a/more.md", "distribution.yaml"} {
			_, err := try(t, files{path: pointer}, "", Options{})
			refused(t, err, path+": is a Git LFS pointer")
		}
		p := render(t, files{"SOUL.md": "Hi.", "demo.mp4": pointer, "skills/a/logo.png": pointer}, "", Options{})
		equal(t, rules(p.Findings), "lfs-file@demo.mp4 lfs-file@skills/a/logo.png")
		equal(t, contents(t, p), files{"SOUL.md": "Hi."})
	}
	render(t, files{"memories/a": head + "1\n", "about.md": head + "unknown\n"}, "", Options{})
}

func TestKnownFilesAreNotLookedUp(t *testing.T) {
	m := newMemory()
	many := m.wide(100, m.file("f", "same"))
	first, err := Render(t.Context(), m, m.top(many, m.file("SOUL.md", "old")), "", Options{})
	if err != nil {
		t.Fatal(err)
	}
	m.sizeCalls.Store(0)
	second, err := Render(t.Context(), m, m.top(many, m.file("SOUL.md", "newer")), "", Options{Known: first.Files})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, m.sizeCalls.Load(), 2) // the manifest and SOUL.md
	equal(t, contents(t, second)["SOUL.md"], "newer")
}

func TestFirstFaultIsReported(t *testing.T) {
	m := newMemory()
	big := m.file("f", "big")
	m.sizes[big.ID] = MaxFileSize + 1
	root := m.top(m.wide(1000, big))
	for range 20 {
		_, err := Render(t.Context(), m, root, "", Options{})
		refused(t, err, "f/f0: ")
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m := newMemory()
	if _, err := Render(ctx, m, m.top(), "", Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkRender(b *testing.B) {
	all := files{"distribution.yaml": named}
	for i := range 30_000 {
		name := fmt.Sprintf("references/%d.md", i)
		if i%10 == 0 {
			name = "SKILL.md"
		}
		all[fmt.Sprintf("skills/group-%d/skill-%d/%s", i/1000, i/10, name)] = strings.Repeat(fmt.Sprintf("Line of file %d.\n", i), 1+i%200)
	}
	repo := gittest.New(b)
	repo.Commit(all)
	objects, root := fetch(b, repo)
	first, err := Render(b.Context(), objects, root, "", Options{})
	if err != nil {
		b.Fatal(err)
	}
	for name, opts := range map[string]Options{"install": {}, "update": {Known: first.Files}} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Render(b.Context(), objects, root, "", opts); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
