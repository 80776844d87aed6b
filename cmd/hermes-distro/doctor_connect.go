package main

import (
	"context"
	"strings"

	"github.com/hermesdistro/hermes-distro/install/doctor"
)

func (a *app) confirmServers(ctx context.Context, servers []doctor.Server) error {
	if len(servers) == 0 {
		return nil
	}
	p := a.screen()
	p.line("This starts or dials %s:", count(len(servers), "MCP server"))
	for _, s := range servers {
		verb := "dials"
		if s.Transport == "stdio" {
			verb = "runs"
		}
		p.line("  %s %s %s", bold(s.Profile+"/"+s.Name), verb, s.Target)
		if len(s.Variables) > 0 {
			p.line("    and gives it %s", strings.Join(s.Variables, ", "))
		}
	}
	p.line("")
	return a.confirm(ctx, "Go ahead?")
}

func (a *app) printConnections(connections []doctor.Connection) {
	if len(connections) == 0 {
		a.out.line("No MCP server is enabled.")
	}
	for _, c := range connections {
		name := bold(c.Profile + "/" + c.Name)
		if c.Status != "ok" {
			a.out.line("%s: %s", name, yellow(c.Status))
			continue
		}
		a.out.line("%s: %s, %s", name, green(c.Status), count(len(c.Tools), "tool"))
		var rows []row
		for _, tool := range c.Tools {
			about := oneLine(tool.Description)
			if !tool.Enabled {
				about = "(off in config.yaml) " + about
			}
			if !a.verbose {
				about = fitWidth(about, 50)
			}
			rows = append(rows, row{tool.Name, dim(about)})
		}
		a.out.table("  ", rows)
	}
}
