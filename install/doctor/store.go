package doctor

import (
	"errors"
	"runtime"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

// checkStore reads the store's copy of the profile's source.
func (p *profile) checkStore(r *report) {
	if p.Receipt == nil {
		return
	}
	repo := p.home.Repo(distro.Source{Location: p.Receipt.Source})
	switch err := repo.Check(); {
	case errors.Is(err, gitstore.ErrDamaged):
		remove := shell.Line("rm", "-rf", repo.Dir())
		if runtime.GOOS == "windows" {
			remove = shell.Line("cmd", "/c", "rmdir", "/s", "/q", repo.Dir())
		}
		r.add(p.finding(Finding{
			Rule: "store-damaged", Severity: Warning, Message: "the store's copy of " + p.Receipt.Source + " is " + err.Error(),
			Hint:   "the next command that needs it fetches it again; it is only a cache, and you may delete it",
			Remedy: []string{remove},
		}))
	case err != nil:
		r.add(p.unreadable("", repo.Dir(), err))
	}
}
