package install

import (
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// Provenance is where distribution.lock says that a release's base and borrowed
// skills came from. It is the author's claim, and is not verified.
type Provenance struct {
	// Unknown says why the lock cannot be read. The other fields are then empty.
	Unknown string `json:"unknown,omitempty"`
	Base    *Claim `json:"base,omitempty"`
	// Skills are the copied ones that are still there, by path.
	Skills []SkillClaim `json:"skills,omitempty"`
}

// Claim names the commit of another repository that files were copied from.
type Claim struct {
	Source string `json:"source"`
	// Location is the repository, if Source is a name in a registry.
	Location string `json:"location,omitempty"`
	Version  string `json:"version,omitempty"`
	Commit   string `json:"commit"`
	Signer   string `json:"signer,omitempty"`
	License  string `json:"license,omitempty"`
}

// SkillClaim is the origin of one skill.
type SkillClaim struct {
	Name string `json:"name"`
	// Path is its folder in the profile.
	Path string `json:"path"`
	// Dependency is its source's name in the manifest, or "" for the base.
	// Where the base borrowed it in turn, Claim is its first origin.
	Dependency string `json:"dependency,omitempty"`
	Claim
	// Differs says that a file was changed, added or removed since it was copied.
	Differs bool `json:"differs"`
}

// Provenance reads the profile's distribution.lock. It is nil if there is none.
func (p *Profile) Provenance() *Provenance {
	return provenanceOf(deplock.InFolder(p.Dir), secrets.WithoutLogins)
}

// provenanceOf passes every text through redact. It is nil if p is.
func provenanceOf(p *deplock.Provenance, redact func(string) string) *Provenance {
	if p == nil {
		return nil
	}
	claim := func(c deplock.Claim) Claim {
		return Claim{redact(c.Source), redact(c.Location), redact(c.Version), redact(c.Commit), redact(c.Signer), redact(c.License)}
	}
	told := &Provenance{Unknown: redact(p.Unknown)}
	if p.Base != nil {
		told.Base = new(claim(*p.Base))
	}
	for _, s := range p.Skills {
		told.Skills = append(told.Skills, SkillClaim{redact(s.Name), redact(s.Path), redact(s.Dependency), claim(s.Claim), s.Differs})
	}
	return told
}
