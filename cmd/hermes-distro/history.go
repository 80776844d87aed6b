package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
)

func (a *app) historyCmd() *cobra.Command {
	return a.onProfile(&cobra.Command{
		Use:   "history NAME",
		Short: "List the changes that rollback can undo",
		Long: `List the changes to a profile. The last ten are kept, and so is any that holds
the only copy of one of your edits.`,
		Example: "  hermes-distro history research-bot",
	}, func(_ context.Context, p *install.Profile, _ []string) error {
		entries, err := p.History()
		if err != nil {
			return err
		}
		return a.show(struct {
			Profile string          `json:"profile"`
			Entries []install.Entry `json:"entries"`
		}{p.Name, entries}, func() { a.printHistory(p.Name, entries) })
	})
}

func (a *app) printHistory(name string, entries []install.Entry) {
	if len(entries) == 0 {
		a.out.line("%s has no history.", name)
		return
	}
	rows := []row{heading("N", "WHEN", "CHANGE", "VERSION", "SAVED EDITS")}
	for _, e := range entries {
		rows = append(rows, row{e.Number, e.Time.Local().Format("2006-01-02 15:04"), e.Action, stepOf(e.Action, e.From, e.To), strings.Join(e.SavedEdits, ", ")})
	}
	a.out.table("", rows)
}
