// Package install changes Hermes profiles, and keeps all that is their owner's.
//
// Every change takes two steps. First comes a [Plan], which writes nothing in
// the profile and can be shown: from [Install], or from one of a [Profile]'s
// Plan methods. Then [Plan.Apply] carries it out as one transaction and records
// it in the profile's history. Package update chooses the release for an update.
package install

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// The failures that a program may want to tell apart, with errors.Is.
var (
	// ErrConflict: both sides changed something, and nothing was written.
	ErrConflict = problem.ErrConflict
	// ErrExists: there is a profile of that name already.
	ErrExists = errors.New("already exists")
	// ErrNotFound: there is no profile of that name.
	ErrNotFound = target.ErrNotFound
)

// Options adjust [Install].
type Options struct {
	// Name is the profile's name. The default is the one in the manifest. With
	// Force it may be "default", the profile in the Hermes root.
	Name string
	// Force installs into an existing profile, by the rules of an update.
	Force bool
	// Alias also writes a command, named after the profile, that runs it.
	Alias bool
	// Config says what becomes of an existing config.yaml.
	Config ConfigPolicy
	// AcceptMovedTag allows the installed tag to name another commit now.
	AcceptMovedTag bool
	// Trust says whose signature the release must bear.
	Trust distro.Trust
	// Parameters are answers, as in [Setup]. It is a pointer so that Options stays comparable.
	Parameters *map[string]string
}

func (o Options) answers() map[string]string {
	if o.Parameters == nil {
		return nil
	}
	return *o.Parameters
}

// Install plans the installation of a source as a profile.
func Install(ctx context.Context, home *distro.Home, src distro.Source, opts Options) (*Plan, error) {
	return problem.InTurn(func() (*Plan, error) { return planInstall(ctx, home, src, opts) })
}

func planInstall(ctx context.Context, home *distro.Home, src distro.Source, opts Options) (*Plan, error) {
	if opts.Name != "" {
		if _, err := profileName(opts.Name, ""); err != nil {
			return nil, problem.Usage("%w", err)
		}
	}
	release, err := home.Resolve(ctx, src, distro.ResolveOptions{Trust: opts.Trust})
	if err != nil {
		return nil, err
	}
	files, err := release.Render(ctx, payload.Options{})
	if err != nil {
		return nil, err
	}
	name, err := profileName(opts.Name, files.Manifest.Name)
	if err != nil {
		return nil, problem.New("%w", err).Hint("choose a name for the profile with --name")
	}

	p, err := open(ctx, home, name)
	if err != nil {
		return nil, err
	}
	var plan *Plan
	if p.exists {
		plan, err = p.reinstall(ctx, src, release, opts)
	} else {
		plan, err = p.planRelease(ctx, wanted{action: ActionInstall, release: release, files: files, answers: opts.answers()})
	}
	if err != nil {
		return nil, err
	}
	if opts.Alias {
		plan.addAlias()
	}
	return plan, nil
}

// reinstall plans an installation into a folder that is already there.
func (p *Profile) reinstall(ctx context.Context, src distro.Source, release *distro.Release, opts Options) (*Plan, error) {
	if p.contains(release.Source) {
		return nil, problem.New("cannot install %s from its own folder", p.Name).
			Hint("install from the distribution's source, or give the copy another --name")
	}
	if !opts.Force && !p.vacant() {
		err := problem.New("profile %s %w", p.Name, ErrExists)
		if p.Receipt != nil || p.Manifest != nil && p.Manifest.Source != "" {
			err = err.Hint("to update it, run: hermes-distro update %s", p.Name)
		}
		return nil, err.Hint("choose another --name, or install into it with --force, which keeps your edits and data")
	}

	replaced, err := p.previousOrigin(ctx, src)
	if err != nil {
		return nil, err
	}
	if replaced != nil {
		// Only now is it known what the release replaces, and so which safeguards apply.
		if src.Location != "" {
			src.Dir = cmp.Or(release.Path, ".")
		}
		release, err = p.home.Resolve(ctx, src, distro.ResolveOptions{
			Installed: replaced, ExplicitRef: src.Ref != "" || release.Ref != "", AcceptMovedTag: opts.AcceptMovedTag, Trust: opts.Trust,
		})
		if err != nil {
			return nil, err
		}
	}
	return p.planRelease(ctx, wanted{action: ActionInstall, release: release, config: opts.Config, overrides: p.Overrides(), answers: opts.answers()})
}

// contains reports whether source is the profile's folder or lies inside it.
func (p *Profile) contains(source string) bool {
	dir, err := os.Stat(p.Dir)
	if err != nil || !filepath.IsAbs(source) {
		return false
	}
	for at, _ := filepath.EvalSymlinks(source); at != filepath.Dir(at); at = filepath.Dir(at) {
		if info, err := os.Stat(at); err == nil && os.SameFile(dir, info) {
			return true
		}
	}
	return false
}

// vacant reports whether the folder is empty, or is what Hermes left of a
// deleted profile.
func (p *Profile) vacant() bool {
	entries, err := os.ReadDir(p.Dir)
	return err == nil && len(entries) == 0 || p.tombstoned()
}

func (p *Profile) tombstoned() bool {
	if p.IsLibrary() {
		return false
	}
	_, err := os.Lstat(p.home.Hermes().Tombstone(p.Name))
	return err == nil
}

func (p *Plan) addAlias() {
	alias, err := p.profile.home.Hermes().Alias(p.profile.Name)
	if err != nil {
		p.warn(problem.Finding{Rule: "no-alias", Message: "no alias will be made: " + err.Error()})
		return
	}
	p.Alias = alias.Path
	if !alias.Present {
		p.aliasPath, p.aliasScript = alias.Path, alias.Script
	}
	if !alias.OnPath {
		dir := filepath.Dir(alias.Path)
		p.warn(problem.Finding{Rule: "alias-not-on-path", Subject: dir, Message: dir + " is not on PATH", Hint: "add it to use the alias"})
	}
}
