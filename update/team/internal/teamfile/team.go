// Package teamfile reads and writes hermes-team.yaml and its lock file.
package teamfile

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/strict"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

const (
	// Format is the version of the lock, and of a team file without layers.
	Format = 1
	// LayersFormat is that of a team file with a policy, defaults, a hand-made profile,
	// or an entry's soul, parameters or resume.
	LayersFormat = 2
)

// The sections of the files.
const (
	Shared     = "shared"
	Profiles   = "profiles"
	Registries = "registries" // not in the lock
	Defaults   = "defaults"   // not in the lock
)

const (
	// Root is the folder, in the Hermes root, of all shared files.
	Root = target.LibraryRoot
	// Libraries is the folder, in Root, of those without an Into.
	Libraries = "libraries"
	// MaxDepth is the most folders that an Into may name.
	MaxDepth = 4
)

// Team lists the profiles of a team and the files that they share.
type Team struct {
	// The version of this file's format. It may be left out.
	Format int `json:"format,omitempty" jsonschema:"enum=1,enum=2"`
	// Registries that the sources here may name, each with its git URL or path.
	// They are not added to the user's own list.
	Registries map[string]string `json:"registries,omitempty"`
	// A policy file, relative to this file. It is stored with each profile and library,
	// and binds every later change to them.
	Policy string `json:"policy,omitempty"`
	// Skill libraries and other shared files, by name.
	Shared map[string]Library `json:"shared,omitempty"`
	// What every profile gets, under the values of its own entry.
	Defaults Layer `json:"defaults,omitzero"`
	// The profiles, by the name under which each is installed.
	Profiles map[string]Profile `json:"profiles,omitempty"`
}

// Library is a folder of shared files. It needs no manifest.
type Library struct {
	// A git URL, host/owner/repo, or a path that starts with . or / and is
	// relative to this file; then optionally //FOLDER.
	Source string `json:"source" jsonschema:"required"`
	// A tag, branch, range or commit. The default is the latest version.
	Ref string `json:"ref,omitempty" jsonschema:"oneof_type=string;number"`
	// The folder under team/ in the Hermes root that gets the files. The default
	// is libraries/NAME.
	Into string `json:"into,omitempty"`
}

// Layer is what a team lays over its profiles.
type Layer struct {
	// The entries of "shared" whose skills a profile gets. An entry's join the defaults'.
	Uses []string `json:"uses,omitempty"`
	// Settings that are laid over config.yaml. Write a secret as ${NAME}.
	Config *keyed.Map `json:"config,omitempty"`
	// A text file, relative to this file, that becomes a section of SOUL.md. An
	// entry's replaces the default one.
	Soul string `json:"soul,omitempty"`
	// Answers to a release's parameters. A default applies where it is declared.
	Parameters Answers `json:"parameters,omitempty"`
}

// Answers are texts by the names of parameters.
type Answers map[string]string

// JSONSchemaAlias has the schema allow a number or a switch, which is read as it was typed.
func (Answers) JSONSchemaAlias() any { return map[string]any{} }

// Profile is one agent of the team.
type Profile struct {
	// A git URL, host/owner/repo, REGISTRY/NAME, or a path that starts with . or /
	// and is relative to this file; then optionally //FOLDER. Without one the profile
	// is made by hand, and only the team's layer is managed.
	Source string `json:"source,omitempty"`
	// A tag, branch, range or commit. The default is the latest version.
	Ref string `json:"ref,omitempty" jsonschema:"oneof_type=string;number"`
	Layer
	// The release's cron jobs to enable once, by id or name, or "all".
	Resume []string `json:"resume,omitempty"`
}

// Folder returns the path of the named library from the Hermes root.
func (t *Team) Folder(name string) string {
	if into := t.Shared[name].Into; into != "" {
		return path.Join(Root, into)
	}
	return path.Join(Root, Libraries, name)
}

// Overlap reports whether two folders are the same, or one holds the other.
func Overlap(a, b string) bool {
	return blob.Within(a, b) || blob.Within(b, a)
}

// ParseTeam reads a team file, whose name is only for messages. Names come back in
// lower case.
func ParseTeam(name string, data []byte) (*Team, *strict.File, error) {
	t := &Team{}
	file, err := strict.Kind{Format: LayersFormat, FormatOptional: true, Noun: "the file"}.Decode(name, data, t)
	if err != nil {
		return nil, file, err
	}
	if len(t.Shared)+len(t.Profiles) == 0 {
		return nil, file, file.At(nil, "the file names no profile").Hint("add one, as in: profiles: {writer: {source: github.com/you/writer}}")
	}
	for _, name := range slices.Sorted(maps.Keys(t.Shared)) {
		if err := t.checkLibrary(file, name); err != nil {
			return nil, file, err
		}
	}
	if err := t.checkLayer(file, keyed.Path{Defaults}, t.Defaults); err != nil {
		return nil, file, err
	}
	for _, name := range slices.Sorted(maps.Keys(t.Profiles)) {
		if err := t.checkProfile(file, name); err != nil {
			return nil, file, err
		}
	}
	return t, file, nil
}

