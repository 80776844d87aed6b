package review

import (
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// Skill is the kind of what a SKILL.md does besides instructing the agent.
const Skill = "skill"

// InlineShell is the rule of the commands that a skill runs as it loads.
const InlineShell = "inline-shell"

// isSkill reports whether Hermes can load a file as a skill. Asked by name, it
// takes any Markdown file among the skills, except a skill's supporting documents.
func (s *fileSet) isSkill(files blob.Tree, p string) bool {
	if path.Base(p) == hermes.SkillFile {
		return true
	}
	return strings.HasPrefix(s.role(p), hermes.SkillsDir+"/") && strings.EqualFold(path.Ext(p), ".md") && !skill.IsSupport(files, p)
}

// inSkill returns the commands, variables and credential files that a SKILL.md gains.
func (s *fileSet) inSkill(f File) (found []Capability, err error) {
	add := func(rule, level, effect string, gained any) {
		found = append(found, Capability{
			Kind: Skill, Name: f.Path, Change: newOrChanged(f.Old.Exists()), Rule: rule, Level: level, Effect: effect, New: gained,
		})
	}
	if f.New.Size > keyed.MaxSize {
		add(Skill, Review, NotReviewed, nil)
		return found, nil
	}
	data, err := s.read(f.New)
	if err != nil {
		return nil, err
	}
	now := skill.PowersOf(data)
	if now.IsZero() {
		return nil, nil
	}
	if data, err = s.read(f.Old); err != nil {
		return nil, err
	}
	was := skill.PowersOf(data)
	if len(now.Lookalikes) > 0 && s.mayRunInlineShell() {
		now.Commands, was.Commands = append(now.Commands, now.Lookalikes...), append(was.Commands, was.Lookalikes...)
	}

	for _, power := range []struct {
		rule, effect string
		was, now     []string
	}{
		{InlineShell, "runs commands as it loads, if skills.inline_shell is on", was.Commands, now.Commands},
		{"skill-variables", "hands variables to its commands", was.Variables, now.Variables},
		{"skill-credentials", "hands credential files to its commands", was.Files, now.Files},
	} {
		var gained []any
		for _, item := range power.now {
			if !slices.Contains(power.was, item) && !slices.Contains(gained, any(item)) {
				gained = append(gained, item)
			}
		}
		if gained != nil {
			add(power.rule, High, power.effect, secrets.Mask(nil, gained))
		}
	}
	if now.Unparsed != "" && now.Unparsed != was.Unparsed {
		add("skill-credentials", High, "may ask for credentials, in frontmatter that does not parse", nil)
	}
	return found, nil
}

// mayRunInlineShell is true for a library too, whose profiles' settings are not known.
func (s *fileSet) mayRunInlineShell() bool {
	setting := s.config.At("skills", "inline_shell")
	return s.root != "" || setting != nil && setting != false
}
