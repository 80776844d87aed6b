// Package format is the table of the files of a profile that are more than
// plain text. An entry says how its file is parsed, compared, merged, shown,
// exported and imported.
package format

import (
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Format describes one file. Where a function is nil, the file is treated as
// plain text: compared and merged by line, and shown and copied as it is.
type Format struct {
	Path string // from the profile's root, in slash form

	// Parse, Compare and Merge are set together, for a file that Hermes rewrites
	// at will, so that only its values count. Parse leaves out layout and run state.
	Parse   func(data []byte) (*keyed.Map, error)
	Compare func(base, mine *keyed.Map) (changed []string)
	Merge   func(Sides) (Merged, error)

	// Mask returns the text that stands for the file in a diff. It fails for a
	// file that does not parse. Hidden values that differ from old's are marked.
	Mask func(old, data []byte) ([]byte, error)
	// Export takes out what belongs to one user or machine, and says what that was.
	Export func(data []byte, from Machine) (clean []byte, changes []string, err error)
	// Import makes the file from an archive safe to use in the named profile.
	Import func(data []byte, profile string) (safe []byte, warnings []string, err error)

	// HoldsKeys says that an export turns the file's inline keys into ${NAME}.
	HoldsKeys bool
	// Live says that the scheduler writes to the file at any time. It is merged
	// even where other files are replaced, and once more under the cron lock.
	Live bool
	// Perm is the mode of a new file; 0 is the default.
	Perm fs.FileMode
}

// ByValue reports whether the file is compared and merged by its values.
func (f Format) ByValue() bool { return f.Parse != nil }

// Table lists the special files of a directory.
type Table []Format

// Profile is the table of a profile, in the order in which an export reports.
var Profile = Table{
	{
		Path: hermes.ConfigFile, Parse: yamldoc.ParseMap, Compare: compareConfig, Merge: mergeConfig,
		Mask: maskValues(yamldoc.ParseMap), Export: exportYAML(hermes.ConfigFile, Machine.personalSettings), HoldsKeys: true,
	},
	{Path: hermes.MCPFile, Mask: maskValues(parseMCP), Export: exportMCP, HoldsKeys: true},
	{Path: hermes.ProfileFile, Export: exportYAML(hermes.ProfileFile, Machine.localKeys), Import: importProfile},
	{Path: hermes.ManifestFile, Mask: maskManifest, Export: exportYAML(hermes.ManifestFile, Machine.localSource), Import: importManifest},
	{
		Path: hermes.JobsFile, Parse: parseJobs, Compare: compareJobs, Merge: mergeJobs,
		Mask: maskValues(parseJobs), Export: exportJobs, Import: importJobs, Live: true, Perm: 0o600,
	},
}

// For returns the table of a directory. A team library has no special files:
// Hermes reads only skills from it.
func For(library bool) Table {
	if library {
		return nil
	}
	return Profile
}

// Of returns the entry for a path or, for plain text, the zero Format.
func (t Table) Of(path string) Format {
	if i := slices.IndexFunc(t, func(f Format) bool { return f.Path == path }); i >= 0 {
		return t[i]
	}
	return Format{}
}

// Sides is the input of a merge. A side on which the file is absent is nil.
type Sides struct {
	Base, Mine, Theirs []byte

	Unedited bool     // Mine is Base, line endings aside
	Retired  bool     // the file is no longer shipped
	Replace  bool     // what is shipped takes the incoming state, edited or not
	Undo     bool     // Theirs is an earlier state of this very file, not a release
	Resume   []string // the ids of shipped jobs to enable
	Now      time.Time
}

// Outcome is what a merge does to the file.
type Outcome int

// The outcomes.
const (
	Unchanged Outcome = iota
	Postponed         // the file and its base stay, so that a later update tries again
	Removed
	Updated  // Data holds no edit of the user's
	Combined // Data holds something of both sides
)

// Merged is the result of a merge.
type Merged struct {
	Outcome Outcome
	Data    []byte
	Notes   []string
	// Warning is what even an unattended run must hear. Its Subject is the file.
	Warning *problem.Finding
	// Discards says that a local edit is lost from the file.
	Discards bool
}

// SavedInHistory is the note for a local edit that is discarded.
const SavedInHistory = "your version is saved in history"

// postponeUnparsed holds a merge back until the user has mended the file.
func postponeUnparsed(path string, cause error) Merged {
	return Merged{
		Outcome: Postponed, Notes: []string{"it does not parse, so the author's changes wait"},
		Warning: &problem.Finding{
			Rule: "local-syntax", Subject: path,
			Message: fmt.Sprintf("your %s does not parse (%v); mend it and update again", path, cause),
		},
	}
}

// maskValues writes a file out again from its values, because comments cannot be masked.
func maskValues(parse func([]byte) (*keyed.Map, error)) func(old, data []byte) ([]byte, error) {
	return func(old, data []byte) ([]byte, error) {
		values, err := parse(data)
		if err != nil {
			return nil, err
		}
		before, _ := parse(old) // without one, nothing is marked
		return yamldoc.Encode(secrets.MaskChanged(nil, before, values).(*keyed.Map)), nil
	}
}
