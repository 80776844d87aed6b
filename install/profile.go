package install

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/target"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// Profile is a Hermes profile as it was when it was opened. Open it again
// after a change.
type Profile struct {
	Name string
	Dir  string
	// Manifest is the installed distribution.yaml, or nil if there is none.
	Manifest *manifest.Manifest
	// Receipt is nil unless this module made the last installation or update.
	Receipt *Receipt

	home    *distro.Home
	kind    target.Kind
	exists  bool
	stored  *receipt  // as on disk, even if Hermes has reinstalled the profile since
	state   *receipt  // what is installed: stored, or worked out by adoption
	adopted blob.Tree // the bases that adoption found
	// scrubbed is what history keeps of Hermes's manifest, if that holds a password.
	scrubbed []byte
}

// Names lists the profiles in a home: the default one, then the others by name.
func Names(home *distro.Home) ([]string, error) { return home.Hermes().Profiles() }

// Open reads a profile's state. It first finishes or clears away a change that
// was interrupted, and waits for one that is under way. A team's library is
// opened by its path from the Hermes root, such as "team/libraries/house".
func Open(ctx context.Context, home *distro.Home, name string) (*Profile, error) {
	p, err := open(ctx, home, strings.ToLower(strings.TrimSpace(name)))
	if err == nil && (!p.exists || p.tombstoned()) {
		return nil, notFound(p.Name)
	}
	return p, err
}

func notFound(name string) error {
	return problem.New("profile %q %w", name, ErrNotFound).Hint("to see the profiles, run: hermes-distro list")
}

// locate returns the profile or library of that name, without reading it. It is
// nil if the name is not valid.
func locate(home *distro.Home, name string) *Profile {
	p := &Profile{Name: name, home: home, kind: target.KindOf(name)}
	switch {
	case !target.Valid(name):
		return nil
	case p.IsLibrary():
		p.Dir = filepath.Join(home.Root(), filepath.FromSlash(name))
	default:
		p.Dir = home.Hermes().ProfileDir(name)
	}
	return p
}

func open(ctx context.Context, home *distro.Home, name string) (*Profile, error) {
	p := locate(home, name)
	if p == nil {
		return nil, notFound(name)
	}
	info, err := os.Stat(p.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if to, err := os.Readlink(p.Dir); err == nil {
			return nil, problem.New("%s is a link to %s, which does not exist", p.Dir, to).Hint("mend or remove the link")
		}
		return p, nil
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, problem.New("%s is a file, not a profile", p.Dir).Hint("move it away, or choose another name")
	}
	p.exists = true
	defer func() { _ = p.hideNewKeys(ctx) }() // a profile that cannot be written still opens

	if txn.Pending(p.Dir, stateDir) {
		dir, err := p.lock(ctx)
		if err != nil {
			return nil, err
		}
		defer dir.Close()
	}
	if err := p.load(); err != nil {
		return nil, err
	}
	return p, nil
}

// load reads the manifest and the receipt.
func (p *Profile) load() (err error) {
	if data, err := blob.ReadPath(p.path(hermes.ManifestFile)); err == nil && !p.IsLibrary() {
		p.Manifest, _ = manifest.Parse(data) // like Hermes, take a broken manifest for none
	} else if errors.Is(err, fs.ErrPermission) {
		return err // it would pass for a profile without a distribution
	}
	p.stored, err = p.readReceipt()
	if p.stored != nil && !p.reinstalledByHermes() {
		p.state, p.Receipt = p.stored, p.LastReceipt()
	}
	return err
}

// reinstalledByHermes reports whether Hermes has installed over the profile since
// the receipt was written. Only Hermes writes a source in the manifest, but a
// rollback can restore such a manifest together with its adopted receipt.
func (p *Profile) reinstalledByHermes() bool {
	m := p.Manifest
	return m != nil && m.Source != "" && (m.InstalledAt != p.stored.InstalledAt || !p.stored.Adopted)
}

// lock takes the profile's lock and settles any interrupted change.
func (p *Profile) lock(ctx context.Context) (*txn.Dir, error) {
	ctx = p.home.Store().Waiting(ctx)
	dir, err := txn.Open(ctx, p.Dir, stateDir)
	if err != nil {
		return nil, cmp.Or(p.linkedState(), err)
	}
	if err := p.recover(ctx, dir); err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}

// changedSinceOpen reports whether another change has been made or is under way.
func (p *Profile) changedSinceOpen() bool {
	if txn.Pending(p.Dir, stateDir) {
		return true
	}
	current, err := p.readReceipt()
	return err == nil && current.changeNumber() != p.stored.changeNumber()
}

