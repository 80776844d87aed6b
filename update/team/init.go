package team

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/update/team/internal/teamfile"
)

// Draft is a team file and its lock that have not been written yet.
type Draft struct {
	// File and Lock are their absolute paths.
	File, Lock string
	// Text is the content of the team file.
	Text string
	// Souls are the sections of SOUL.md that Text names, by the absolute paths of their files.
	Souls map[string]string
	// Warnings say what could not be described in full.
	Warnings []string

	lock *teamfile.Lock
}

// Init describes the installed libraries and profiles, hand-made ones too, as a team,
// locked at the releases that they hold. It takes file as [Sync] does, and uses no network.
func Init(ctx context.Context, home *distro.Home, file string) (*Draft, error) {
	at, err := locate(home, file)
	if err != nil {
		return nil, err
	}
	d := drafter{
		Draft: &Draft{File: at.file, Lock: at.lock, Souls: map[string]string{}, lock: teamfile.NewLock()},
		home:  home,
		team:  &teamfile.Team{Registries: map[string]string{}, Shared: map[string]teamfile.Library{}, Profiles: map[string]teamfile.Profile{}},
	}
	if err := d.refuseOverwrite(); err != nil {
		return nil, err
	}
	found, err := installed(ctx, home, func(name string) bool { return name != hermes.DefaultProfile })
	if err != nil {
		return nil, err
	}
	// A library in the usual place must get the name of its folder.
	for _, p := range found {
		if name := path.Base(p.Name); d.team.Folder(name) == p.Name {
			d.team.Shared[name] = teamfile.Library{}
		}
	}
	for _, p := range found {
		d.keepPolicy(p)
		if err := d.add(p); err != nil {
			d.Warnings = append(d.Warnings, p.Name+" is left out: "+err.Error())
		}
	}
	if len(d.team.Shared)+len(d.team.Profiles) == 0 {
		return nil, problem.New("no profile was installed from a distribution or made by hand, so there is no team to describe").
			Detail(d.Warnings...).Hint("install some first, or write %s by hand", at.file)
	}
	d.Text = string(d.team.Marshal())
	return d.Draft, nil
}

// Write creates the files. It never replaces one.
func (d *Draft) Write() error {
	if err := d.refuseOverwrite(); err != nil {
		return err
	}
	for file, section := range d.Souls {
		if err := txn.WriteFile(file, []byte(section), 0o644); err != nil {
			return err
		}
	}
	if err := txn.WriteFile(d.File, []byte(d.Text), 0o644); err != nil {
		return err
	}
	return txn.WriteFile(d.Lock, d.lock.Marshal(), 0o644)
}

func (d *Draft) refuseOverwrite() error {
	for _, file := range slices.AppendSeq([]string{d.File, d.Lock}, maps.Keys(d.Souls)) {
		if _, err := os.Lstat(file); err == nil {
			return problem.New("%s already exists", file).Hint("move it away, or name another file")
		}
	}
	return nil
}

type drafter struct {
	*Draft
	home *distro.Home
	team *teamfile.Team
}

// add must see the libraries before the profiles that use them.
func (d drafter) add(p *install.Profile) error {
	if !hasSource(p) {
		d.team.Profiles[p.Name] = d.entryOf(p)
		return nil
	}
	src, err := d.sourceOf(p)
	if err != nil {
		return err
	}
	section, name := teamfile.Profiles, p.Name
	ref := src.Ref
	src.Ref = ""
	if p.IsLibrary() {
		section, name = teamfile.Shared, path.Base(p.Name)
		library := teamfile.Library{Source: src.String(), Ref: ref}
		if d.team.Folder(name) != p.Name {
			name, library.Into = d.freeName(name), strings.TrimPrefix(p.Name, teamfile.Root+"/")
		}
		d.team.Shared[name] = library
	} else {
		entry := d.entryOf(p)
		entry.Source, entry.Ref = src.String(), ref
		d.team.Profiles[name] = entry
	}
	if p.Receipt == nil {
		d.Warnings = append(d.Warnings, p.Name+" was installed by Hermes; the first sync takes it over, updates it and locks it")
		return nil
	}
	if p.Receipt.RolledBack && ref != "" {
		d.Warnings = append(d.Warnings, p.Name+" was rolled back, so its ref is that commit; change the ref to let it be upgraded")
	}
	src.Ref = ref
	d.lock.Section(section)[name] = *pinOf(src.String(), p.Receipt.Origin)
	return nil
}

// entryOf describes the layers that a profile has, with the defaults among its own values.
func (d drafter) entryOf(p *install.Profile) teamfile.Profile {
	layers := p.Overrides()
	entry := teamfile.Profile{Layer: teamfile.Layer{Uses: d.uses(p), Config: layers.Config, Parameters: map[string]string{}}, Resume: layers.Resume}
	for _, parameter := range p.Parameters() {
		name := strings.ToLower(parameter.Name)
		answer, inEntry := layers.Answers[name]
		if !inEntry {
			answer = layers.DefaultAnswers[name]
		}
		if answer != "" {
			entry.Parameters[name] = answer
		}
	}
	if layers.Soul != "" {
		entry.Soul = d.soulFile(layers.Soul)
	}
	return entry
}

// soulFile returns the name, from the team file, of the file that is to hold a section.
func (d drafter) soulFile(section string) string {
	stem := strings.TrimSuffix(d.File, filepath.Ext(d.File)) + "-soul"
	for file, n := stem+".md", 2; ; file, n = stem+"-"+strconv.Itoa(n)+".md", n+1 {
		if _, err := os.Lstat(file); err != nil && cmp.Or(d.Souls[file], section) == section {
			d.Souls[file] = section
			return "./" + filepath.Base(file)
		}
	}
}

// sourceOf gives a source as the team file is to spell it.
func (d drafter) sourceOf(p *install.Profile) (src distro.Source, err error) {
	receipt := p.LastReceipt()
	if receipt == nil {
		if src, err = d.home.ParseSource(p.Manifest.Source); err != nil {
			return src, err
		}
	} else {
		src = receipt.From()
		if receipt.Snapshot {
			src.Ref = "" // a rollback's pin names a commit that only this machine has
		}
	}
	if receipt != nil && src.Name != "" {
		url := d.relativeToFile(receipt.RegistryURL)
		if known, ok := d.team.Registries[src.Registry]; ok && known != url {
			return src, problem.New("another profile comes from a different registry that is also called %s", src.Registry)
		}
		d.team.Registries[src.Registry] = url
	}
	src.Location = d.relativeToFile(src.Location)
	if strings.Contains(src.Location, "#") {
		return src, problem.New(hashInPath, src.Location)
	}
	return src, nil
}

// relativeToFile rewrites a path, and leaves a URL as it is.
func (d drafter) relativeToFile(location string) string {
	if rel, err := filepath.Rel(filepath.Dir(d.File), location); err == nil {
		return relative(filepath.ToSlash(rel))
	}
	return location
}

// freeName adds a number to base if another library has that name.
func (d drafter) freeName(base string) string {
	for name, n := base, 2; ; name, n = base+"-"+strconv.Itoa(n), n+1 {
		if _, taken := d.team.Shared[name]; !taken {
			return name
		}
	}
}

func (d drafter) uses(p *install.Profile) (names []string) {
	for _, dir := range p.Overrides().SkillDirs {
		for name := range d.team.Shared {
			if toRoot+d.team.Folder(name) == dir {
				names = append(names, name)
			}
		}
	}
	return names
}
