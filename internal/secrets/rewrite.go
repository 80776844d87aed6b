package secrets

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets/secretname"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// Variable is a name that now stands where a key stood.
type Variable struct {
	Name string
	Key  keyed.Path // the first setting that uses it
}

// Rewriter turns the inline keys of one profile's config files into references.
// One value gets one name in all of them. It is not safe for concurrent use.
type Rewriter struct {
	scanner *Scanner
	names   map[string]string // by value
	taken   map[string]bool
}

// Rewriter returns a Rewriter for the profile whose .env holds env.
func (s *Scanner) Rewriter(env map[string]string) *Rewriter {
	w := &Rewriter{scanner: s, names: map[string]string{}, taken: map[string]bool{}}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		w.taken[name] = env[name] != ""
		if old, ok := w.names[env[name]]; !ok || secretname.Is(name) && !secretname.Is(old) {
			w.names[env[name]] = name
		}
	}
	return w
}

// Rewrite returns the text of config.yaml or mcp.json, as name says, with
// ${NAME} in place of each key, and the variables to declare. Comments and
// layout stay, and so does a waived value. Scan the result all the same: a key
// can sit where no reference could.
func (w *Rewriter) Rewrite(name string, data []byte) ([]byte, []Variable, error) {
	root, doc, err := parseConfig(name, data)
	if err != nil {
		return nil, nil, unreadable(name, err)
	}
	for _, used := range hermes.References(root) {
		w.taken[used] = true
	}
	var (
		edits  []keyed.Edit
		vars   []Variable
		values []string
	)
	want := keyed.Of("", keyed.Clone(root)) // wrapped, since JSON may have a list at the top
	for key, value := range stringsIn(root) {
		hits := w.keysIn(name, root, key, value)
		if len(hits) == 0 {
			continue
		}
		edit := keyed.Edit{Path: key, Value: replaceHitsFunc(value, hits, func(h hit) string {
			literal := value[h.start:h.end]
			variable := w.nameFor(literal, suggestName(root, key, value[:h.start]))
			if !slices.Contains(values, literal) {
				values = append(values, literal)
				vars = append(vars, Variable{Name: variable, Key: key})
			}
			return "${" + variable + "}"
		})}
		edits = append(edits, edit)
		want.Apply(keyed.Edit{Path: append(keyed.Path{""}, key...), Value: edit.Value})
	}
	if edits == nil {
		return data, nil, nil
	}

	// Replacing the text itself keeps every other byte, and reaches copies in
	// comments. Where that would change the meaning, the values are edited first.
	wanted := want.At("")
	if out, ok := w.substitute(name, data, values, wanted); ok {
		return out, vars, nil
	}
	if doc == nil {
		return keyed.JSON(wanted), vars, nil
	}
	if data, err = doc.Edit(nil, edits...); err != nil {
		return nil, nil, unreadable(name, err)
	}
	if out, ok := w.substitute(name, data, values, wanted); ok {
		return out, vars, nil
	}
	return data, vars, nil
}

func unreadable(name string, err error) error {
	line, cause := keyed.Explain(err)
	return problem.At(name, line, "cannot take the keys out: %s", cause).Hint("correct the file, and try again")
}

// keysIn returns what must be replaced in one value.
func (w *Rewriter) keysIn(name string, root any, key keyed.Path, value string) []hit {
	hits := w.scanner.search(name, value)
	for _, at := range inlineSecrets(key, flagBefore(root, key), value) {
		hits = append(hits, hit{span: at, value: value[at.start:at.end], level: block})
	}
	return slices.DeleteFunc(hits, func(h hit) bool {
		return h.level == warn || h.encoded || h.level == block && w.scanner.waived[fingerprint(name, h.value)]
	})
}

// substitute replaces values in the text, and reports whether it then reads as want.
func (w *Rewriter) substitute(name string, data []byte, values []string, want any) ([]byte, bool) {
	var pairs []string
	for _, value := range slices.SortedFunc(slices.Values(values), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, value, "${"+w.names[value]+"}")
	}
	out := []byte(strings.NewReplacer(pairs...).Replace(string(text.Decode(data))))
	got, _, err := parseConfig(name, out)
	return out, err == nil && keyed.Equal(got, want)
}

// nameFor returns the name that value has, or gives it a free one.
func (w *Rewriter) nameFor(value, suggestion string) string {
	if name, ok := w.names[value]; ok {
		return name
	}
	name := suggestion
	for n := 2; w.taken[name] || hermes.CheckEnvName(name) != nil; n++ {
		name = suggestion + "_" + strconv.Itoa(n)
	}
	w.names[value], w.taken[name] = name, true
	return name
}

var (
	labelBefore = lazy.Regexp(`([A-Za-z][\w-]*)(?:=|: *)(?:\w+ +)?$`)
	camelHump   = lazy.Regexp(`([a-z0-9])([A-Z])`)
	notInName   = lazy.Regexp(`[^A-Z0-9]+`)
)

// suggestName makes a variable's name from where its value stood: the setting,
// and the text before it in that setting.
func suggestName(root any, key keyed.Path, before string) string {
	label := cmp.Or(flagBefore(root, key), lastName(key))
	if strings.Contains(before, "://") && strings.HasSuffix(before, ":") {
		label = "password"
	} else if strings.Contains(before, "://") && strings.HasSuffix(before, "/") {
		label = "token"
	} else if m := labelBefore().FindStringSubmatch(before); m != nil {
		label = m[1]
	}
	if variableName().MatchString(label) && secretname.Is(label) {
		return label // the name that the program itself reads
	}
	label = strings.TrimPrefix(strings.TrimPrefix(label, "X-"), "x-")
	if strings.EqualFold(label, "authorization") {
		label = "token"
	} else if !secretname.Is(label) && label != "key" {
		label += "_secret"
	}
	owner := slices.DeleteFunc(slices.Clone(key), func(name string) bool {
		_, index := keyed.Index(name)
		return index || name == lastName(key) || slices.Contains(strings.Fields("mcp_servers mcpServers servers providers platforms env headers extra"), name)
	})
	name := camelHump().ReplaceAllString(strings.Join(append(owner, label), "_"), "${1}_$2")
	name = strings.Trim(notInName().ReplaceAllString(strings.ToUpper(name), "_"), "_")
	if name == "" || name[0] <= '9' || hermes.CheckEnvName(name) != nil {
		return "PROFILE_" + name
	}
	return name
}
