package audit

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// ledger is a profile or library with its record of what was shipped, which says who
// put each thing there.
type ledger struct {
	*install.Profile
	err   error // why the record cannot be used
	known bool  // whatever the record lacks was put there by hand

	shipped  blob.Tree
	drift    []install.Change
	drifted  map[string]install.Change // by path
	settings []install.Setting
	jobs     map[string]bool

	errSettings, errJobs error
	basesLost            bool // one of those is that the copy of a shipped file is gone
}

func readLedger(ctx context.Context, home *distro.Home, name string) *ledger {
	p, pending, _, err := install.Inspect(home, home.Hermes(), name)
	l := &ledger{Profile: p, err: err, drifted: map[string]install.Change{}}
	switch {
	case pending:
		l.err = errors.New("a change was interrupted or is under way, so files of two releases may be mixed")
	case err != nil:
	case p.Receipt != nil || p.HasLayerOnly():
		l.err = l.read(ctx)
		l.known = l.err == nil
	case p.IsLibrary():
		l.err = errors.New("its receipt is missing")
	default:
		l.known = p.Manifest == nil
	}
	return l
}

func (l *ledger) read(ctx context.Context) (err error) {
	if l.shipped, err = l.Shipped(); err != nil {
		return err
	}
	if l.drift, err = l.Status(ctx); err != nil {
		return err
	}
	for _, c := range l.drift {
		l.drifted[c.Path] = c
	}
	// What is wrong with the profile's own file is reported when that is reviewed.
	l.settings, l.errSettings = l.Settings()
	l.jobs, l.errJobs = l.ShippedJobs()
	l.basesLost = errors.Is(errors.Join(l.errSettings, l.errJobs), fs.ErrNotExist)
	return nil
}

// ofFiles says who put some files there. One of them by hand is enough.
func (l *ledger) ofFiles(paths []string) string {
	switch {
	case !l.known:
		return ByUnknown
	case len(paths) == 0, slices.ContainsFunc(paths, func(p string) bool { return !l.shipped[p].Exists() || l.drifted[p].Kind != "" }):
		return ByHand
	case l.IsLibrary():
		return ByTeam
	}
	return ByRelease
}

func (l *ledger) ofJob(id string) string {
	switch {
	case !l.known || l.errJobs != nil:
		return ByUnknown
	case l.jobs[id]:
		return ByRelease
	}
	return ByHand
}

// ofSetting gives the highest layer that has a part in a dotted key of config.yaml.
func (l *ledger) ofSetting(key string) string {
	if !l.known || l.errSettings != nil {
		return ByUnknown
	}
	overlaps := func(other string) bool { return keyed.Within(other, key) || keyed.Within(key, other) }
	if slices.ContainsFunc(l.drifted[hermes.ConfigFile].Notes, overlaps) { // a key that was removed has no layer
		return ByHand
	}
	by := ""
	for _, s := range l.settings {
		switch {
		case !overlaps(s.Key):
		case s.Layer == install.LayerLocal, s.Layer == install.LayerAnswer:
			return ByHand
		case s.Layer == install.LayerRelease:
			by = cmp.Or(by, ByRelease)
		default:
			by = ByTeam
		}
	}
	return cmp.Or(by, ByHand)
}
