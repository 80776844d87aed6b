package policy

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/review"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

type tree = map[string]string

func judge(t *testing.T, policy string, before, after tree, in target.Kind) []Breach {
	t.Helper()
	contents, all := blob.Memory{}, tree{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	var files []review.File
	for _, name := range slices.Sorted(maps.Keys(all)) {
		f := review.File{Path: name}
		if text, has := before[name]; has {
			f.Old = contents.Add([]byte(text))
		}
		if text, has := after[name]; has {
			f.New = contents.Add([]byte(text))
		}
		files = append(files, f)
	}
	found, err := mustParse(t, policy).Files(files, contents, in)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestFiles(t *testing.T) {
	const (
		denyAll = "deny: [plugins, hooks, scripts, unreviewed]"
		hosts   = "mcp: {hosts: [a.example.com]}"
		manual  = "settings: {approvals.mode: [manual]}"
	)
	config := func(text string) tree { return tree{"config.yaml": text} }
	server := func(more string) tree { return config("mcp_servers: {s: {url: 'https://other.org/'" + more + "}}") }
	code := tree{
		"plugins/p/a.py": "x", "plugins/p/b.py": "x", "hooks/h/handler.py": "x", "scripts/s.sh": "x", "odd.bin": "x",
		"skills/a/SKILL.md": "!`date`", "skills/b/SKILL.md": "Be kind.",
		"config.yaml":    "{plugins: {enabled: [p]}, hooks: {start: [{command: x}]}, display: {novel: 1}, timezone: UTC}",
		"cron/jobs.json": `{"jobs": [{"id": "j", "script": "s.sh"}, {"id": "k", "prompt": "Hello."}]}`,
	}
	for name, c := range map[string]struct {
		policy        string
		before, after tree
		want          string
	}{
		"new server":             {hosts, nil, server(""), "mcp.hosts s"},
		"new server that is off": {hosts, nil, server(", enabled: false"), "mcp.hosts s"},
		"server stays":           {hosts, server(""), server(", timeout: 5"), ""},
		"server gains env":       {hosts, server(""), server(", env: {A: b}"), "mcp.hosts s"},
		"server gains args":      {hosts, server(""), server(", args: [a]"), "mcp.hosts s"},
		"server turned on":       {hosts, server(", enabled: false"), server(""), "mcp.hosts s"},
		"server turned off":      {hosts, server(""), server(", enabled: false"), ""},
		"server removed":         {hosts, server(""), config("{}"), ""},
		"server by another case": {hosts, nil, tree{"Config.yaml": server("")["config.yaml"]}, "mcp.hosts s"},
		"config does not parse":  {hosts, nil, config("a: ["), "mcp.hosts config.yaml"},

		"allowed value":       {manual, nil, config("approvals: {mode: manual}"), ""},
		"other value":         {manual, config("{}"), config("approvals: {mode: off}"), "settings approvals.mode"},
		"value stays":         {manual, config("approvals: {mode: off}"), config("{approvals: {mode: off}, timezone: UTC}"), ""},
		"value removed":       {manual, config("approvals: {mode: manual}"), config("{}"), "settings approvals.mode"},
		"config removed":      {manual, config("approvals: {mode: manual}"), nil, "settings approvals.mode"},
		"allowed default":     {"settings: {approvals.mode: [smart]}", config("approvals: {mode: off}"), config("{}"), ""},
		"new with a default":  {manual, nil, tree{"SOUL.md": "x"}, "settings approvals.mode"},
		"nested, any case":    {"Settings: {Approvals: {Mode: smart}}", nil, config("approvals: {mode: smart}"), ""},
		"unknown default":     {"settings: {a.b: [1]}", nil, config("{}"), "settings a.b"},
		"may be unset":        {"settings: {a.b: [1, null]}", nil, config("{}"), ""},
		"a whole list":        {"settings: {toolsets: [[web, file]]}", nil, config("toolsets: [web, file]"), ""},
		"no commands":         {"settings:\n  quick_commands: [null, {}]", nil, config("quick_commands: {a: {type: exec}}"), "settings quick_commands"},
		"quoted switch":       {"settings: {skills.inline_shell: [false]}", nil, config("skills: {inline_shell: 'false'}"), "settings skills.inline_shell"},
		"overruling variable": {manual, config("{}"), config("HERMES_YOLO_MODE: 1"), "settings HERMES_YOLO_MODE"},

		"plugins":       {"deny: plugins", nil, code, "deny.plugins plugins.enabled, deny.plugins plugins/p"},
		"hooks":         {"deny: hooks", nil, code, "deny.hooks hooks, deny.hooks hooks/h"},
		"scripts":       {"deny: scripts", nil, code, "deny.scripts j, deny.scripts scripts/s.sh, deny.scripts skills/a/SKILL.md"},
		"unreviewed":    {"deny: unreviewed", nil, code, "deny.unreviewed display.novel, deny.unreviewed odd.bin"},
		"nothing":       {"deny: []", nil, code, ""},
		"code stays":    {denyAll, code, code, ""},
		"code goes":     {denyAll, code, nil, ""},
		"code changes":  {denyAll, tree{"scripts/s.sh": "x"}, tree{"scripts/s.sh": "y"}, "deny.scripts scripts/s.sh"},
		"one hook goes": {denyAll, config("hooks: {start: [{command: a}, {command: b}]}"), config("hooks: {start: [{command: b}]}"), ""},
		"a hook moves":  {denyAll, config("hooks: {start: [{command: a}]}"), config("hooks: {end: [{command: a}]}"), "deny.hooks hooks"},
	} {
		var got []string
		for _, b := range judge(t, c.policy, c.before, c.after, target.Profile) {
			got = append(got, b.Rule+" "+b.Item)
		}
		slices.Sort(got)
		if diff := cmp.Diff(c.want, strings.Join(got, ", ")); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestLibraryHasNoSettings(t *testing.T) {
	got := judge(t, "settings: {approvals.mode: [manual]}\ndeny:\n- hooks\n- scripts", nil, tree{"a/scripts/run.sh": "x"}, target.Library)
	want := []Breach{{
		File: "policy.yaml", Line: 4, Rule: DenyScripts, Item: "a/scripts/run.sh", Path: "a/scripts/run.sh",
		Message: "a/scripts/run.sh is denied (is code that can run)",
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestRealValuesAreJudgedAndMaskedOnesShown(t *testing.T) {
	const policy = "mcp: {hosts: [], commands: ['run --api-key right-horse-9']}\nsettings:\n  timezone: [null]\n  model.api_key: ['${KEY}']"
	config := func(key string) tree {
		return tree{"config.yaml": "model: {api_key: " + key + "}\nmcp_servers:\n  a: {command: run, args: [--api-key, " + key + "]}\n" +
			"  b: {url: 'https://me:" + key + "@${HOST}/?token=" + key + "'}"}
	}
	if found := judge(t, policy, nil, config("right-horse-9"), target.Profile); len(found) != 2 {
		t.Errorf("the allowed command is refused: %v", found)
	}
	var got []string
	for _, b := range judge(t, policy, nil, config("wrong-horse-7"), target.Profile) {
		got = append(got, b.String())
	}
	want := []string{
		"policy.yaml:1: mcp.commands: the server a runs a command that is not allowed: run --api-key '***'",
		"policy.yaml:1: mcp.hosts: the server b is at https://${HOST}/, whose host cannot be told for certain",
		"policy.yaml:4: settings: model.api_key is ***; the allowed values are [${KEY}]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
