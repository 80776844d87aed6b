package doctor

import (
	"errors"
	"io/fs"

	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// checkSaved reads all that later updates and rollbacks rely on: the history,
// the list of shipped files, and the saved contents, each against its id.
func (p *profile) checkSaved(r *report) {
	if p.pending || p.stateErr != nil {
		return // checkState says so
	}
	_, errHistory := p.History()
	shipped, errShipped := p.Shipped()
	faults := []error{errHistory, errShipped}
	if errShipped == nil { // otherwise the remedy is to start the state afresh
		faults = append(faults, txn.CheckObjects(p.Dir, hermes.DistroState)...)
	}
	for _, path := range shipped.Paths() {
		if !format.Profile.Of(path).ByValue() {
			continue // the source has it
		}
		content, err := txn.Objects(p.Dir, hermes.DistroState).Open(shipped[path].ID)
		if err == nil {
			content.Close()
		} else if errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, problem.New("the saved copy of %s as it was shipped is gone", path).
				Hint("the next update that changes it may ask which side to keep"))
		}
	}
	for _, err := range faults {
		if err != nil {
			f := p.damaged(err)
			f.Details, _ = problem.Advice(err)
			r.add(f)
		}
	}
}
