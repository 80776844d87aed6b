package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// profile holds what several checks need.
type profile struct {
	*install.Profile
	home     *distro.Home
	pending  bool
	rescued  string
	stateErr error

	dotenv []byte
	env    hermes.Home  // with dotenv loaded
	doc    *yamldoc.Doc // nil without a config.yaml that parses
	config *keyed.Map
	faults report // in .env and config.yaml
}

func readProfile(home *distro.Home, name string) *profile {
	p := &profile{home: home}
	p.Profile, p.pending, p.rescued, p.stateErr = install.Inspect(home, home.Hermes(), name)
	p.dotenv, _ = p.read(hermes.EnvFile, &p.faults)
	p.env = home.Hermes().Load(name, p.dotenv)
	if p.env.IgnoresConfig() {
		p.faults.add(p.finding(Finding{
			Rule: "config-remote", Severity: Advice, Message: "HERMES_CONFIG_BACKEND is remote, so Hermes ignores config.yaml, and no setting was checked",
			Hint: "ask Hermes for the settings", Remedy: []string{shell.Line("hermes", "-p", name, "config", "show")},
		}))
	} else if data, ok := p.read(hermes.ConfigFile, &p.faults); ok {
		if doc, err := yamldoc.Parse(data); err != nil {
			p.faults.add(p.invalid(hermes.ConfigFile, err, "Hermes runs on its defaults"))
		} else {
			p.doc, p.config = doc, doc.Root()
		}
	}
	return p
}

func (p *profile) path(name string) string { return filepath.Join(p.Dir, filepath.FromSlash(name)) }

// read returns a file, if there is one and it can be read.
func (p *profile) read(name string, r *report) (data []byte, ok bool) {
	data, err := blob.ReadPath(p.path(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.add(p.unreadable(name, p.path(name), err))
	}
	return data, err == nil
}

// finding completes a finding about this profile alone. The default remedy is to
// edit its file.
func (p *profile) finding(f Finding) Finding {
	f.Profiles = []string{p.Name}
	if f.Remedy == nil {
		f.Remedy = []string{editCommand(p.path(f.Path))}
	}
	return f
}

// inConfig completes a finding about a key of config.yaml.
func (p *profile) inConfig(f Finding, key ...string) Finding {
	f.Path, f.Line = hermes.ConfigFile, p.doc.Line(key...)
	return p.finding(f)
}

func (p *profile) unreadable(name, path string, err error) Finding {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		path, err = cause.Path, cause.Err
	}
	return p.finding(Finding{
		Rule: "file-unreadable", Severity: Error, Path: name, Message: "it cannot be read: " + err.Error(),
		Hint: "check its kind, owner and permissions", Remedy: []string{accessCommand(path)},
	})
}

func (p *profile) invalid(name string, err error, effect string) Finding {
	f := Finding{Rule: "file-invalid", Severity: Error, Path: name, Hint: "correct the file"}
	if at, ok := errors.AsType[*problem.Located](err); ok {
		f.Line, err = at.Line, at.Err
	}
	line, cause := keyed.Explain(err)
	f.Line = cmp.Or(line, f.Line)
	f.Message = fmt.Sprintf("it does not parse, so %s: %s", effect, cause)
	return p.finding(f)
}

func (p *profile) damaged(err error) Finding {
	_, hints := problem.Advice(err)
	return p.finding(Finding{
		Rule: "state-damaged", Severity: Error, Message: err.Error(),
		Hint:   cmp.Or(strings.Join(hints, "; "), "check the owner and permissions of the file"),
		Remedy: []string{accessCommand(filepath.Dir(p.path(p.rescued)))},
	})
}

func (p *profile) checkState(r *report) {
	*r = append(*r, p.faults...)
	for _, f := range hermes.ConfigFaults(p.config) {
		r.add(p.inConfig(Finding{Rule: f.Rule, Severity: Error, Message: f.Message, Hint: f.Hint}, f.Key...))
	}
	if p.Manifest == nil {
		if data, ok := p.read(hermes.ManifestFile, r); ok {
			if _, err := manifest.Parse(data); err != nil {
				r.add(p.invalid(hermes.ManifestFile, err, "the profile counts as no distribution"))
			}
		}
	}
	if p.stateErr != nil {
		r.add(p.damaged(p.stateErr))
	}
	if p.pending {
		r.add(p.finding(Finding{
			Rule: "change-interrupted", Severity: Error,
			Message: "a change was interrupted or is under way, so files of two releases may be mixed",
			Hint:    "any other command that opens the profile settles it",
			Remedy:  []string{shell.Line("hermes-distro", "history", p.Name)},
		}))
	}
	plain, _ := fs.Glob(os.DirFS(p.Dir), p.rescued+"/[^.]*") // as a rule there is no such folder
	withKeys, _ := fs.Glob(os.DirFS(p.Dir), p.rescued+"/"+txn.PrivateDir+"/*")
	if files := slices.Concat(plain, withKeys); len(files) > 0 {
		f := Finding{
			Rule: "files-rescued", Severity: Warning, Path: p.rescued,
			Message: "it holds versions of files that another program wrote during a change",
			Hint:    "copy back what you need, then delete them",
		}
		for _, name := range files {
			f.Remedy = append(f.Remedy, editCommand(p.path(name)))
		}
		r.add(p.finding(f))
	}
}
