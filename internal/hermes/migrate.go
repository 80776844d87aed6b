package hermes

import (
	"cmp"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// migration is a step of "hermes config migrate", which runs on a file whose
// _config_version is below the step's number.
type migration struct {
	step int64
	key  string // dotted; a * stands for any one name
	// edits returns what the step does about the key at path, which has value v
	// or is absent with nil. A removal of that key comes first.
	edits func(config *keyed.Map, path keyed.Path, v any) []keyed.Edit
	// moves says that Hermes no longer reads the key, but another in its place.
	moves bool
}

// migrations leaves out the steps that add or remove a name in a list of names,
// since those lists merge by name anyway. Hermes's branches gave the numbers 44 to
// 51 to different steps, so all of those count from 44.
var migrations = []migration{
	{12, "custom_providers", keyProviders, true},
	{14, "stt.model", moveSpeechModel, true},
	{15, "display.interim_assistant_messages", rewrite(true, nil), false},
	{16, "display.tool_progress_overrides.*", copyToolProgress, true},
	{17, "compression.summary_*", moveSummarySetting, true},
	{25, "model_catalog.ttl_hours", rewrite(int64(1), int64(24)), false},
	{29, "memory.write_mode", moveWriteMode, true},
	{29, "skills.write_mode", moveWriteMode, true},
	{31, "agent.verify_on_stop", rewrite(false, nil, "auto"), false},
	{32, "agent.verify_on_stop", rewrite(false, true), false},
	{33, "delegation.max_async_children", moveChildLimit, true},
	{34, "display.personality", rewrite(""), false},
	{34, "agent.system_prompt", rewrite(""), false}, // if it is a personality's text
	{35, "display.background_process_notifications", rewrite("concise", "all"), false},
	{36, "delegation.max_iterations", rewrite(int64(250), int64(50)), false},
	{37, "delegation.max_concurrent_children", rewrite(int64(10), int64(3)), false},
	{40, "model_catalog.ttl_hours", rewrite(nil, int64(1)), false},
	{42, "cron.model_drift_guard", rewrite(nil), false},
	{43, "gateway.multiplex_profile_allowlist", rewrite(nil), false},
	{44, "curator.stale_after_days", rewrite(int64(14), int64(30)), false},
	{44, "curator.archive_after_days", rewrite(int64(30), int64(90)), false},
	{44, "mcp_servers.*.disabled", moveDisabled, true},
	{44, "compression.threshold_tokens", rewrite(nil, int64(256000)), false},
	{44, "terminal.*_image", dropStockImage, false},
	{44, "terminal.vercel_runtime", rewrite(nil, "node24"), false},
	{44, "security.tirith_*", rewrite(nil), false},
	{44, "cron.bot_chat_delivery_timeout_seconds", rewrite(nil), false},
	{52, "browser.backend", rewrite(nil), false},
	{52, "browser.extension_control", rewrite(nil), false},
	{53, "checkpoints.enabled", rewrite(true, false), false},
}

// Migrate returns copies of the shipped configs base and theirs, brought through
// the migrations that Hermes has made in mine, the profile's. In a merge of the
// three, what Hermes rewrote is then no edit of the user's.
func Migrate(base, mine, theirs *keyed.Map) (migratedBase, migratedTheirs *keyed.Map) {
	from, to := keyed.As[int64](base, versionKey), keyed.As[int64](mine, versionKey)
	base, theirs = base.Clone(), theirs.Clone()
	for _, m := range migrations {
		if m.step <= from || m.step > to {
			continue
		}
		for _, path := range m.paths(base) {
			m.follow(path, base, mine, theirs)
		}
	}
	return base, theirs
}

// paths returns the keys of config that the step is about.
func (m migration) paths(config *keyed.Map) (paths []keyed.Path) {
	if !strings.Contains(m.key, "*") {
		return []keyed.Path{strings.Split(m.key, ".")}
	}
	pattern := keyed.Glob(m.key)
	keyed.Walk(config, func(path keyed.Path, _ any) bool {
		if pattern.Match(path) {
			paths = append(paths, path)
		}
		return true
	})
	return paths
}

// follow makes the step in base, if mine shows its result. Theirs follows unless
// it has a new value to give.
func (m migration) follow(path keyed.Path, base, mine, theirs *keyed.Map) {
	was, incoming := base.At(path...), theirs.At(path...)
	edits := m.edits(base, path, was)
	unmoved := len(edits) > 0 && edits[0].Delete && mine.At(path...) != nil
	if unmoved || m.moves && was == nil {
		return
	}
	for i, edit := range edits {
		local := mine.At(edit.Path...)
		_, isMapping := edit.Value.(*keyed.Map)
		switch {
		case local == nil && !isMapping: // Hermes does not write a value that is its default
			edits[i].Delete = true
		case !m.moves && !keyed.Equal(local, edit.Value):
			return
		}
	}
	switch {
	case keyed.Equal(was, incoming):
		applyLike(mine, theirs, edits)
	case m.moves && incoming != nil:
		theirs.Apply(m.edits(theirs, path, incoming)...)
	}
	applyLike(mine, base, edits)
}

// applyLike makes edits in config, and removes the mappings that they leave empty
// where model has none.
func applyLike(model, config *keyed.Map, edits []keyed.Edit) {
	config.Apply(edits...)
	for _, edit := range edits {
		parent := edit.Path[:len(edit.Path)-1]
		if len(parent) > 0 && keyed.IsBlank(config.At(parent...)) && model.At(parent...) == nil {
			config.Apply(keyed.Edit{Path: parent, Delete: true})
		}
	}
}

// rewrite gives the key the value to if it has one of the values from, or with
// none listed if it has any. Nil stands for an absent key.
func rewrite(to any, from ...any) func(*keyed.Map, keyed.Path, any) []keyed.Edit {
	return func(_ *keyed.Map, path keyed.Path, v any) []keyed.Edit {
		if from == nil && v != nil || keyed.Contains(from, v) {
			return []keyed.Edit{{Path: path, Value: to, Delete: to == nil}}
		}
		return nil
	}
}

// move removes the key at from, and sets the one at to unless config has it.
func move(config *keyed.Map, from, to keyed.Path, v any) []keyed.Edit {
	edits := []keyed.Edit{{Path: from, Delete: true}}
	if keyed.IsBlank(config.At(to...)) && !keyed.IsBlank(v) {
		edits = append(edits, keyed.Edit{Path: to, Value: v})
	}
	return edits
}

func moveSpeechModel(config *keyed.Map, path keyed.Path, v any) []keyed.Edit {
	provider := strings.TrimSuffix(cmp.Or(config.Text("stt", "provider"), "local"), "_command")
	return move(config, path, keyed.Path{"stt", provider, "model"}, v)
}

func moveSummarySetting(config *keyed.Map, path keyed.Path, v any) []keyed.Edit {
	return move(config, path, keyed.Path{"auxiliary", "compression", strings.TrimPrefix(path[1], "summary_")}, v)
}

func moveWriteMode(config *keyed.Map, path keyed.Path, v any) []keyed.Edit {
	return move(config, path, keyed.Path{path[0], "write_approval"}, v == "approve")
}

func moveChildLimit(config *keyed.Map, path keyed.Path, v any) []keyed.Edit {
	edits, to := []keyed.Edit{{Path: path, Delete: true}}, keyed.Path{"delegation", "max_concurrent_children"}
	if n, _ := v.(int64); n > max(3, keyed.As[int64](config, to...)) {
		edits = append(edits, keyed.Edit{Path: to, Value: n})
	}
	return edits
}

func moveDisabled(config *keyed.Map, path keyed.Path, _ any) []keyed.Edit {
	if !keyed.As[*keyed.Map](config, path[:2]...).Switch("disabled", false) {
		return nil
	}
	return []keyed.Edit{{Path: path, Delete: true}, {Path: path[:2].Child("enabled"), Value: false}}
}

func copyToolProgress(_ *keyed.Map, path keyed.Path, v any) []keyed.Edit {
	return []keyed.Edit{{Path: keyed.Path{"display", "platforms", path[2], "tool_progress"}, Value: v}}
}

func dropStockImage(_ *keyed.Map, path keyed.Path, v any) []keyed.Edit {
	switch strings.TrimPrefix(keyed.Text(v), "docker://") {
	case "nikolaik/python-nodejs:python3.11-nodejs20", "nikolaik/python-nodejs:python3.14-nodejs22":
		return []keyed.Edit{{Path: path, Delete: true}}
	}
	return nil
}

// keyProviders turns the list of custom providers into entries of providers.
func keyProviders(_ *keyed.Map, path keyed.Path, v any) []keyed.Edit {
	renamed := map[string]string{"base_url": "api", "url": "api", "model": "default_model", "api_mode": "transport"}
	edits := []keyed.Edit{{Path: path, Delete: true}}
	for _, item := range keyed.List(v) {
		old, _ := item.(*keyed.Map)
		name := strings.NewReplacer("(", "", ")", "", "-", " ").Replace(strings.ToLower(old.Text("name")))
		key := strings.Join(strings.Fields(name), "-")
		if key == "" {
			return nil // Hermes makes up a name, so the list is left to the user
		}
		entry := &keyed.Map{}
		for field, value := range old.All() {
			entry.Set(cmp.Or(renamed[field], field), value)
		}
		edits = append(edits, keyed.Edit{Path: keyed.Path{"providers", key}, Value: entry})
	}
	return edits
}
