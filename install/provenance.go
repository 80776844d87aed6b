package install

import "github.com/hermesdistro/hermes-distro/internal/deplock"

type (
	// Provenance is where distribution.lock says that a release's base and borrowed
	// skills came from. It is the author's claim, and is not verified. If the lock
	// cannot be read, Unknown says why, and Base and Skills are empty.
	Provenance = deplock.Provenance
	// Claim is a Source, with its Location if it is a registry's name, and the
	// Version, Commit, Signer and License of what was copied from it.
	Claim = deplock.Claim
	// SkillClaim is the [Claim] for the skill of that Name and Path, which came with
	// a Dependency or, if that is "", with the base. Differs says that its files
	// are not those that were copied.
	SkillClaim = deplock.SkillClaim
)

// Provenance reads the profile's distribution.lock. It is nil if there is none.
func (p *Profile) Provenance() *Provenance { return deplock.InFolder(p.Dir) }
