package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/signing"
	"github.com/hermesdistro/hermes-distro/internal/strict"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

const (
	format      = 1
	infoFile    = "registry.yaml"
	entriesDir  = "profiles"
	entrySuffix = ".yaml"
	maxFileSize = 1 << 20
)

// revokingFormat is that of an entry with a revocation, which a program that
// knows only format 1 must not read.
const revokingFormat = 2

var (
	fileKind  = strict.Kind{Format: format, AnyScalar: true} // registry.yaml and the user's list
	entryKind = strict.Kind{Format: revokingFormat, AnyScalar: true}
)

// Info is registry.yaml, the file that makes a git repository a registry.
type Info struct {
	// The version of this file's format.
	Format int `json:"format" jsonschema:"required,enum=1"`
	// The name under which the catalogue page tells people to add the registry.
	Name string `json:"name" jsonschema:"required,pattern=^[a-z0-9][a-z0-9_-]*$,maxLength=64"`
	// What the registry is for.
	Description string `json:"description,omitempty"`
	// The registry's own git address, for the catalogue page.
	URL string `json:"url,omitempty"`
}

// Entry is profiles/NAME.yaml, a registry's record of one distribution.
type Entry struct {
	// The version of this file's format: 2 if a release is revoked, and else 1.
	Format int `json:"format" jsonschema:"required,enum=1,enum=2"`
	// The distribution's name, which is also that of the file.
	Name string `json:"name" jsonschema:"required,pattern=^[a-z0-9][a-z0-9_-]*$,maxLength=64"`
	// The git address of the distribution's repository, without a login.
	Source string `json:"source" jsonschema:"required"`
	// The distribution's folder in the repository; empty for the top.
	Path string `json:"path,omitempty"`
	// What the agent is for.
	Description string `json:"description,omitempty"`
	// More words that a search finds it by.
	Keywords []string `json:"keywords,omitempty"`
	// The names of the skills in its highest version.
	Skills []string `json:"skills,omitempty"`
	// The environment variables that its highest version requires.
	Variables []string `json:"variables,omitempty"`
	// SSH public keys, as in a .pub file. If there are any, each release has to
	// be signed by one of them.
	Signers []string `json:"signers,omitempty"`
	// Every version that can be installed through the registry.
	Releases []Release `json:"releases,omitempty"`

	file         *strict.File // gives the lines of its parts, and edits it
	src          distro.Source
	fingerprints []string
}

// Release is one version in an entry.
type Release struct {
	// A semantic version, such as "1.2.0".
	Version string `json:"version" jsonschema:"required"`
	// The tag, which ends in the version: "v1.2.0" or "bots/review/v1.2.0".
	Tag string `json:"tag" jsonschema:"required"`
	// The full id of the commit that the tag has to name.
	Commit string `json:"commit" jsonschema:"required,pattern=^[0-9a-f]{40}$"`
	// Whether the version is withdrawn, so that only its exact number installs it.
	Yanked bool `json:"yanked,omitempty"`
	// Why the release is recalled. Nothing installs its commit again, and those who
	// have it leave it. It implies yanked, and needs format 2.
	Revoked string `json:"revoked,omitempty" jsonschema:"minLength=1"`

	version *semver.Version
}

const nameRule = "up to 64 letters, digits, hyphens and underscores, starting with a letter or digit"

func entryFile(name string) string { return entriesDir + "/" + name + entrySuffix }

func parseInfo(home *distro.Home, data []byte) (*Info, error) {
	info := &Info{}
	d, err := fileKind.Decode(infoFile, data, info)
	if err != nil {
		return nil, err
	}
	info.Name = strings.ToLower(info.Name)
	if !hermes.ValidName(info.Name) {
		return nil, d.At(keyed.Path{"name"}, `"name" has to be %s`, nameRule)
	}
	if info.URL != "" {
		src, err := home.ListedSource(info.URL, "")
		if err != nil {
			return nil, d.At(keyed.Path{"url"}, "%w", err)
		}
		info.URL = src.Location
	}
	return info, nil
}

