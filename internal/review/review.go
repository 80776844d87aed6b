// Package review finds what a change to a set of files lets Hermes do: run code,
// or send data somewhere, that it could not before.
package review

import (
	"cmp"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/target"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// The kinds of capability.
const (
	MCPServer = "mcp-server"
	CronJob   = "cron-job"
	Config    = "config"
	Plugin    = "plugin"
	Hook      = "hook"
	Script    = "script"
	Variable  = "variable"
)

var kindOrder = []string{MCPServer, CronJob, Config, Plugin, Hook, Script, Skill, OtherFile, Variable}

// What happens to a capability.
const (
	New     = "new"
	Changed = "changed"
	Removed = "removed"
)

// The levels of a capability.
const (
	High    = "high"    // runs code, lets someone in, reaches logins, or sends data somewhere new
	Review  = "review"  // is not known to be harmless
	Narrows = "narrows" // only takes away
)

var levelOrder = []string{High, Review, Narrows}

// NotReviewed is the Effect of what no table knows.
const NotReviewed = "not reviewed"

// Capability is one thing that a change lets Hermes do. It holds no secret.
type Capability struct {
	Kind   string
	Name   string // the server, job id, config key, path or variable
	Change string
	Rule   string // a stable id: the effect of a setting, or else the Kind
	Path   string // the file
	Level  string
	Effect string // a few plain words, or NotReviewed
	Title  string // a job's name
	Within string // the plugin, hook or skill folder of a code file
	// Fields are a setting, or the keys of a server or job that differ.
	Fields []Field
	// New lists what a skill gains, with secrets masked.
	New any
	// Enabled and Schedule are a job's.
	Enabled  bool
	Schedule string
}

// Unreviewed reports whether c is a file or a setting that no table knows, or a
// file that does not parse.
func (c Capability) Unreviewed() bool {
	if c.Kind == Config {
		return slices.Contains([]string{notReviewed, setsVariable, ControlsHermes, Unparsed}, c.Rule)
	}
	return c.Effect == NotReviewed && c.Kind != MCPServer && c.Kind != CronJob
}

// Field is a key that differs, with secrets masked.
type Field struct {
	Name, Change string
	Old, New     any
}

// File is one path before and after a change. A zero blob.File means absent. Old
// equals New for a file that stays as it is.
type File struct {
	Path     string
	From     string // the old path, if the file moves
	Old, New blob.File
}

// Changes returns the capabilities in a change to the files of a profile or a
// library, ordered by level and then by kind. files should include those that stay,
// since they decide what the others mean. contents must hold the old files and the new.
func Changes(files []File, contents blob.Source, in target.Kind) ([]Capability, error) {
	s, err := newFileSet(files, contents, in)
	if err != nil {
		return nil, err
	}
	// Each judge sees every file that changes.
	judges := []func(File) ([]Capability, error){
		s.inCodeOrNamed,
		s.inValues,
	}
	var found []Capability
	for _, f := range files {
		if s.gainsRole(f) {
			f.Old = blob.File{}
		}
		if f.Old == f.New {
			continue
		}
		for _, judge := range judges {
			capabilities, err := judge(f)
			if err != nil {
				return nil, err
			}
			for _, c := range capabilities {
				c.Path = f.Path
				found = append(found, c)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Capability) int {
		return cmp.Or(
			slices.Index(levelOrder, a.Level)-slices.Index(levelOrder, b.Level),
			slices.Index(kindOrder, a.Kind)-slices.Index(kindOrder, b.Kind))
	})
	return found, nil
}

// fileSet is the files under review.
type fileSet struct {
	contents blob.Source
	root     string    // what Hermes sees before each path
	before   blob.Tree // every file as it is now
	after    blob.Tree // every file once the change is made, changed or not
	first    bool      // there was no file before

	// The settings and jobs once the change is made, and the paths in them.
	config *keyed.Map
	jobs   []cron.Job
	named  namedPaths
}

func newFileSet(files []File, contents blob.Source, in target.Kind) (s *fileSet, err error) {
	s = &fileSet{contents: contents, before: blob.Tree{}, after: blob.Tree{}, first: true}
	for _, f := range files {
		s.before.Set(cmp.Or(f.From, f.Path), f.Old)
		s.after.Set(f.Path, f.New)
		s.first = s.first && !f.Old.Exists()
	}
	if in == target.Library {
		s.root = hermes.SkillsDir + "/" // Hermes reads a library as more skills
		return s, nil
	}
	if s.config, _, err = load(s, s.after[hermes.ConfigFile], yamldoc.ParseMap); err != nil {
		return nil, err
	}
	if s.jobs, _, err = load(s, s.after[hermes.JobsFile], cron.Parse); err != nil {
		return nil, err
	}
	s.named = s.findNamed()
	return s, nil
}

// role returns the path in a profile that a file stands for.
func (s *fileSet) role(p string) string { return s.root + p }

// read returns nil for a file that is absent, or too large to parse.
func (s *fileSet) read(f blob.File) ([]byte, error) {
	if !f.Exists() || f.Size > keyed.MaxSize {
		return nil, nil
	}
	return blob.Read(s.contents, f.ID)
}

func newOrChanged(existed bool) string {
	if existed {
		return Changed
	}
	return New
}
