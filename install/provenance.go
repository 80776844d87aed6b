package install

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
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
	lock, err := deplock.ReadFolder(p.Dir)
	return provenanceOf(lock, err, func(folder string) blob.Tree { return filesOnDisk(p.Dir, folder) }, secrets.WithoutLogins)
}

// provenanceOf compares each skill of a lock with the files that its folder holds
// now, and passes every text through redact. It is nil if there is no lock.
func provenanceOf(lock *deplock.Lock, unreadable error, filesUnder func(folder string) blob.Tree, redact func(string) string) *Provenance {
	if unreadable != nil {
		return &Provenance{Unknown: redact(secrets.WithoutLogins(unreadable.Error()))}
	}
	if lock == nil {
		return nil
	}
	p, pins := &Provenance{}, lock.ByName()
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		pin := pins[name]
		claim := Claim{pin.Source, pin.Location, pin.Version, pin.Commit, pin.Signer, pin.License}
		if name == "" {
			p.Base = new(claim.redacted(redact))
		}
		copied, _ := pin.Tree() // a file without an id differs
		for _, s := range pin.Skills {
			if !fs.ValidPath(s.Folder) || !strings.HasPrefix(s.Folder, hermes.SkillsDir+"/") {
				continue
			}
			now := filesUnder(s.Folder)
			if !now[s.Folder+"/"+hermes.SkillFile].Exists() {
				continue
			}
			origin := claim
			if from := s.From; from.Source != "" {
				origin = Claim{Source: from.Source, Version: from.Version, Commit: from.Commit, Signer: from.Signer}
			}
			origin.License = s.License
			same := maps.EqualFunc(withoutCaches(copied.Under(s.Folder)), withoutCaches(now), func(a, b blob.File) bool { return a.ID == b.ID })
			p.Skills = append(p.Skills, SkillClaim{redact(s.Name), redact(s.Folder), redact(name), origin.redacted(redact), !same})
		}
	}
	slices.SortStableFunc(p.Skills, func(a, b SkillClaim) int { return cmp.Compare(a.Path, b.Path) })
	return p
}

func (c Claim) redacted(redact func(string) string) Claim {
	source, location := secrets.WithoutLogin(c.Source), secrets.WithoutLogin(c.Location)
	return Claim{redact(source), redact(location), redact(c.Version), redact(c.Commit), redact(c.Signer), redact(c.License)}
}

// withoutCaches drops what running a skill leaves in its folder.
func withoutCaches(files blob.Tree) blob.Tree {
	maps.DeleteFunc(files, func(name string, _ blob.File) bool {
		return slices.ContainsFunc(strings.Split(name, "/"), hermes.IsCache)
	})
	return files
}

// filesOnDisk describes the files in a folder of dir. One that cannot be read has no id.
func filesOnDisk(dir, folder string) blob.Tree {
	files := blob.Tree{}
	// The function returns no error, so neither does the walk.
	_ = fs.WalkDir(os.DirFS(dir), folder, func(name string, d fs.DirEntry, err error) error {
		switch {
		case err == nil && d.IsDir() && hermes.IsCache(d.Name()):
			return fs.SkipDir
		case err == nil && d.Type().IsRegular():
			files[name], _ = blob.DescribePath(filepath.Join(dir, filepath.FromSlash(name)))
		case err != nil || !d.IsDir():
			files[name] = blob.File{}
		}
		return nil
	})
	return files
}
