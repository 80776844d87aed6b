package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/review"
)

// CapabilityHiddenText is the [Capability.Kind] of characters that a model reads
// and a person does not see.
const CapabilityHiddenText = review.HiddenText

// Instruction is a change to text that the agent follows: SOUL.md, a context file
// such as AGENTS.md, or a skill with all its files. It is no capability.
type Instruction struct {
	// Path is the file or, if Skill is set, the skill's folder.
	Path  string `json:"path"`
	Skill bool   `json:"skill,omitempty"`
	// Change is [CapabilityNew], [CapabilityChanged] or [CapabilityRemoved].
	Change string `json:"change"`
	// Added and Removed count lines. A file over 1 MiB counts as replaced whole.
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// reviewTexts fills in the instructions, and puts hidden text before the other
// capabilities. As in a diff, a conflict counts as settled by [Theirs].
func (p *Plan) reviewTexts(ctx context.Context, files []review.File, contents blob.Source) error {
	files = slices.Clone(files)
	for _, s := range p.result.Steps {
		if s.Kind != reconcile.Conflicted {
			continue
		}
		if i := slices.IndexFunc(files, func(f review.File) bool { return f.Path == s.Path }); i >= 0 {
			files[i].New = cmp.Or(s.Theirs, p.compare.Incoming[s.Path])
		}
	}
	texts, err := review.ReadTexts(ctx, files, contents, p.profile.kind)
	if err != nil {
		return err
	}
	p.Instructions = make([]Instruction, len(texts.Instructions))
	for i, found := range texts.Instructions {
		p.Instructions[i] = Instruction(found)
	}

	var hidden []Capability
	for _, h := range texts.Hidden {
		detail := h.String()
		if h.Line > 0 {
			detail += fmt.Sprintf(", on line %d", h.Line)
		}
		hidden = append(hidden, Capability{
			Kind: CapabilityHiddenText, Name: h.Path, Change: h.Change, Details: []string{detail}, Rule: review.HiddenText, Path: h.Path,
			Level: LevelHigh, Effect: "only the model sees it",
		})
	}
	p.Capabilities = slices.Insert(p.Capabilities, 0, hidden...)
	p.hasCapabilities = p.hasCapabilities || hidden != nil
	return nil
}
