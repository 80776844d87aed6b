package audit

import (
	"cmp"
	"path"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/sarif"
)

// Report is the result of [Run]. It holds no secret.
type Report struct {
	// Offline says that no registry was asked, so yanks and new revocations are not known.
	Offline  bool      `json:"offline"`
	Profiles []Profile `json:"profiles"`
	// Findings come by severity, the gravest first, and then by profile.
	Findings []Finding `json:"findings"`
}

// Profile is what is in force in one profile or library.
type Profile struct {
	Name string `json:"profile"`
	// Release is nil for a profile that was made by hand. Of one that Hermes installed
	// it holds only the name, version and source that the manifest claims.
	Release *distro.Origin `json:"release,omitempty"`
	// Base is what the release's author says that it extends.
	Base *install.Claim `json:"base,omitempty"`
	// Policies are the files by which it was judged.
	Policies []string `json:"policies"`
	Items    []Item   `json:"items"`
	Skills   []Skill  `json:"skills"`
	// Drift is what [install.Profile.Status] lists.
	Drift []install.Change `json:"drift"`
	// Incomplete says that a part could not be read, so there may be more in force.
	Incomplete bool `json:"incomplete,omitempty"`

	folder string // from the Hermes root, in slash form
}

// The values of [Item.By] and [Skill.By]. Later versions may add more.
const (
	ByRelease = "release"
	ByTeam    = "team"
	ByHand    = "hand"    // added or edited on this machine, by a person or the agent
	ByHermes  = "hermes"  // a skill that Hermes bundles, unedited
	ByUnknown = "unknown" // there is no usable record of what was shipped
)

// Item is a server, a job, a setting that is not known to be harmless, or code. The
// code in one plugin, hook or skill is one item. Its fields are those of [install.Capability].
type Item struct {
	Kind    string   `json:"kind"`
	Name    string   `json:"name"`
	Title   string   `json:"title,omitempty"`
	Path    string   `json:"path"`
	Rule    string   `json:"rule"`
	Level   string   `json:"level"`
	Effect  string   `json:"effect"`
	Details []string `json:"details,omitempty"`
	// Off says that a server is disabled, or a job paused.
	Off bool `json:"off,omitempty"`
	// Digest stands for the names and contents of the files, if the item is files.
	Digest string `json:"digest,omitempty"`
	By     string `json:"by"`
}

// Skill is a skill that Hermes finds.
type Skill struct {
	Name string `json:"name"`
	// Path is its folder. For one in skills.external_dirs it starts with that entry.
	Path string `json:"path"`
	// Digest is as for an [Item], and empty for a skill of [ByHermes].
	Digest string `json:"digest,omitempty"`
	By     string `json:"by"`
	// Library is the team's library that holds it, if one does.
	Library string `json:"library,omitempty"`
	// From is where the release's author says that it was copied from.
	From *install.Claim `json:"from,omitempty"`
}

// The values of [Finding.Severity], the gravest first.
const (
	Breach  = "breach"  // what is in force is forbidden, or the rules cannot be read
	Error   = "error"   // the audit is not complete
	Warning = "warning" // it passes all the same
)

var severities = []string{Breach, Error, Warning}

// Finding is something that keeps a profile from passing, or a warning.
type Finding struct {
	// Profile is empty for a finding about the whole home.
	Profile  string `json:"profile,omitempty"`
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	// Path is a file of the profile, if the finding concerns one.
	Path    string `json:"path,omitempty"`
	Item    string `json:"item,omitempty"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// Policy is the file and line of the rule that is breached.
	Policy string `json:"policy,omitempty"`
}

// Err returns nil if the report has at most warnings. For a [Breach] the error
// matches [distro.ErrRefused].
func (r *Report) Err() error {
	has := func(severity string) bool {
		return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == severity })
	}
	switch {
	case has(Breach):
		return problem.Refused("the audit did not pass")
	case has(Error):
		return problem.New("the audit is not complete")
	}
	return nil
}

// SARIF returns the findings as a SARIF 2.1.0 log. Its paths start at the Hermes root.
func (r *Report) SARIF() []byte {
	folders := map[string]string{}
	for _, p := range r.Profiles {
		folders[p.Name] = p.folder
	}
	var results []sarif.Result
	for _, f := range r.Findings {
		if f.Profile != "" {
			f.Message = f.Profile + ": " + f.Message
		}
		if f.Policy != "" {
			f.Message += " (" + f.Policy + ")"
		}
		results = append(results, sarif.Result{
			Rule: describe(f.Rule), Warning: f.Severity == Warning, Message: f.Message, Hint: f.Hint,
			Path: path.Join(cmp.Or(folders[f.Profile], "."), f.Path),
		})
	}
	return sarif.Log(results)
}
