package main

import "github.com/spf13/cobra"

func (a *app) doctorCmds() []*cobra.Command { return []*cobra.Command{a.doctorCmd()} }
