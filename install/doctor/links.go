package doctor

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

// checkLinks looks into the folders from which Hermes loads files. The rest of
// a profile can be vast, and belongs to its agent.
func (p *profile) checkLinks(r *report) {
	visit := func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // a folder that is absent or unreadable shows no links
			return fs.SkipDir
		case entry.IsDir() && (hermes.IsCache(name) || hermes.Classify(name) != hermes.Shippable):
			return fs.SkipDir
		}
		if f, broken := brokenLink(p.path(name), entry); broken {
			f.Path = name
			r.add(p.finding(f))
		}
		return nil
	}
	entries, _ := os.ReadDir(p.Dir) // an unreadable profile is reported with its files
	for _, entry := range entries {
		_ = visit(entry.Name(), entry, nil)
		if slices.Contains(hermes.AgentFolders(), entry.Name()) {
			_ = fs.WalkDir(os.DirFS(p.Dir), entry.Name(), visit) // visit never fails
		}
	}
}

// checkProfileLinks finds the profiles that are themselves a broken link, and
// which Hermes therefore does not list.
func checkProfileLinks(home hermes.Home, r *report) {
	dir := filepath.Dir(home.ProfileDir("any"))
	entries, _ := os.ReadDir(dir) // there may be none but the default profile
	for _, entry := range entries {
		if f, broken := brokenLink(filepath.Join(dir, entry.Name()), entry); broken && hermes.ValidName(entry.Name()) {
			f.Profiles = []string{entry.Name()}
			r.add(f)
		}
	}
}

func brokenLink(link string, entry fs.DirEntry) (Finding, bool) {
	if entry.Type().IsRegular() || entry.IsDir() {
		return Finding{}, false
	}
	target, err := os.Readlink(link)
	if _, reach := os.Stat(link); err != nil || reach == nil {
		return Finding{}, false
	}
	return Finding{
		Rule: "link-broken", Severity: Warning, Message: "it is a link to " + target + ", which cannot be reached",
		Hint: "bring the target back, or remove the link", Remedy: []string{shell.Line("rm", link)},
	}, true
}
