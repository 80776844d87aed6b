package main

import "github.com/spf13/cobra"

func (a *app) archiveCmds() []*cobra.Command { return []*cobra.Command{a.exportCmd(), a.importCmd()} }
