package main

import "github.com/spf13/cobra"

func (a *app) registryCmds() []*cobra.Command {
	return []*cobra.Command{a.registryCmd(), a.searchCmd()}
}
