package install

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// Action names the command behind a plan or a history entry.
type Action string

// The actions. Later versions may add more.
const (
	ActionInstall   Action = "install"
	ActionUpdate    Action = "update"
	ActionUninstall Action = "uninstall"
	ActionRestore   Action = "restore"
	ActionRollback  Action = "rollback"
	ActionImport    Action = "import"
	ActionSetup     Action = "setup"
)

// Plan is a change to one profile that has not been made yet. Its fields are
// for showing: changing them has no effect on what its methods decide or do.
type Plan struct {
	Action  Action `json:"action"`
	Profile string `json:"profile"`
	Dir     string `json:"dir"`
	// From and To are the releases before and after; nil where there is none, as in
	// the update of a hand-made profile by its team.
	From *distro.Origin `json:"from"`
	To   *distro.Origin `json:"to"`
	// Adopts says that Hermes installed the profile, and that this takes it over.
	Adopts bool `json:"adopts,omitempty"`
	// Description is the manifest's, and Notes are the annotated tag's.
	Description string `json:"description,omitempty"`
	Notes       string `json:"notes,omitempty"`
	// PassedNotes are those of the versions between From and To, highest first.
	PassedNotes []distro.VersionNotes `json:"passed_notes,omitempty"`
	// Major says that To is a new major version, or before 1.0 a new minor one.
	Major bool `json:"major,omitempty"`
	// Newer is a higher version that the profile's range or pin excludes, or that
	// an update within the major version holds back.
	Newer string `json:"newer,omitempty"`
	// Yanked says that the registry, if it was asked, has withdrawn To.
	Yanked bool `json:"yanked,omitempty"`
	// Return says that the plan goes down from a yanked or revoked release to a good
	// one, which [Plan.RefuseCapabilities] lets pass.
	Return bool `json:"return,omitempty"`

	// TeamChanges are the changes to what a team lays over the profile.
	TeamChanges []TeamChange `json:"team_changes,omitempty"`
	// Resumes are the ids of the jobs that the plan enables for the team.
	Resumes []string `json:"resumes,omitempty"`
	// Overruled are, in a sync, the team's keys at which a local edit still wins.
	Overruled []string `json:"overruled,omitempty"`

	Capabilities []Capability  `json:"capabilities"`
	Instructions []Instruction `json:"instructions"`
	Changes      []Change      `json:"changes"`
	LeftOut      []Omission    `json:"left_out"`
	Variables    []Variable    `json:"variables"`
	// Alias is the path of the command that runs the profile, if one was asked for.
	Alias    string   `json:"alias,omitempty"`
	Warnings []string `json:"warnings"`
	// Gateway is set if a running gateway serves the profile and reads what changes.
	Gateway *Gateway `json:"gateway,omitempty"`

	request
	result          *reconcile.Result // nil where there was no need to compare
	hasCapabilities bool
	returns         bool
	warnings        []problem.Finding
	aliasPath       string
	aliasScript     []byte
}

// The values of [Change.Kind]. Later versions may add more.
const (
	ChangeAdded    = "added"
	ChangeUpdated  = "updated"
	ChangeMerged   = "merged"
	ChangeMoved    = "moved"
	ChangeRemoved  = "removed"
	ChangeKept     = "kept"
	ChangeDeleted  = "deleted" // by the user
	ChangeLinked   = "linked"
	ChangeConflict = "conflict"
	ChangeEdited   = "edited" // only in a status
)

// Change is what becomes of one path, or in [Profile.Status] what became of it.
type Change struct {
	Path string `json:"path"`
	// Kind is [ChangeAdded] or another constant of that group.
	Kind string `json:"kind"`
	// From is the file's old path, if it moves.
	From string `json:"from,omitempty"`
	// Notes explain the outcome. They are about Within if that is set: the skill
	// or link that this path shares them with.
	Notes  []string `json:"notes,omitempty"`
	Within string   `json:"within,omitempty"`
}

func changesOf(steps []reconcile.Step) []Change {
	changes := make([]Change, len(steps))
	for i, s := range steps {
		changes[i] = Change{Path: s.Path, Kind: string(s.Kind), From: s.From, Notes: slices.Clone(s.Notes), Within: s.Within}
	}
	return changes
}

