package install

import (
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

// The receipt is one that an older hermes-distro wrote, when these paths still installed.
func TestReservedFilesOfAnOldReceipt(t *testing.T) {
	old, older := blob.FileOf([]byte("2")), blob.FileOf([]byte("1"))
	tree := func(f blob.File) blob.Tree {
		return blob.Tree{"SOUL.md": f, "kanban.db": f, "plugin-data/a": f, "lsp/bin/a": f, "skills/a/.envrc": f}
	}
	for name, c := range map[string]struct {
		req            request
		base, incoming []string
	}{
		"update":    {request{action: ActionUpdate, compare: reconcile.Input{Incoming: blob.Tree{"SOUL.md": old}}}, []string{"SOUL.md", "lsp/bin/a"}, []string{"SOUL.md"}},
		"uninstall": {request{action: ActionUninstall}, []string{"SOUL.md", "lsp/bin/a"}, nil},
		"restore":   {request{action: ActionRestore, compare: reconcile.Input{Incoming: tree(old)}}, []string{"SOUL.md"}, []string{"SOUL.md"}},
		"rollback": {
			request{action: ActionRollback, savedEdits: []string{"kanban.db"}, compare: reconcile.Input{Incoming: tree(older)}},
			[]string{"SOUL.md", "kanban.db"}, []string{"SOUL.md", "kanban.db"},
		},
	} {
		c.req.profile, c.req.compare.Base = &Profile{state: &receipt{}}, tree(old)
		c.req.spareReserved()
		expect.Equal(t, name+": base", strings.Join(c.req.compare.Base.Paths(), " "), strings.Join(c.base, " "))
		expect.Equal(t, name+": incoming", strings.Join(c.req.compare.Incoming.Paths(), " "), strings.Join(c.incoming, " "))
	}
}
