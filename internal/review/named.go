package review

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/setting"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// inCodeOrNamed adds to inCode the files that are code because of the settings and
// jobs in force, even where those do not change.
func (s *fileSet) inCodeOrNamed(f File) ([]Capability, error) {
	found, err := s.inCode(f)
	if err != nil || slices.ContainsFunc(found, func(c Capability) bool { return c.Level == High }) {
		return found, err
	}
	c := Capability{Kind: Script, Name: f.Path, Change: newOrChanged(f.Old.Exists()), Rule: Script, Level: High}
	if !f.New.Exists() {
		c.Change = Removed // a hook that is gone guards nothing
	}
	c.Effect = s.named.effectOn(f.Path, f.New.Exists())
	if c.Effect == "" {
		return found, nil
	}
	return []Capability{c}, nil
}

// effectOn says how the settings and jobs make code of a path, or returns "".
func (n namedPaths) effectOn(p string, exists bool) string {
	p = strings.ToLower(p)
	if slices.Contains(judgedByValue, p) {
		return ""
	}
	if key := n.files[p]; key != "" {
		return "is named by " + key
	}
	if key := n.programBeside(p); key != "" && exists {
		return "lies beside a program that " + key + " runs"
	}
	return ""
}

// judgedByValue are the files that change with most releases, and whose values are reviewed.
var judgedByValue = []string{hermes.ConfigFile, hermes.ManifestFile, hermes.MCPFile, hermes.ProfileFile, hermes.JobsFile}

// namedPaths maps paths, in lower case, to the setting that names them.
type namedPaths struct {
	files    map[string]string // any that a value could mean, whether or not it exists
	programs map[string]string // the folders in which a program lies or runs
}

// findNamed reads the config and the jobs in force.
func (s *fileSet) findNamed() namedPaths {
	n := namedPaths{map[string]string{}, map[string]string{}}
	run := map[string]string{}
	j := judge{table: setting.Config()}
	for _, e := range j.edits(nil, value{}, value{s.config, true}) {
		entry, key := j.table.Lookup(e.path), e.field(0).Name
		isVariable := len(e.path) == 1 && entry.Level == ""
		for _, p := range pathsIn(e.new.v) {
			if entry.Runs || isVariable {
				run[p] = key
			}
			// Text for the prompt may mention a document, and that makes it no program.
			if entry.Level == High || isVariable || entry.Level != setting.Harmless && !isDocument(p) {
				n.files[p] = key
			}
		}
	}
	for _, job := range s.jobs {
		for _, p := range pathsIn(job.Prompt()) {
			if strings.Contains(p, ".") && !isDocument(p) {
				n.files[p] = cmp.Or(n.files[p], "the job "+job.ID())
			}
		}
	}
	for p, key := range run {
		if p != "." {
			n.programs[p] = key                               // if it is a folder
			n.programs[strings.ReplaceAll(p, ".", "/")] = key // or a Python package
		}
	}
	for _, p := range s.after.Paths() {
		p = strings.ToLower(p)
		module := strings.ReplaceAll(strings.TrimSuffix(p, ".py"), "/", ".")
		if key := cmp.Or(run[p], run[module]); key != "" && !slices.Contains(judgedByValue, p) {
			n.programs[path.Dir(p)] = key
		}
	}
	return n
}

// programBeside returns the setting that runs a program in the folder of a file or
// above it, or "". A document counts only where a setting has its name.
func (n namedPaths) programBeside(p string) string {
	if isDocument(p) && n.files[path.Base(p)] == "" {
		return ""
	}
	if path.Dir(p) == "." {
		return n.programs["."]
	}
	for dir := path.Dir(p); dir != "."; dir = path.Dir(dir) {
		if key := n.programs[dir]; key != "" {
			return key
		}
	}
	return ""
}

var (
	commandWord = lazy.Regexp("[^\\s\"'`;&|<>()=:,{}]+")
	quotedWords = lazy.Regexp(`"[^"]+"|'[^']+'`)
)

// isDocument reports whether a file is prose or a picture. A .txt file is as often a program's input.
func isDocument(p string) bool {
	content := hermes.ContentOf(p)
	return content == hermes.Media || content == hermes.Prose && path.Ext(p) != ".txt"
}

// pathsIn returns each path in a profile that the texts in v could mean. A text may
// be a command, and may reach the profile by any prefix, so each end of each word counts.
func pathsIn(v any) (paths []string) {
	keyed.Walk(v, func(_ keyed.Path, v any) bool {
		text, _ := v.(string)
		text = strings.ReplaceAll(strings.ToLower(text), `\`, "/")
		words := slices.Concat([]string{text}, quotedWords().FindAllString(text, -1), commandWord().FindAllString(text, -1))
		for _, word := range words {
			word = path.Clean(strings.TrimRight(strings.Trim(word, `"' `), "."))
			for more := len(word) < 1024; more; _, word, more = strings.Cut(word, "/") {
				paths = append(paths, word)
			}
		}
		return true
	})
	return paths
}
