package install

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

// noteLeftovers warns of whatever a local edit keeps of a revoked release that the
// plan leaves. Afterwards it counts as the user's own, so no later plan can tell.
func (p *Plan) noteLeftovers() error {
	from, to := p.profile.state.origin(), p.after.origin()
	if from == nil || to != nil && to.Commit == from.Commit {
		return nil
	}
	record, _ := p.profile.revocation(from) // Permitted reports a failure
	if record == nil {
		return nil
	}
	for _, s := range p.result.Steps {
		left, err := p.leftoversIn(s)
		if err != nil {
			return err
		}
		for _, l := range left {
			p.warn(problem.Finding{
				Rule: "revoked-leftover", Path: cmp.Or(s.Within, s.Path), Hint: l.remedy,
				Message: l.what + " stays, and may hold what the revoked version " + record.Version + " brought",
			})
		}
	}
	return nil
}

// leftover is a file, or a part of one, and the way to be rid of it.
type leftover struct{ what, remedy string }

func (p *Plan) leftoversIn(s reconcile.Step) ([]leftover, error) {
	base, incoming := p.compare.Base[cmp.Or(s.From, s.Path)], p.compare.Incoming[s.Path]
	switch {
	case !base.Exists() || base.ID == incoming.ID || s.Kind == reconcile.Conflicted:
	case s.Kind == reconcile.Linked:
		return []leftover{{"the link", "remove it, and run the command again"}}, nil
	case p.result.Bases[s.Path] != incoming: // restore would bring back the revoked file
		return []leftover{{"the whole file", "run the command again, once it parses and without --keep-config"}}, nil
	case !s.New.Exists():
	case p.profile.formats().Of(s.Path).ByValue():
		return p.leftoverValues(s, base, incoming)
	case !incoming.Exists():
		path := filepath.Join(p.profile.Dir, filepath.FromSlash(cmp.Or(s.Within, s.Path)))
		return []leftover{{"your edited copy", "save what you need of it, and run: " + shell.POSIX("rm", "-r", path)}}, nil
	case s.Declines:
		return []leftover{{"your side of the conflict", p.restoreRemedy(s.Path)}}, nil
	}
	return nil, nil
}

// leftoverValues returns the settings or jobs to which a change of the release did not come.
func (p *Plan) leftoverValues(s reconcile.Step, baseFile, incomingFile blob.File) (left []leftover, err error) {
	var sides [3]*keyed.Map
	for i, file := range []blob.File{baseFile, s.New, incomingFile} {
		if !file.Exists() {
			continue
		}
		data, err := blob.Read(p.result, file.ID)
		if errors.Is(err, fs.ErrNotExist) { // the base is lost, which was a conflict
			return []leftover{{"the whole file", "check it"}}, nil
		} else if err != nil {
			return nil, err
		}
		sides[i], _ = p.profile.formats().Of(s.Path).Parse(data) // what does not parse gives Hermes nothing
	}
	base, merged, incoming := sides[0], sides[1], sides[2]
	if s.Path == hermes.ConfigFile {
		base, incoming = hermes.Migrate(base, merged, incoming)
	}
	edits, kept := merge.Keys(base, merged, incoming, hermes.ConfigRules{})
	for _, edit := range edits { // within a job's field, which is merged whole
		kept = append(kept, edit.Path)
	}
	for _, key := range kept {
		if merged.At(key...) == nil || base.At(key...) == nil {
			continue
		}
		l, retired := leftover{key.String(), "remove it from the file"}, incoming.At(key...) == nil
		if s.Path == hermes.JobsFile {
			l.what = "job " + l.what
		}
		switch {
		case retired && s.Path == hermes.JobsFile && len(key) == 1:
			l.remedy = "it is paused; to remove it, run: " + shell.POSIX("hermes", "-p", p.profile.Name, "cron", "remove", key[0])
		case retired && key[0] == hermes.ServersKey && len(key) == 2:
			l.remedy = "to remove it, run: " + shell.POSIX("hermes", "-p", p.profile.Name, "mcp", "remove", key[1])
		case incomingFile.Exists():
			l.remedy = p.restoreRemedy(s.Path)
		}
		left = append(left, l)
	}
	return left, nil
}

func (p *Plan) restoreRemedy(path string) string {
	return "correct it, or to move all your edits of the file to history, run: " + shell.POSIX("hermes-distro", "restore", p.profile.Name, path)
}