// linkedState explains a failure to reach the state, if a link is in the way.
func (p *Profile) linkedState() error {
	link := reconcile.NewDisk(p.Dir).Look(stateDir).Link
	if link == "" {
		return nil
	}
	return problem.New("%s is a link, and the state of a profile must lie inside the profile", p.path(link)).
		Hint("put the folder itself there; the other things in it may be links")
}

func (p *Profile) recover(ctx context.Context, dir *txn.Dir) error {
	if !txn.Pending(p.Dir, stateDir) {
		return nil
	}
	unlock, err := p.lockJobs(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := dir.Recover(p.finish); err != nil {
		return problem.New("cannot finish an interrupted change to %s: %w", p.Name, err)
	}
	return nil
}

// lockJobs takes the lock under which Hermes rewrites its cron jobs. It takes
// none if cron/ is missing or a link, because no change then rewrites the jobs.
func (p *Profile) lockJobs(ctx context.Context) (unlock func(), err error) {
	if info, _ := os.Lstat(p.path(hermes.CronDir)); p.IsLibrary() || info == nil || !info.IsDir() || txn.IsLink(info) {
		return func() {}, nil
	}
	return txn.Lock(ctx, p.path(hermes.JobsLock))
}

func (p *Profile) path(name string) string { return filepath.Join(p.Dir, filepath.FromSlash(name)) }

// installed returns the receipt, or says why the profile has none.
func (p *Profile) installed() (*receipt, error) {
	switch {
	case p.HasLayerOnly():
		return nil, problem.New("%s was made by hand and holds no release, only a team's layer", p.Name).
			Hint("to bring the layer up to date, run: hermes-distro sync").
			Hint("to let one of its values replace yours, add --take KEY")
	case p.state != nil:
		return p.state, nil
	case p.Name == hermes.DefaultProfile && !p.adoptable():
		return nil, problem.New("the default profile holds no distribution").Hint("to see the profiles, run: hermes-distro list")
	case p.adoptable() && p.Manifest.Source == "":
		return nil, problem.New("%s does not say where it came from", p.Name).
			Hint("to tie it to its source, edits included, run: hermes-distro install SOURCE --name %s --force", p.Name)
	case p.adoptable():
		return nil, problem.New("%s was installed by Hermes, which keeps no record of what it shipped", p.Name).
			Hint("to take it over, edits included, run: hermes-distro update %s", p.Name)
	}
	return nil, problem.New("%s was not installed from a distribution", p.Name).
		Hint("to install one into it, run: hermes-distro install SOURCE --name %s --force", p.Name)
}

// blobs gives the contents that history saved, and those that the store has of
// the receipts' releases. It never uses the network.
func (p *Profile) blobs(receipts ...*receipt) blob.Source {
	sources := blob.Sources{txn.Objects(p.Dir, stateDir), blob.Memory{blob.Sum(p.scrubbed): p.scrubbed}}
	for _, r := range receipts {
		if r.origin() != nil {
			sources = append(sources, p.home.Blobs(context.Background(), r.Origin, false))
		}
	}
	return sources
}

// fetching gives the contents of r's release, and fetches it again if the store
// has lost it. The source holds ctx, so it must not outlive the caller.
func (p *Profile) fetching(ctx context.Context, r *receipt) blob.Source {
	if r.origin() == nil {
		return blob.Sources{}
	}
	return p.home.Blobs(ctx, r.Origin, true)
}

// shared opens a private mode to the group, if one shares the profile or, for a
// new profile, the folder that it goes into.
func (p *Profile) shared(perm fs.FileMode) fs.FileMode {
	for dir := p.Dir; perm != 0 && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil {
			return perm | perm>>3&txn.GroupAccess(info)
		}
	}
	return perm
}

func (p *Profile) formats() format.Table { return format.For(p.IsLibrary()) }

// Inspect joins this module's packages and is not API. It reads one of [Names] or
// [Libraries] without taking a lock or finishing a change, and says whether one is
// pending and where rescued files would be. With an error there is still a
// profile, but it has no receipt.
func Inspect(home *distro.Home, in hermes.Home, name string) (p *Profile, pending bool, rescued string, err error) {
	p = &Profile{Name: name, Dir: in.ProfileDir(name), home: home, kind: target.KindOf(name), exists: true}
	if p.IsLibrary() {
		p.Dir = filepath.Join(in.Root, filepath.FromSlash(name))
	}
	pending = txn.Pending(p.Dir, stateDir)
	err = p.load()
	if pending { // halfway through a change, the receipt says nothing about the files
		p.state, p.Receipt = nil, nil
	}
	return p, pending, stateDir + "/" + txn.RescuedDir, err
}
