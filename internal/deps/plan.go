package deps

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/review"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// Move is what a plan does with one source.
type Move struct {
	Name string `json:"name"`
	Base bool   `json:"base,omitempty"`
	// From and To are the releases before and after; nil where there is none.
	From *distro.Origin `json:"from"`
	To   *distro.Origin `json:"to"`
	// Skills are those that it gives afterwards.
	Skills []deplock.Skill `json:"skills"`
	// Notes are the annotated tag's.
	Notes string `json:"notes,omitempty"`
	// Newer is a higher version that the ref holds back.
	Newer string `json:"newer,omitempty"`

	key string
}

// Plan is a change to the author's folder that has not been made yet.
type Plan struct {
	Name, Dir string
	Moves     []Move
	// Steps end with those of the manifest and the lock.
	Steps    []reconcile.Step
	Review   review.Summary
	Warnings []string

	change  *change
	compare reconcile.Input
	result  *reconcile.Result
	made    blob.Memory // the manifest and the lock, before and after
}

// nextPins returns the pins once the change is made.
func (c *change) nextPins() map[string]deplock.Pin {
	pins := maps.Clone(c.pins)
	for key, next := range c.incoming {
		if next == nil {
			delete(pins, key)
		} else {
			pins[key] = next.pin.WithFiles(next.files)
		}
	}
	return pins
}

func (c *change) plan(ctx context.Context) (*Plan, error) {
	disk := reconcile.NewDisk(c.dir.Path)
	if err := c.settleClaims(disk); err != nil {
		return nil, err
	}
	// The network comes last: most earlier contents are on disk, or in the author's history.
	earlier := blob.Sources{disk, c.history}
	for _, move := range c.moves {
		if move.From != nil {
			earlier = append(earlier, c.earlier(ctx, move.key))
		}
	}
	if base := c.incoming[baseKey]; base != nil {
		if err := c.layBase(disk, base, earlier); err != nil {
			return nil, err
		}
	}
	if err := c.skipIgnored(ctx, disk); err != nil {
		return nil, err
	}
	p := &Plan{Name: c.Name(), Dir: c.dir.Path, Moves: c.moves, Warnings: c.warnings, change: c}
	in := reconcile.Input{Dir: p.Dir, Base: blob.Tree{}, Incoming: blob.Tree{}, Formats: formats, Replace: c.replace}
	var near blob.Sources
	for i, move := range p.Moves {
		p.Moves[i].Skills = []deplock.Skill{}
		if next := c.incoming[move.key]; next != nil {
			p.Moves[i].Skills = append(p.Moves[i].Skills, next.pin.Skills...)
			maps.Copy(in.Incoming, next.files)
			near = append(near, next.contents)
			if !slices.Equal(next.pin.WithFiles(next.files).Files, c.pins[move.key].Files) {
				p.Warnings = append(p.Warnings, next.warnings...)
			}
		}
		if move.From != nil {
			maps.Copy(in.Base, c.files[move.key])
		}
	}
	for name, f := range in.Base {
		disk.Look(name)
		if now := in.Incoming[name]; now.ID == f.ID {
			f.Size = now.Size
			in.Base[name] = f
		}
	}
	for name := range in.Incoming {
		disk.Look(name)
	}
	in.Blobs = blob.Sources{near, earlier}
	if err := c.refuseSecrets(ctx, in); err != nil {
		return nil, err
	}
	known := LicenseWarnings(lockOf(c.pins), c.address)
	for _, f := range LicenseWarnings(lockOf(c.nextPins()), c.address) {
		if !slices.Contains(known, f) {
			p.Warnings = append(p.Warnings, f.Message+"; "+f.Hint)
		}
	}
	p.compare = in
	return p.compared(ctx)
}

// compared compares the trees with the disk, and fills in all that follows from that.
func (p *Plan) compared(ctx context.Context) (_ *Plan, err error) {
	if p.result, err = reconcile.Compare(ctx, p.compare); err != nil {
		return nil, err
	}
	if p.keepLicense() {
		return p.compared(ctx)
	}
	p.Steps = slices.Clone(p.result.Steps)
	for i, s := range p.Steps {
		switch {
		case s.Kind == reconcile.Linked:
			return nil, problem.New("%s is a link, and nothing is copied through one", s.Within).Hint("put a real file or folder in its place")
		case p.result.Bases[s.Path] != p.compare.Incoming[s.Path]:
			return nil, problem.At(s.Path, 0, "does not parse, so it cannot be merged").Hint("hermes-distro check shows the fault")
		case p.change.replace[s.Path]:
			p.Steps[i].Discards, p.Steps[i].Notes = false, []string{"the base's takes the place of the text that init wrote"}
		case s.Discards:
			p.Steps[i].Notes = []string{"conflict settled; your version is saved as " + p.change.savedAs(s)}
		}
	}
	p.noteOverrides()
	if p.Review, err = review.Comparison(ctx, p.compare, p.result, target.Profile); err != nil {
		return nil, err
	}
	if err := p.record(); err != nil {
		return nil, err
	}
	return p, p.reviewManifest()
}

// reviewManifest adds what a base's entries in the manifest ask of recipients.
func (p *Plan) reviewManifest() error {
	i := slices.IndexFunc(p.Steps, func(s reconcile.Step) bool { return s.Path == p.change.manifestFile })
	if i < 0 {
		return nil
	}
	found, err := review.Changes([]review.File{{Path: p.Steps[i].Path, Old: p.Steps[i].Old, New: p.Steps[i].New}}, p.made, target.Profile)
	for _, c := range found {
		p.Review.Add(c)
	}
	return err
}

// Empty reports whether there is nothing to do.
func (p *Plan) Empty() bool {
	return p.Conflicts() == nil && !slices.ContainsFunc(p.Steps, func(s reconcile.Step) bool { return s.Writes() })
}

// Conflicts returns an error that names each path in conflict, or nil if there is none.
func (p *Plan) Conflicts() error {
	lines := p.result.Conflicts()
	if lines == nil {
		return nil
	}
	return problem.Conflict("your edits to %s conflict with the change; nothing was changed", p.Name).Detail(lines...).Hint(reconcile.SettleHint)
}

// RefuseCapabilities returns an error if the plan has a capability that does more than narrow.
func (p *Plan) RefuseCapabilities() error {
	if !p.Review.Widens() {
		return nil
	}
	return problem.Refused("the change brings %s new capabilities; nothing was changed", p.Name).
		Hint("review them by running the command without --no-new-capabilities")
}

// Resolve returns the plan that results when decide settles each conflict.
func (p *Plan) Resolve(ctx context.Context, decide func(reconcile.Conflict) (reconcile.Resolution, error)) (*Plan, error) {
	if p.Conflicts() == nil {
		return p, nil
	}
	resolved := *p
	resolved.compare.Resolve = decide
	return resolved.compared(ctx)
}

// Patches returns the diff of each step, or "" for one that writes nothing. A conflict
// is shown as if it were settled for their side.
func (p *Plan) Patches() ([]string, error) {
	differ := reconcile.NewDiffer(p.change.dir.Home.Hermes(), formats, blob.Sources{p.made, p.result})
	patches := make([]string, len(p.Steps))
	for i, s := range (&reconcile.Result{Steps: p.Steps}).Preview(p.compare.Incoming) {
		if !s.Writes() {
			continue
		}
		var err error
		if patches[i], err = differ.Patch(s); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Path, err)
		}
	}
	return patches, nil
}
