package check

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestRulesAreAsDocumented(t *testing.T) {
	var rows []string
	for id, r := range rules {
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s | %s |", id, r.severity, r.finds, r.remedy))
	}
	documented := regexp.MustCompile(`(?m)^\| \x60.*\|`).FindAllString(string(must(os.ReadFile("../../docs/check.md"))), -1)
	if diff := cmp.Diff(slices.Sorted(slices.Values(rows)), slices.Sorted(slices.Values(documented))); diff != "" {
		t.Errorf("-table.go +docs/check.md:\n%s", diff)
	}
	docs := must(os.ReadFile("../../docs/secrets.md"))
	for id, finds := range secretRules {
		if !regexp.MustCompile("`" + id + "`[^|]*" + regexp.QuoteMeta("| "+finds+" |")).Match(docs) {
			t.Errorf("docs/secrets.md does not say that %s finds %s", id, finds)
		}
	}
}

func TestRunOnAFetchedRelease(t *testing.T) {
	remote := gittest.New(t)
	remote.Commit(gittest.Files{"bot/distribution.yaml": "name: bot\nversion: 1.0.0\nverzion: 2\n", "bot/config.yaml": "a: ${A}\n"})
	remote.Git("tag", "bot/v1.0.0")
	home := must(distro.Open(distro.Config{Environ: gittest.Environ(t.TempDir()), HermesVersion: "0.18.2"}))
	defer home.Close()
	release := must(home.Resolve(t.Context(), distro.Source{Location: remote.Dir, Dir: "bot", Ref: "1.0.0"}, distro.ResolveOptions{}))
	if err := os.RemoveAll(remote.Dir); err != nil {
		t.Fatal(err)
	}

	repo := home.Repo(release.From())
	tree := source.Tree{Objects: repo, Root: must(repo.Commit(must(blob.ParseID(release.Commit)))).Tree, Folder: release.Path}
	var got []string
	for _, f := range must(Run(t.Context(), tree, "", tree.ScanOptions(), Scanned{})).Found {
		got = append(got, fmt.Sprintf("%s:%d %s %s", f.Path, f.Line, SeverityOf(f), f.Rule))
	}
	want := []string{"config.yaml:1 warning env-undeclared", "distribution.yaml:3 error manifest-unknown-key"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
