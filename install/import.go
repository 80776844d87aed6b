package install

import (
	"context"
	"io/fs"
	"maps"
	"os"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// PlanImport plans a new profile that holds the given files as they are. They
// come from no release, so it gets no receipt. load is called once the name is
// known to be free, and gives the files, their contents and any special
// permissions. It joins this package to package archive, and is not API.
func PlanImport(ctx context.Context, home *distro.Home, name string,
	load func() (blob.Tree, blob.Source, map[string]fs.FileMode, error),
) (*Plan, error) {
	p := &Profile{Name: name, Dir: home.Hermes().ProfileDir(name), home: home}
	if _, err := os.Lstat(p.Dir); err == nil {
		taken := problem.New("profile %s %w", name, ErrExists).Hint("choose another --name")
		if p.vacant() {
			taken = taken.Hint("or move %s away: it is empty, or is what Hermes left of a deleted profile", p.Dir)
		}
		return nil, taken
	}
	files, contents, private, err := load()
	if err != nil {
		return nil, err
	}

	made := blob.Memory{}
	incoming := blob.Tree{hermes.EnvFile: made.Add(hermes.BlankEnv())}
	perms := map[string]fs.FileMode{hermes.EnvFile: 0o600}
	maps.Copy(incoming, files)
	maps.Copy(perms, private)
	// An archive is an earlier state of a profile, so its jobs keep their run state.
	plan := newPlan(ActionImport, request{
		profile: p, perms: perms,
		compare: reconcile.Input{Incoming: incoming, Blobs: blob.Sources{made, contents}, Undo: true},
	})
	if f, ok := files[hermes.ManifestFile]; ok {
		data, err := blob.Read(contents, f.ID)
		if err != nil {
			return nil, err
		}
		m, err := manifest.Parse(data)
		if err != nil {
			return nil, err
		}
		plan.Description = m.Description
		if err := p.listVariables(plan, m); err != nil {
			return nil, err
		}
	}
	return plan.compared(ctx)
}

// Shipped returns the files that the installed release brought, or none for a
// profile without a receipt. Like [PlanImport], it is not API.
func (p *Profile) Shipped() (blob.Tree, error) { return p.bases(p.state) }
