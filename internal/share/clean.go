package share

import (
	"bytes"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// Clean makes the settings among Files fit to share, and keeps their comments.
// Inline keys become ${NAME}; chats and this machine's paths go; jobs lose their
// run state and are paused. A file that does not parse is an error, since
// nothing could be taken out of it.
func (p *Profile) Clean(scanner *secrets.Scanner) error {
	env, err := p.env()
	if err != nil {
		return err
	}
	rewriter := scanner.Rewriter(env)
	for _, file := range format.Profile {
		if file.Export == nil || !p.Files[file.Path].Exists() {
			continue
		}
		data, err := p.Read(file.Path)
		if err != nil {
			return err
		}
		if file.HoldsKeys && len(bytes.TrimSpace(text.Decode(data))) == 0 {
			continue // a blank file holds nothing, even where it is no valid JSON
		}
		data, changes, err := file.Export(data, p.Machine)
		if err != nil {
			return err
		}
		for _, change := range changes {
			p.Changes = append(p.Changes, problem.Omission{Path: file.Path, Reason: change})
		}
		if file.HoldsKeys {
			var found []secrets.Variable
			if data, found, err = rewriter.Rewrite(file.Path, data); err != nil {
				return err
			}
			p.declare(found)
		}
		p.Put(file.Path, data)
	}
	return nil
}

func (p *Profile) declare(found []secrets.Variable) {
	for _, v := range found {
		if !slices.ContainsFunc(p.Variables, func(known secrets.Variable) bool { return known.Name == v.Name }) {
			p.Variables = append(p.Variables, v)
		}
	}
}