// Omission is a file or folder of the release that is not installed.
type Omission struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// request is what an action asks for. Every action is the same comparison,
// of different trees.
type request struct {
	action  Action
	profile *Profile
	compare reconcile.Input
	// refetch is the release to fetch again if the store has lost its files. It is
	// nil for an action that must not use the network.
	refetch *receipt
	// after is the receipt to write, or nil for none.
	after *receipt
	// installsRelease is set for an install or update. Apply then fills in the
	// time and the bases of after.
	installsRelease bool
	stamp           *manifest.Manifest // the release's manifest, to write with that time
	rendered        blob.Memory        // the release's contents that no commit holds
	// keepsBases saves all the release's files with the profile, since a store that
	// loses them has no source to ask.
	keepsBases bool
	// perms are for files that come back after they were removed.
	perms map[string]fs.FileMode
	// savedEdits are the paths at which a rollback restores the user's own version.
	savedEdits []string
	// displaces is a path whose local edit one of compare.Edits replaces.
	displaces string
	// fromTeam says that the team file gave the layers of after, its policy included.
	fromTeam bool
}

func newPlan(action Action, req request) *Plan {
	p := *req.profile // a copy, because the caller can change the exported fields
	req.action, req.profile = action, &p
	return &Plan{
		Action: action, Profile: p.Name, Dir: p.Dir, From: p.state.origin(), To: req.after.origin(), Adopts: p.adopted != nil,
		Capabilities: []Capability{}, Instructions: []Instruction{},
		Changes: []Change{}, LeftOut: []Omission{}, Variables: []Variable{}, Warnings: []string{},
		request: req,
	}
}

// warn adds a warning, unless the plan has it already, and words it for Warnings.
func (p *Plan) warn(f problem.Finding) {
	if slices.Contains(p.warnings, f) {
		return
	}
	line := f.String()
	if f.Hint != "" {
		line += "; " + f.Hint
	}
	// Clip, because a resolved plan shares these slices with the original.
	p.warnings, p.Warnings = append(slices.Clip(p.warnings), f), append(slices.Clip(p.Warnings), line)
}

// compared compares the trees with the disk, and fills in all that follows from that.
func (p *Plan) compared(ctx context.Context) (*Plan, error) {
	p.compare.Dir, p.compare.Library, p.compare.Now = p.profile.Dir, p.profile.IsLibrary(), time.Now()
	p.compare.TeamSoul = p.profile.stored.hasSoul() || p.after.hasSoul()
	p.spareReserved()
	p.spareRoot()
	// The result keeps these sources, so the one that holds ctx is emptied on return.
	sources := blob.Sources{&blob.Cache{Source: p.compare.Blobs}, p.profile.fetching(ctx, p.refetch)}
	defer func() { sources[1] = blob.Sources{} }()
	in := p.compare
	in.Blobs = sources

	var err error
	p.result, err = reconcile.Compare(ctx, in)
	if (err != nil || p.Conflicts() != nil) && p.profile.changedSinceOpen() {
		return nil, p.profile.overtaken() // what looks like the user's edits is another release
	}
	if err != nil {
		return nil, err
	}
	p.Changes = changesOf(p.result.Steps)
	for _, s := range p.result.Steps {
		if s.Warning != nil {
			p.warn(*s.Warning)
		}
	}
	if err := p.noteTeamChanges(); err != nil {
		return nil, err
	}
	if err := p.noteLeftovers(); err != nil {
		return nil, err
	}
	p.noteGateway()
	p.noteDesktopPlugins()
	if err := p.review(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// Empty reports whether there is nothing to do.
func (p *Plan) Empty() bool {
	return !p.changesProfile() && p.aliasScript == nil && !p.profile.tombstoned() && p.Conflicts() == nil
}

func (p *Plan) changesProfile() bool {
	if p.result == nil {
		return false
	}
	before := p.profile.state
	if slices.ContainsFunc(p.result.Steps, func(s reconcile.Step) bool { return s.Writes() }) {
		return true
	}
	if p.action == ActionSetup && !p.installsRelease {
		return false
	}
	if before == nil || p.after == nil || p.profile.adopted != nil || p.action == ActionRollback ||
		before.Receipt != p.after.Receipt || !before.sameLayers(p.after) {
		return true
	}
	return p.installsRelease && (before.Unsettled != p.result.Unsettled || !maps.Equal(p.compare.Base, p.result.Bases))
}

// Conflicts returns an error that wraps [ErrConflict] and names each path in
// conflict, or nil if there is none.
func (p *Plan) Conflicts() error {
	if p.result == nil {
		return nil
	}
	lines := p.result.Conflicts()
	if lines == nil {
		return nil
	}
	return problem.Conflict("your edits to %s conflict with the %s; nothing was changed", p.profile.Name, p.action).
		Detail(lines...).
		Hint(reconcile.SettleHint)
}