// parseEntry reads and validates the entry of a name.
func parseEntry(home *distro.Home, name string, data []byte) (*Entry, error) {
	e := &Entry{}
	d, err := entryKind.Decode(entryFile(name), data, e)
	if err != nil {
		return nil, err
	}
	e.file, e.Name = d, strings.ToLower(e.Name)
	if e.Name != name {
		return nil, d.At(keyed.Path{"name"}, `"name" has to be %s, like the file's`, name)
	}
	if e.src, err = home.ListedSource(e.Source, e.Path); err != nil {
		return nil, d.At(keyed.Path{"source"}, "%s", err.Error())
	}
	for i, line := range e.Signers {
		key, err := signing.ParseKey(line)
		if err != nil {
			return nil, d.At(keyed.Path{"signers", strconv.Itoa(i)}, "signer %d: %w", i+1, err)
		}
		e.fingerprints = append(e.fingerprints, key.Fingerprint)
	}
	seen := map[string]bool{}
	for i := range e.Releases {
		r, at := &e.Releases[i], releasePath(i)
		if r.version, err = parseVersion(r.Version); err != nil {
			return nil, d.At(at.Child("version"), "%w", err)
		}
		r.Version, r.Commit = r.version.String(), strings.ToLower(r.Commit)
		if tagged := distro.TagVersionOf(r.Tag); tagged != r.Version {
			return nil, d.At(at.Child("tag"), "tag %q does not name version %s", r.Tag, r.Version)
		}
		if id, err := blob.ParseID(r.Commit); err != nil || id.IsZero() {
			return nil, d.At(at.Child("commit"), "the commit of %s has to be a full id of 40 digits", r.Version)
		}
		precedence, _, _ := strings.Cut(r.Version, "+")
		if seen[precedence] {
			return nil, d.At(at, "version %s is listed twice", precedence)
		}
		seen[precedence] = true
		r.Revoked = text.OneLine(r.Revoked)
		if d.Has(at.Child("revoked")) && !isReason(r.Revoked) {
			return nil, d.At(at.Child("revoked"), `"revoked" has to be the reason, in words; leave it out for a release that is not revoked`)
		}
	}
	e.spreadRevocations()
	return e, nil
}

func releasePath(i int) keyed.Path { return keyed.Path{"releases", strconv.Itoa(i)} }

func parseVersion(text string) (*semver.Version, error) {
	v, err := semver.StrictNewVersion(strings.TrimLeft(text, "vV"))
	if err != nil {
		return nil, fmt.Errorf("%q is not a version of three numbers, such as 1.2.0", text)
	}
	return v, nil
}

// index returns the position of a version among the releases, or -1.
func (e *Entry) index(v *semver.Version) int {
	return slices.IndexFunc(e.Releases, func(r Release) bool { return r.version.Equal(v) })
}

// newestFirst returns the releases by falling version.
func (e *Entry) newestFirst() []Release {
	return slices.SortedFunc(slices.Values(e.Releases), func(a, b Release) int { return b.version.Compare(a.version) })
}

// latest returns the highest stable version that is not yanked, or "".
func (e *Entry) latest() string {
	for _, r := range e.newestFirst() {
		if !r.Yanked && r.version.Prerelease() == "" {
			return r.Version
		}
	}
	return ""
}

// admits reports whether the key may sign a release. The zero key stands for no
// verified signature.
func (e *Entry) admits(key signing.Key) bool {
	return len(e.fingerprints) == 0 || slices.Contains(e.fingerprints, key.Fingerprint)
}

func (e *Entry) refusal(tag string, key signing.Key) *problem.Error {
	return problem.Refused("tag %s needs the signature of one of the signers of %s, and has %s", tag, e.Name, cmp.Or(key.Fingerprint, "none that can be verified"))
}
