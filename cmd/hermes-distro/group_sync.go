package main

import "github.com/spf13/cobra"

func (a *app) syncCmds() []*cobra.Command { return []*cobra.Command{a.syncCmd()} }
