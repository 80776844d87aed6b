package main

import "github.com/spf13/cobra"

func (a *app) authorCmds() []*cobra.Command {
	return []*cobra.Command{a.initCmd(), a.captureCmd(), a.checkCmd(), a.publishCmd()}
}
