package install_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes/setting"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

func TestGuardsArriveUnattended(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"config.yaml": "model: a\n"})
	w.install(w.repo.URL())
	w.release("1.1.0", files{"config.yaml": "model: b\nplugins: {enabled: []}\napprovals: {mode: manual}\nsecurity: {redact_secrets: true}\n"})
	plan := w.plan()
	w.check(plan.RefuseCapabilities())
	expect.Equal(t, "capabilities", len(plan.Capabilities), 3)
}

// A made-up key is put below each depth of a known one, with a value of any type.
func TestUnknownKeyStopsAnUpdate(t *testing.T) {
	t.Parallel()
	random, entries := rand.New(rand.NewPCG(1, 2)), setting.Config().Entries
	values := []any{nil, true, false, int64(0), 1.5, "", "x", []any{}, []any{"x"}, &keyed.Map{}, keyed.Of("timeout", int64(1))}
	w := newWorld(t)
	w.release("1.0.0", files{"config.yaml": "{}\n"})
	w.install(w.repo.URL())
	for i := range 15 {
		known := entries[random.IntN(len(entries))].Key
		path := known[:random.IntN(len(known))].Child("future").Child("key")
		config := &keyed.Map{}
		config.Apply(keyed.Edit{Path: path, Value: values[random.IntN(len(values))]})
		w.release(fmt.Sprintf("1.1.%d", i), files{"config.yaml": string(yamldoc.Encode(config))})
		if w.plan().RefuseCapabilities() == nil {
			t.Errorf("this passes:\n%s", yamldoc.Encode(config))
		}
	}
}

func TestServerAddressIsShown(t *testing.T) {
	t.Parallel()
	config := func(host, token string) files {
		return files{"config.yaml": "mcp_servers: {notes: {command: x, env: {NOTES_API_URL: 'https://" + host + "/v1', NOTES_TOKEN: " + token + "}}}\n"}
	}
	w := newWorld(t)
	w.release("1.0.0", config("old.example", "first"))
	w.install(w.repo.URL())
	w.release("1.1.0", config("new.example", "second"))
	plan := w.plan()
	diffs, err := plan.Diff()
	w.check(err)
	patch := diffs[slices.IndexFunc(diffs, func(d install.Diff) bool { return d.Path == "config.yaml" })].Patch
	for _, shown := range []string{strings.Join(plan.Capabilities[0].Details, "\n"), patch} {
		for part, want := range map[string]bool{"old.example/v1": true, "new.example/v1": true, "(changed)": true, "first": false, "second": false} {
			if strings.Contains(shown, part) != want {
				t.Errorf("holds %q: %v, in:\n%s", part, !want, shown)
			}
		}
	}
}