const nameRule = "a name is 1 to 64 of a-z, 0-9, - and _, and starts with a letter or digit"

func isFolderName(name string) bool { return hermes.ValidName(name) && payload.CheckPath(name) == nil }

func (t *Team) checkLibrary(file *strict.File, name string) error {
	at, library := keyed.Path{Shared, name}, t.Shared[name]
	if !isFolderName(name) {
		return file.At(at, "%q is not a valid name for a library", name).Detail(nameRule)
	}
	if library.Into == "" {
		return nil
	}
	at = at.Child("into")
	library.Into = path.Clean(strings.ReplaceAll(library.Into, `\`, "/"))
	t.Shared[name] = library
	switch parts := strings.Split(library.Into, "/"); {
	case slices.Contains([]string{"", ".", "..", "~"}, parts[0]) || strings.HasSuffix(parts[0], ":"):
		return file.At(at, "%q is not a folder inside %s/", library.Into, Root).Hint("name one, as in: into: handoffs")
	case slices.ContainsFunc(parts, func(part string) bool { return !isFolderName(part) }):
		return file.At(at, "%q holds an invalid name for a folder", library.Into).Detail(nameRule)
	case len(parts) > MaxDepth:
		return file.At(at, "%q is more than %d folders deep", library.Into, MaxDepth)
	case parts[0] == Libraries:
		return file.At(at, "%s/%s is kept for the entries that have no into", Root, Libraries).Hint("leave into out, or name another folder")
	}
	for _, other := range slices.Sorted(maps.Keys(t.Shared)) {
		if other < name && Overlap(t.Folder(name), t.Folder(other)) {
			return file.At(at, "the folders of %s (%s) and %s (%s) overlap", name, t.Folder(name), other, t.Folder(other)).
				Hint("give each a folder of its own")
		}
	}
	return nil
}

func (t *Team) checkProfile(file *strict.File, name string) error {
	at, profile := keyed.Path{Profiles, name}, t.Profiles[name]
	if _, err := hermes.NormalName(name); err != nil {
		return file.At(at, "%w", err)
	}
	if profile.Source == "" && file.Has(at.Child("source")) {
		return file.At(at.Child("source"), "the source of %s is blank", name).
			Hint("give one, as in: source: github.com/you/%s; or for a hand-made profile, remove the key", name)
	}
	if profile.Source == "" && (profile.Ref != "" || len(profile.Parameters)+len(profile.Resume) > 0) {
		return file.At(at, "%s has no source", name).Hint("add one, as in: source: github.com/you/%s", name).
			Hint("a hand-made profile has no release, and so takes no ref, parameters or resume")
	}
	return t.checkLayer(file, at, profile.Layer)
}

// checkLayer checks the defaults or a profile's entry, and puts its uses in lower case.
func (t *Team) checkLayer(file *strict.File, at keyed.Path, layer Layer) error {
	name := at[len(at)-1]
	for i, typed := range layer.Uses {
		layer.Uses[i] = strings.ToLower(typed)
		if _, ok := t.Shared[layer.Uses[i]]; !ok {
			return file.At(at.Child("uses").Child(strconv.Itoa(i)), "%s uses %q, which is not under shared%s",
				name, typed, problem.DidYouMean(layer.Uses[i], slices.Sorted(maps.Keys(t.Shared)))).
				Hint("uses is a list of names from shared, as in: uses: [one, two]")
		}
	}
	if stored, err := keyed.ParseJSON(keyed.JSON(layer.Config)); err != nil || !keyed.Equal(stored, layer.Config) {
		return file.At(at.Child("config"), "the config of %s holds a value that cannot be stored, such as .inf or .nan", name).
			Hint("write an ordinary number")
	}
	for _, key := range layer.Config.Keys() {
		if outer, inner, dotted := strings.Cut(key, "."); dotted {
			return file.At(at.Child("config"), "Hermes does not read a dotted key such as %q in config.yaml", key).
				Hint("nest it, as in: %s: {%s: ...}", outer, inner)
		}
	}
	return nil
}

// Marshal returns the team as YAML. It names a format only where an older program
// could not read it.
func (t *Team) Marshal() []byte {
	if t.Policy != "" {
		t.Format = LayersFormat
	}
	for _, p := range t.Profiles {
		if p.Source == "" || p.Soul != "" || len(p.Parameters)+len(p.Resume) > 0 || !reflect.ValueOf(t.Defaults).IsZero() {
			t.Format = LayersFormat
		}
	}
	return strict.Encode("# The agents of a team. To install or update them, run: hermes-distro sync\n", t)
}
