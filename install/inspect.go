package install

import (
	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// Inspect joins this module's packages and is not API. It reads a profile of
// [Names] without taking a lock or finishing a change, and says whether one is
// pending and where rescued files would be. With an error there is still a
// profile, but it has no receipt.
func Inspect(home *distro.Home, in hermes.Home, name string) (p *Profile, pending bool, rescued string, err error) {
	p = &Profile{Name: name, Dir: in.ProfileDir(name), home: home, exists: true}
	pending = txn.Pending(p.Dir, stateDir)
	err = p.load()
	if pending { // halfway through a change, the receipt says nothing about the files
		p.state, p.Receipt = nil, nil
	}
	return p, pending, stateDir + "/" + txn.RescuedDir, err
}
