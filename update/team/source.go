package team

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/strict"
	"github.com/hermesdistro/hermes-distro/update/team/internal/teamfile"
)

// sourceReader reads the sources of a team file, so that they mean the same
// from any working directory.
type sourceReader struct {
	home *distro.Home
	file *strict.File

	registries distro.Registries
	locations  map[string]string // of the file's own registries, without a login
}

var nameForm = lazy.Regexp(`^(?:([\w-]+)/)?([\w-]+)(?:#(.*))?$`)

// setRegistries checks the file's registries and lays them over the home's.
func (r *sourceReader) setRegistries(registries map[string]string) error {
	r.locations = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(registries)) {
		at := keyed.Path{teamfile.Registries, name}
		src, _, err := r.parse(registries[name])
		switch {
		case !hermes.ValidName(name):
			return r.file.At(at, "%q is not a valid name for a registry", name).Hint("use a-z, 0-9, - and _")
		case err != nil:
			return r.fault(at, err)
		case src.Name+src.Dir+src.Ref != "":
			return r.file.At(at, "registry %s needs the URL or path of a repository, without a folder or ref", name).
				Hint("a path starts with . or /")
		}
		r.home.Repo(src) // hands a login to the store, for this run
		r.locations[name] = src.Location
	}
	r.registries = registry.Overlay(r.home, r.locations)
	return nil
}

// fault gives an error its line in the file. It drops the error's kind, since a
// mistake in a file is not a usage error.
func (r *sourceReader) fault(at keyed.Path, err error) error {
	return r.file.At(at, "%s", err.Error()).Inherit(err)
}

// read sets the source of e.
func (r *sourceReader) read(e *entry, source, ref string) error {
	at := keyed.Path{e.section, e.name}
	if source == "" {
		return r.file.At(at, "%s has no source", e.name).Hint("add one, as in: source: github.com/you/%s", e.name)
	}
	src, asked, err := r.parse(source)
	if err != nil {
		return r.fault(at.Child("source"), err)
	}
	if ref != "" && src.Ref != "" && ref != src.Ref {
		return r.file.At(at.Child("ref"), "%s has two refs: %q in its source, and %q", e.name, src.Ref, ref).Hint("keep one of them")
	}
	src.Ref = cmp.Or(ref, src.Ref)
	asked.Ref = src.Ref
	e.src, e.asked, e.sources = src, asked.String(), r
	return nil
}

// parse also gives the source as the lock records it, with a path as it was typed.
func (r *sourceReader) parse(text string) (src, asked distro.Source, err error) {
	if strings.HasPrefix(text, ".") || strings.HasPrefix(text, "/") || filepath.IsAbs(text) {
		text = strings.ReplaceAll(text, `\`, "/")
		if err := r.refuseHashInPath(text); err != nil {
			return src, asked, err
		}
		text, asked.Ref, _ = strings.Cut(text, "#")
		rest, dir, _ := strings.Cut(text[1:], "//")
		asked.Location, asked.Dir = text[:1]+rest, strings.Trim(dir, "/")
		src = asked
		src.Location = r.absolute(asked.Location)
		if strings.HasPrefix(text, ".") {
			asked.Location = relative(path.Clean(asked.Location))
		}
		return src, asked, nil
	}
	if name := nameForm().FindStringSubmatch(text); name != nil { // even if a directory has that name
		src = distro.Source{Registry: strings.ToLower(name[1]), Name: strings.ToLower(name[2]), Ref: name[3]}
		return src, src, nil
	}
	if src, err = r.home.ParseSource(text); err == nil && filepath.IsAbs(src.Location) {
		err = problem.New("a path in a team file starts with . or /").Hint("write it from the file's folder, as in ./writer")
	}
	return src, src, err
}

// refuseHashInPath tells why a path with "#" in its name would not be found. A lock
// has to mean the same where the path is absent, so there "#" always starts the ref.
func (r *sourceReader) refuseHashInPath(text string) error {
	exists := func(source string) bool {
		rest, _, _ := strings.Cut(source[1:], "//")
		_, err := os.Stat(r.absolute(source[:1] + rest))
		return err == nil
	}
	last := strings.LastIndex(text, "#")
	if last < 0 || exists(withoutRef(text)) || !exists(text) && !exists(text[:last]) {
		return nil
	}
	return problem.New(hashInPath, text).Hint("rename it, or name a link to it")
}

const hashInPath = "the path %s has a # in it, which in a team file starts the ref"

func (r *sourceReader) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(filepath.Dir(r.file.Name), name)
}

// relative spells a clean relative path so that it is taken for one.
func relative(name string) string {
	if first, _, _ := strings.Cut(name, "/"); first == "." || first == ".." {
		return name
	}
	return "./" + name
}

func withoutRef(source string) string {
	source, _, _ = strings.Cut(source, "#")
	return source
}

func pinOf(asked string, o distro.Origin) *teamfile.Pin {
	return &teamfile.Pin{
		Source: asked, Registry: o.Registry, Path: o.Path, Ref: o.Ref, Follows: string(o.Follows),
		Name: o.Name, Version: o.Version, Tag: o.Tag, Branch: o.Branch, Commit: o.Commit,
		Signer: o.Signer, Trusted: o.Trusted,
	}
}

// locked returns the release that the entry's pin names on this machine.
func (e *entry) locked() distro.Origin {
	pin, follows := e.pin, distro.Follows(e.pin.Follows)
	return distro.Origin{
		Source: e.src.Location, Path: pin.Path, Ref: pin.Ref, Follows: follows,
		Name: pin.Name, Version: pin.Version, Tag: pin.Tag, Branch: pin.Branch, Commit: pin.Commit,
		Tagged:   pin.Tag != "" && follows != distro.FollowsBranch,
		Registry: pin.Registry, RegistryURL: e.sources.locations[pin.Registry], Entry: e.src.Name,
		Signer: pin.Signer, Trusted: pin.Trusted,
	}
}
