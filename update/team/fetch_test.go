package team_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/update/team"
)

func TestAgentsOfOneRepositoryShareTheirRequests(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	server, err := gittest.ServeHTTP(filepath.Dir(repo.Dir))
	check(t, err)
	defer server.Close()
	server.MakePublic()
	layout := []byte("profiles:\n")
	for i := range 12 {
		name := fmt.Sprintf("bot%d", i)
		repo.Release(name+"-v1.0.0", gittest.Files{
			fmt.Sprintf("agents/%d/distribution.yaml", i): "name: " + name + "\nversion: 1.0.0\n",
			fmt.Sprintf("agents/%d/SOUL.md", i):           "You are 1.0.0.\n",
		})
		layout = fmt.Appendf(layout, "  %s:\n    source: %s/%s//agents/%d\n", name, server.URL, filepath.Base(repo.Dir), i)
	}
	first := newMachine(t, "%s", layout)
	for _, m := range []*machine{first, first.another()} { // without a lock, and with one
		same(t, 12, len(m.sync(team.Options{}).Members))
		if requests, _ := server.Traffic(); requests > 10 {
			t.Errorf("%d requests", requests)
		}
	}
}
