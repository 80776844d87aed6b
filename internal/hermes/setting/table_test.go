package setting

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

func TestTablesAreWellFormed(t *testing.T) {
	orders := strings.Fields(`fewer more fewer-but-some tools larger smaller off-switch unset true false off disabled ""`)
	keyForm := regexp.MustCompile(`^[\w*-]+(\.[\w*-]+)*$`)
	for _, table := range []*Table{Config(), Job(), Profile()} {
		seen := map[string]bool{}
		for _, e := range table.Entries {
			key := e.Key.String()
			if seen[key] || !keyForm.MatchString(key) {
				t.Errorf("%s is misspelt, or listed twice", key)
			}
			seen[key] = true
			if e.Level == Harmless && len(e.types) == 0 || e.Level != Harmless && (e.Effect == "" || e.Level != "high" && e.Level != "review") {
				t.Errorf("%s has a bad heading: %+v", key, e)
			}
			for _, order := range e.orders {
				if !slices.Contains(orders, order) && !strings.Contains(order, "<") {
					t.Errorf("%s has the unknown order %q", key, order)
				}
			}
		}
	}
}

func TestLookup(t *testing.T) {
	for key, want := range map[string]string{
		"auxiliary.vision.model":   "auxiliary.*.model",
		"auxiliary.approval.model": "auxiliary.approval.model",
		"tts.providers.speed":      "tts.providers.*",
		"providers.x.future.a":     "providers.*",
		"gateway.slack.extra.port": "platforms.*.port",
		"display.compact.a":        "",
	} {
		if got := Config().Lookup(keyed.Path(strings.Split(key, "."))).Key.String(); got != want {
			t.Errorf("%s has the entry %q, want %q", key, got, want)
		}
	}
}
