package format

import (
	"bytes"
	"fmt"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

func compareConfig(base, mine *keyed.Map) (changed []string) {
	base, _ = hermes.Migrate(base, mine, nil)
	edits, _ := merge.Keys(base, base, mine, hermes.ConfigRules{})
	for _, edit := range edits {
		changed = append(changed, edit.Path.String())
	}
	return changed
}

// mergeConfig merges config.yaml by key, into the user's text. A file that is no
// longer shipped counts as empty, so that its servers and settings go too.
func mergeConfig(in Sides) (out Merged, err error) {
	if !in.Retired && bytes.Equal(in.Mine, in.Theirs) {
		return out, nil
	}
	theirs, err := yamldoc.Parse(in.Theirs)
	if err != nil {
		return Merged{Outcome: Postponed, Notes: []string{fmt.Sprintf("the incoming file does not parse (%v), so yours stays", err)}}, nil
	}
	mine, err := yamldoc.Parse(in.Mine)
	switch {
	case err != nil && in.Unedited:
		return Merged{Outcome: Updated, Data: in.Theirs}, nil
	case err != nil:
		return postponeUnparsed(hermes.ConfigFile, err), nil
	case in.Unedited: // the author's text, comments included, replaces it
		data, err := theirs.Edit(mine, localEdits(mine.Root(), theirs.Root())...)
		return Merged{Outcome: Updated, Data: data}, err
	}

	if line := mine.StraySpace(); line > 0 {
		out.Warning = &problem.Finding{
			Rule: "local-no-break-space", Subject: hermes.ConfigFile, Line: line,
			Message: fmt.Sprintf("your %s, line %d: %s", hermes.ConfigFile, line, yamldoc.NoBreakSpace),
		}
	}
	base, _ := yamldoc.ParseMap(in.Base) // one that does not parse meant nothing to Hermes either
	base, incoming := hermes.Migrate(base, mine.Root(), theirs.Root())
	edits, kept := merge.Keys(base, mine.Root(), incoming, hermes.ConfigRules{})
	why := "both sides changed"
	if in.Retired {
		why = "no longer shipped, but you edited"
	}
	for _, key := range kept {
		out.Notes = append(out.Notes, fmt.Sprintf("%s %s; your value stays", why, key))
	}
	out.Outcome = Combined
	out.Data, err = mine.Edit(theirs, edits...)
	return out, err
}

// localEdits carries over the keys that always stay local.
func localEdits(mine, theirs *keyed.Map) (edits []keyed.Edit) {
	for key, value := range mine.All() {
		if at := (keyed.Path{key}); (hermes.ConfigRules{}).Local(at) && !keyed.Equal(value, theirs.At(key)) {
			edits = append(edits, keyed.Edit{Path: at, Value: value})
		}
	}
	return edits
}

// parseMCP returns the servers of an mcp.json as config.yaml would hold them.
// A profile has that file if Hermes made the installation.
func parseMCP(data []byte) (*keyed.Map, error) {
	servers, err := hermes.ParseMCP(data)
	return keyed.Of(hermes.ServersKey, servers), err
}

func exportMCP(data []byte, from Machine) ([]byte, []string, error) {
	root, err := keyed.ParseJSON(data)
	if err != nil {
		return nil, nil, errUnparsed(hermes.MCPFile, err)
	}
	config := keyed.Of(hermes.ServersKey, root) // where its settings would be in config.yaml
	edits, notes := editsOf(from.personalSettings(config), 1)
	if len(edits) == 0 {
		return data, nil, nil
	}
	config.Apply(edits...)
	return keyed.JSON(config.At(hermes.ServersKey)), notes, nil
}
