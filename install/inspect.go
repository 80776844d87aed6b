package install

import (
	"os"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// Inspect joins this module's packages and is not API. It reads a profile of
// [Names] without taking a lock or finishing a change, and says whether one is
// pending and where rescued files would be. With an error there is still a
// profile, but it has no receipt.
func Inspect(home *distro.Home, in hermes.Home, name string) (p *Profile, pending bool, rescued string, err error) {
	p = &Profile{Name: name, Dir: in.ProfileDir(name), home: home, exists: true}
	if data, err := os.ReadFile(p.path(hermes.ManifestFile)); err == nil {
		p.Manifest, _ = manifest.Parse(data) // to Hermes too, a broken one makes no distribution
	}
	pending = txn.Pending(p.Dir, stateDir)
	// Halfway through a change, the receipt says nothing about the files.
	if p.stored, err = p.readReceipt(); p.stored != nil && !pending && !p.reinstalledByHermes() {
		p.state, p.Receipt = p.stored, &p.stored.Receipt
	}
	return p, pending, stateDir + "/rescued", err
}
