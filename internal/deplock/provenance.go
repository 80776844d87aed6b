package deplock

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// Provenance is install.Provenance.
type Provenance struct {
	Unknown string
	Base    *Claim
	Skills  []SkillClaim
}

// Claim is install.Claim.
type Claim struct{ Source, Location, Version, Commit, Signer, License string }

// SkillClaim is install.SkillClaim.
type SkillClaim struct {
	Name, Path, Dependency string
	Claim
	Differs bool
}

// InFolder returns the provenance of a profile, or nil if it has no lock.
func InFolder(dir string) *Provenance {
	file := filepath.Join(dir, hermes.LockFile)
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	l, err := readSized(info.Size(), func() ([]byte, error) { return os.ReadFile(file) })
	return describe(l, err, func(folder string) blob.Tree { return filesOnDisk(dir, folder) })
}

// InRelease is [InFolder] for the files of a release.
func InRelease(files blob.Tree, src blob.Source) *Provenance {
	l, err := Read(files, src)
	if l == nil && err == nil {
		return nil
	}
	return describe(l, err, files.Under)
}

// Read returns the lock among a distribution's files, or nil if there is none.
func Read(files blob.Tree, src blob.Source) (*Lock, error) {
	f, ok := files[hermes.LockFile]
	if !ok {
		return nil, nil
	}
	return readSized(f.Size, func() ([]byte, error) { return blob.Read(src, f.ID) })
}

// readSized also refuses a lock with an entry that names no commit of a source.
func readSized(size int64, read func() ([]byte, error)) (*Lock, error) {
	if size > keyed.MaxSize {
		return nil, problem.At(hermes.LockFile, 0, "is larger than 8 MiB")
	}
	data, err := read()
	if err != nil {
		return nil, err
	}
	l, err := Parse(hermes.LockFile, data)
	if err != nil {
		return nil, err
	}
	pins := l.ByName()
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		if _, err := blob.ParseID(pins[name].Commit); err != nil || pins[name].Source == "" {
			return nil, problem.At(hermes.LockFile, 0, "%s lacks its source or its full commit id", cmp.Or(name, "the base"))
		}
	}
	return l, nil
}

// ByName returns the dependencies, and any base under "".
func (l *Lock) ByName() map[string]Pin {
	pins := maps.Collect(maps.All(l.Dependencies))
	delete(pins, "")
	if l.Extends.Source != "" || l.Extends.Commit != "" {
		pins[""] = l.Extends
	}
	return pins
}

// describe compares each skill of a lock with the files that its folder holds now.
func describe(l *Lock, unreadable error, filesUnder func(folder string) blob.Tree) *Provenance {
	if unreadable != nil {
		return &Provenance{Unknown: secrets.WithoutLogins(unreadable.Error())}
	}
	p, pins := &Provenance{}, l.ByName()
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		pin := pins[name]
		claim := Claim{secrets.WithoutLogin(pin.Source), secrets.WithoutLogin(pin.Location), pin.Version, pin.Commit, pin.Signer, pin.License}
		if name == "" {
			p.Base = new(claim)
		}
		copied := pin.copiedFiles()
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
				origin = Claim{Source: secrets.WithoutLogin(from.Source), Version: from.Version, Commit: from.Commit, Signer: from.Signer}
			}
			origin.License = s.License
			same := maps.EqualFunc(withoutCaches(copied.Under(s.Folder)), withoutCaches(now), func(a, b blob.File) bool { return a.ID == b.ID })
			p.Skills = append(p.Skills, SkillClaim{s.Name, s.Folder, name, origin, !same})
		}
	}
	slices.SortStableFunc(p.Skills, func(a, b SkillClaim) int { return cmp.Compare(a.Path, b.Path) })
	return p
}

func (p Pin) copiedFiles() blob.Tree {
	files := blob.Tree{}
	for _, line := range p.Files {
		hex, name, _ := strings.Cut(line, " ")
		id, _ := blob.ParseID(hex) // without one, the file differs
		files[name] = blob.File{ID: id}
	}
	return files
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
