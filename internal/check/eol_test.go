package check

import (
	"slices"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestBatchFilesMarkedCRLF(t *testing.T) {
	repo := gittest.New(t)
	const script = "@echo off\r\ngoto end\r\n:end\r\n"
	repo.Commit(gittest.Files{
		".gitattributes":             "# Windows\r\n\r\n*.bat text eol=crlf\r\n*.[cC][mM][dD] eol=crlf\r\n",
		"bot/distribution.yaml":      "name: bot\n",
		"bot/scripts/.gitattributes": "kept.bat -text\nunix.bat eol=lf\n",
		"bot/scripts/run.bat":        script, "bot/scripts/kept.bat": script, "bot/scripts/unix.bat": script, "bot/Setup.CMD": script,
	})
	home := must(distro.Open(distro.Config{Environ: gittest.Environ(t.TempDir())}))
	defer home.Close()
	dir := must(source.Open(t.Context(), home, repo.Dir+"/bot"))
	defer dir.Close()
	var got []string
	for _, f := range must(Run(t.Context(), dir.Tree, "", dir.Tree.ScanOptions(), Scanned{})).Found {
		if f.Rule == "batch-line-endings" {
			got = append(got, f.Path)
		}
	}
	if want := []string{"Setup.CMD", "scripts/run.bat"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
