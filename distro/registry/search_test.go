package registry

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func entryOf(name, rest string) string {
	return "format: 1\nname: " + name + "\nsource: git.example.com/agents/" + name + "\n" + rest + "\n"
}

func (w *world) search(q Query) (names string, r *Results) {
	w.Helper()
	r, err := w.set().Search(w.Context(), q)
	w.ok(err)
	var all []string
	for _, m := range r.Profiles {
		all = append(all, m.Name)
	}
	return strings.Join(all, " "), r
}

func TestSearch(t *testing.T) {
	w := newWorld(t)
	w.keeper.Commit(gittest.Files{
		"profiles/a.yaml":         entryOf("a", "description: Does a REVIEW of Änderungen"),
		"profiles/b.yaml":         entryOf("b", "skills: [review-diff]"),
		"profiles/c.yaml":         entryOf("c", "keywords: [review, go]"),
		"profiles/pr-review.yaml": entryOf("pr-review", ""),
		"profiles/review.yaml":    entryOf("review", ""),
		"profiles/broken.yaml":    "{",
		"profiles/newer.yaml":     "format: 3\n",
		"profiles/typo.yml":       entryOf("typo", ""),
		"profiles/README.md":      "Not an entry",
	})
	for words, want := range map[string]string{"Review": "review pr-review c b a", "review go": "c", "änder": "a", "acme/b": "b", "none": "", "": "a b c pr-review review"} {
		names, r := w.search(Query{Words: []string{words}})
		w.equal([]any{names, len(r.Warnings), r.Offline}, []any{want, 3, []string{}})
		w.mentions(r.Warnings, "profiles/broken.yaml:1", "format 3", "typo.yml")
	}

	w.keeper.Commit(nil, "profiles/c.yaml")
	names, _ := w.search(Query{Words: []string{"go"}, Offline: true})
	w.equal(names, "c")
	w.ok(os.RemoveAll(w.keeper.Dir))
	names, r := w.search(Query{Words: []string{"go"}})
	w.equal([]any{names, r.Offline}, []any{"c", []string{"acme"}})
	w.mentions(r.Warnings, "searching the local copy of 20", "cannot read")
	w.fails(errOf(w.resolve("acme/c", plain)), "registry acme: cannot read") // an old copy could hide a yank
}

// BenchmarkSearch opens a new Home for each search, as the command does. The
// larger registry should take at most 12 times as long.
func BenchmarkSearch(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			files := gittest.Files{}
			for i := range n {
				name := fmt.Sprint("agent-", i)
				text := []byte(entryOf(name, fmt.Sprintf("description: Looks after topic %d\nskills: [triage, review-%d]\nreleases:", i, i%10)))
				for v := range 5 {
					text = fmt.Appendf(text, "  - {version: 1.%d.0, tag: v1.%[1]d.0, commit: %040x}\n", v, i+1)
				}
				files[entryFile(name)] = string(text)
			}
			w := worldWith(b, files)
			for b.Loop() {
				s := w.set()
				r, err := s.Search(b.Context(), Query{Words: []string{"review-3"}, Offline: true})
				w.ok(err)
				w.equal(len(r.Profiles), n/10)
				s.home.Close()
			}
		})
	}
}
