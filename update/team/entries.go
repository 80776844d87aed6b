package team

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/update/team/internal/teamfile"
)

// toRoot leads from a profile to the Hermes root. An entry of external_dirs
// that starts so holds on every machine.
const toRoot = "../../"

// entry is one library or profile of the team file, and what becomes of it.
type entry struct {
	section, name string
	target        string // the name under which it is installed
	src           distro.Source
	asked         string // src as the lock records it
	sources       *sourceReader
	overrides     payload.Overrides

	handMade bool // it has no source, and so gets no pin

	skipped bool // Options.Only leaves it out
	missing bool // it is hand-made, and not on this machine
	upgrade bool // it is to be upgraded
	named   bool // Options.Upgrade names it

	// pin is from the lock, and nil if that has none of this source. Planning
	// replaces it by the one to write.
	pin          *teamfile.Pin
	chosen       *distro.Release // the step from the old pin to a new one, if there is one
	plan         *install.Plan   // stays nil if it is skipped or missing, or is held or spared and keeps its policy
	held         bool            // a rollback is in force, so that only its policy can change
	holdsRevoked bool            // its installed release is revoked
	spared       bool            // it stays at its release, because the locked one is yanked
}

// entries has the libraries first, so that each is installed before a profile that uses it.
type entries []*entry

func readEntries(ctx context.Context, home *distro.Home, at paths) (all entries, warnings []string, err error) {
	data, err := os.ReadFile(at.file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, problem.New("there is no team file %s", at.file).
			Hint("name another file, or write one from what is installed with: hermes-distro sync --init").
			Hint("the names of entries go after --upgrade")
	} else if err != nil {
		return nil, nil, err
	}
	t, file, err := teamfile.ParseTeam(at.file, data)
	if err != nil {
		return nil, nil, err
	}
	sources := &sourceReader{home: home, file: file}
	if err := sources.setRegistries(t.Registries); err != nil {
		return nil, nil, err
	}

	for _, name := range slices.Sorted(maps.Keys(t.Shared)) {
		e := &entry{section: teamfile.Shared, name: name, target: t.Folder(name)}
		if err := sources.read(e, t.Shared[name].Source, t.Shared[name].Ref); err != nil {
			return nil, nil, err
		}
		all = append(all, e)
	}
	layers := &layerReader{home: home, team: t, sources: sources}
	defaults, err := layers.read(ctx, keyed.Path{teamfile.Defaults}, t.Defaults)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(t.Profiles)) {
		profile := t.Profiles[name]
		e := &entry{section: teamfile.Profiles, name: name, target: name, handMade: profile.Source == "", sources: sources}
		own, err := layers.read(ctx, keyed.Path{e.section, name}, profile.Layer)
		if err != nil {
			return nil, nil, err
		}
		e.overrides = stack(defaults, own)
		if file.Has(keyed.Path{e.section, name, payload.SoulKey}) { // a blank one withdraws the default
			e.overrides.Soul = own.Soul
		}
		e.overrides.Resume = profile.Resume
		if e.handMade {
			e.overrides.DefaultAnswers = nil // it declares no parameter
		} else if err := sources.read(e, profile.Source, profile.Ref); err != nil {
			return nil, nil, err
		}
		all = append(all, e)
	}
	stored, err := layers.readPolicy()
	if err != nil {
		return nil, nil, err
	}
	for _, e := range all {
		e.overrides.Policy = stored
	}
	return all, layers.warnings, nil
}

// compare gives each entry its pin from lock, which may be nil, and says which
// are to be upgraded. Under Frozen, any difference from the lock is an error.
func (all entries) compare(lock *teamfile.Lock, at paths, opts Options) error {
	const relock = "run lock, or sync without --frozen, and commit the lock that it writes"
	if lock == nil && opts.Frozen {
		return problem.Refused("there is no lock %s", at.lock).Hint(relock)
	} else if lock == nil {
		lock = teamfile.NewLock()
	}
	var differences []string
	for _, e := range all {
		e.named = slices.ContainsFunc(opts.Upgrade, e.isCalled)
		e.upgrade = e.named || opts.UpgradeAll

		pin, ok := lock.Section(e.section)[e.name]
		switch {
		case e.skipped:
			continue
		case e.handMade:
			if ok {
				differences = append(differences, e.name+" is locked from "+pin.Source+", but the file gives it no source")
				e.pin = &pin
			}
			continue
		case !ok:
			differences = append(differences, e.name+" is not in the lock")
		case pin.Source != e.asked:
			differences = append(differences, e.name+" is locked from "+pin.Source+", but the file asks for "+e.asked)
		}
		if ok && withoutRef(pin.Source) == withoutRef(e.asked) {
			e.pin = &pin
			if e.src.Name != "" { // a bare name keeps to the registry in which it was found
				e.src.Registry = cmp.Or(e.src.Registry, pin.Registry)
			}
		}
	}
	for _, section := range []string{teamfile.Shared, teamfile.Profiles} {
		for _, name := range slices.Sorted(maps.Keys(lock.Section(section))) {
			if len(opts.Only) == 0 && !slices.ContainsFunc(all, func(e *entry) bool { return e.section == section && e.name == name }) {
				differences = append(differences, name+" is in the lock, but not in the file")
			}
		}
	}
	if opts.Frozen && differences != nil {
		return problem.Refused("%s and its lock disagree", at.file).Detail(differences...).Hint(relock)
	}
	return nil
}

func (e *entry) isCalled(name string) bool {
	return strings.EqualFold(name, e.name) || strings.EqualFold(name, e.target)
}

// unlisted names what is installed but is not in the team file. It fails if the
// folder of such a library overlaps that of a listed one.
func (all entries) unlisted(ctx context.Context, home *distro.Home) ([]string, error) {
	found, err := installed(ctx, home, func(name string) bool {
		// A team file cannot list the default profile.
		return name != hermes.DefaultProfile && !slices.ContainsFunc(all, func(e *entry) bool { return e.target == name })
	})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, p := range found {
		if !hasSource(p) && !p.HasLayerOnly() {
			continue
		}
		i := slices.IndexFunc(all, func(e *entry) bool { return teamfile.Overlap(e.target, p.Name) })
		if i >= 0 && p.IsLibrary() && all[i].section == teamfile.Shared {
			return nil, problem.New("the folder of %s (%s) overlaps %s, which is still installed", all[i].name, all[i].target, p.Name).
				Hint("choose another folder, or first run: hermes-distro uninstall %s", p.Name)
		}
		names = append(names, p.Name)
	}
	return names, nil
}

// hasSource reports whether a profile or library was installed from a distribution.
func hasSource(p *install.Profile) bool {
	return p.Receipt != nil || p.Manifest != nil && p.Manifest.Source != ""
}

// installed opens the wanted libraries and profiles. It skips
// a damaged one, which may have nothing to do with the team.
func installed(ctx context.Context, home *distro.Home, wanted func(name string) bool) ([]*install.Profile, error) {
	libraries, err := install.Libraries(home)
	if err != nil {
		return nil, err
	}
	profiles, err := install.Names(home)
	if err != nil {
		return nil, err
	}
	var found []*install.Profile
	for _, name := range append(libraries, profiles...) {
		if !wanted(name) {
			continue
		}
		if p, err := install.Open(ctx, home, name); err == nil && (!p.IsLibrary() || hasSource(p)) {
			found = append(found, p)
		}
	}
	return found, ctx.Err()
}
