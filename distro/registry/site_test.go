package registry

import (
	"html"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestSiteKeepsEntryTextAsText(t *testing.T) {
	w := newWorld(t)
	const hostile = `"></script><img src=x onerror=alert(1)>`
	const url = "git@example.com:it's $(false); a.git"
	gittest.Files{
		infoFile:               "format: 1\nname: acme\nurl: " + url + "\ndescription: '" + hostile + "'\n",
		"profiles/broken.yaml": "{",
		"profiles/bot.yaml": strings.Replace(sample, "[review, 2026]", "['"+hostile+"']\ndescription: '"+hostile+"'", 1) +
			"  - {version: 0.9.0, tag: v0.9.0, commit: " + strings.Repeat("a", 40) + "}\n",
	}.Write(t, w.keeper.Dir)
	page, err := Site(w.set().home, w.keeper.Dir, filepath.Join(w.dir, "public"))
	w.ok(err)
	w.equal([]any{filepath.Base(page.File), page.Profiles, len(page.Warnings)}, []any{"index.html", 1, 1})

	text := w.read(page.File)
	w.equal([]int{strings.Count(text, "<img"), strings.Count(text, "</script>"), strings.Count(html.UnescapeString(text), hostile)}, []int{0, 1, 5})
	for _, inline := range regexp.MustCompile(`(?s)<(?:style|script)>(.*?)</`).FindAllStringSubmatch(text, -1) {
		w.mentions([]string{html.UnescapeString(text)}, hashSource(inline[1]))
	}

	if runtime.GOOS == "windows" {
		t.Skip("the page's commands are for a POSIX shell")
	}
	var arguments []string
	for _, line := range regexp.MustCompile(`<code>hermes-distro (.*?)</code>`).FindAllStringSubmatch(text, -1) {
		out, err := exec.Command("sh", "-c", "printf '%s|' "+html.UnescapeString(line[1])).Output()
		w.ok(err)
		arguments = append(arguments, string(out))
	}
	w.equal(arguments, []string{"registry|add|acme|" + url + "|", "install|acme/bot#^0.9.0|"})
}
