package archive

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/share"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// ExportOptions adjust [Export].
type ExportOptions struct {
	// Output is the file to write, or an existing folder to write NAME.tar.gz in.
	// A relative path starts at the Dir of [distro.Config], which is also the default.
	Output string
	// Memories includes memories/, which is scanned like the rest.
	Memories bool
}

// Exported is what [Export] did. It holds no secret.
type Exported struct {
	Profile string `json:"profile"`
	File    string `json:"file"`
	// Replaced says that an earlier export of the profile was at File.
	Replaced bool `json:"replaced"`
	// Paths are the files in the archive.
	Paths []string `json:"paths"`
	// Variables stand where the profile has inline keys, and are declared.
	Variables []string `json:"variables"`
	// Cleaned says what else was taken out of files that are in the archive.
	Cleaned  []install.Omission `json:"cleaned"`
	LeftOut  []install.Omission `json:"left_out"`
	Warnings []string           `json:"warnings"`
}

// Export writes the shareable part of a profile to an archive that only its
// owner can read. If the secret scan blocks, the error wraps distro.ErrRefused.
// After any error the output is as it was. The only file that Export replaces
// is its own earlier archive of the same profile.
func Export(ctx context.Context, home *distro.Home, name string, opts ExportOptions) (*Exported, error) {
	profile, err := install.Open(ctx, home, name)
	if err != nil {
		return nil, err
	}
	if profile.IsLibrary() {
		return nil, problem.New("%s is a library, not a profile", profile.Name)
	}
	e := &exporter{home: home, profile: profile, result: &Exported{Profile: profile.Name, Variables: []string{}, Warnings: []string{}}}
	if e.result.File, e.result.Replaced, err = destination(inDir(home, cmp.Or(opts.Output, ".")), profile.Name); err != nil {
		return nil, err
	}
	if e.scanner, err = newScanner(home, profile, opts.Memories); err != nil {
		return nil, err
	}
	if err := e.run(ctx, opts.Memories); err != nil {
		return nil, e.scanner.RedactError(err)
	}
	return e.result, nil
}

func newScanner(home *distro.Home, profile *install.Profile, memories bool) (*secrets.Scanner, error) {
	opts := secrets.Options{Memories: memories}
	var err error
	if opts.Profiles, err = secrets.ProfileDirs(home.Hermes()); err != nil {
		return nil, err
	}
	if opts.Waivers, err = os.ReadFile(filepath.Join(profile.Dir, secrets.WaiverFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, v := range cmp.Or(profile.Manifest, &manifest.Manifest{}).EnvRequires {
		opts.Defaults = append(opts.Defaults, v.Default)
	}
	return secrets.New(opts)
}

type exporter struct {
	home    *distro.Home
	profile *install.Profile
	scanner *secrets.Scanner
	files   *share.Profile
	result  *Exported
}

func (e *exporter) run(ctx context.Context, memories bool) error {
	shipped, err := e.profile.Shipped()
	if err != nil {
		return err
	}
	also := slices.Concat(shipped.Paths(), cmp.Or(e.profile.Manifest, &manifest.Manifest{}).DistributionOwned, []string{secrets.WaiverFile})
	if e.files, err = share.Select(ctx, e.home.Hermes(), e.profile.Dir, share.Options{Also: also, Memories: memories}); err != nil {
		return err
	}
	for _, step := range []func() error{
		e.leaveOutput,
		func() error { return e.files.Clean(e.scanner) },
		e.declare,
		e.checkImportable,
		func() error { return e.scan(ctx) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	e.result.Paths = append([]string{}, e.files.Files.Paths()...)
	e.result.Cleaned, e.result.LeftOut = e.redacted(e.files.Changes), e.redacted(e.files.LeftOut)
	return write(ctx, e.result.File, e.profile.Name, e.files.Files, e.files)
}

// leaveOutput keeps an earlier archive that lies in the profile out of this one.
func (e *exporter) leaveOutput() error {
	if !e.result.Replaced {
		return nil
	}
	output, err := os.Stat(e.result.File)
	if err != nil {
		return err
	}
	for name, f := range e.files.Files {
		if f.Size != output.Size() {
			continue
		}
		if info, err := os.Stat(filepath.Join(e.profile.Dir, filepath.FromSlash(name))); err == nil && os.SameFile(info, output) {
			delete(e.files.Files, name)
		}
	}
	return nil
}

// declare names the variables that took the place of keys, in the manifest and
// in .env.EXAMPLE, making those if need be. It also cleans the manifest's source.
func (e *exporter) declare() error {
	m := &manifest.Manifest{Name: e.profile.Name}
	data, err := e.files.Read(hermes.ManifestFile)
	if err == nil && data != nil {
		m, err = manifest.Parse(data)
	}
	if err != nil {
		return err
	}
	source, declared := m.Source, len(m.EnvRequires)
	m.Source = secrets.WithoutLogin(source)
	if m.Source != source {
		e.files.Changes = append(e.files.Changes, problem.Omission{Path: hermes.ManifestFile, Reason: format.LoginRemoved})
	}
	var variables []hermes.Variable
	for _, v := range e.files.Variables {
		about := e.scanner.Redact("The key for " + v.Key.String())
		e.result.Variables = append(e.result.Variables, v.Name)
		variables = append(variables, hermes.Variable{Name: v.Name, Description: about, Required: true})
		if !slices.ContainsFunc(m.EnvRequires, func(known manifest.Variable) bool { return known.Name == v.Name }) {
			m.EnvRequires = append(m.EnvRequires, manifest.Variable{Name: v.Name, Description: about, Required: true})
		}
	}
	if m.Source != source || len(m.EnvRequires) > declared {
		e.files.Put(hermes.ManifestFile, m.Marshal())
	}
	if variables == nil {
		return nil
	}
	// Two spellings of the template would be one file on macOS and Windows.
	paths := append(e.files.Files.Paths(), hermes.EnvExample)
	name := paths[slices.IndexFunc(paths, func(p string) bool { return strings.EqualFold(p, hermes.EnvExample) })]
	template, err := e.files.Read(name)
	if err != nil {
		return err
	}
	e.files.Put(name, hermes.EnvTemplate(template, variables))
	return nil
}

// checkImportable refuses now what an import would refuse later.
func (e *exporter) checkImportable() error {
	b := budget{limit: maxSize}
	for _, name := range e.files.Files.Paths() {
		size := e.files.Files[name].Size
		if err := cmp.Or(b.entry(name, size), b.file(name, size)); err != nil {
			return problem.New("cannot export %s: %w", e.profile.Name, err)
		}
	}
	return nil
}

func (e *exporter) scan(ctx context.Context) error {
	findings, err := e.scanner.Tree(ctx, e.files.Files, e.files)
	if err != nil {
		return err
	}
	if err := secrets.Refusal(findings); err != nil {
		return problem.New("%s was not exported: %w", e.profile.Name, err).Detail("paths are in " + e.profile.Dir)
	}
	for _, f := range slices.Concat(e.scanner.Warnings(), findings) {
		e.result.Warnings = append(e.result.Warnings, f.String()+" ["+f.Rule+"]")
	}
	return nil
}

func (e *exporter) redacted(omissions []problem.Omission) []install.Omission {
	shown := make([]install.Omission, len(omissions))
	for i, o := range omissions {
		shown[i] = install.Omission{Path: e.scanner.Redact(o.Path), Reason: e.scanner.Redact(o.Reason)}
	}
	return shown
}
