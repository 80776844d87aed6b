package main

import (
	"cmp"
	"fmt"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/deps"
)

// printProvenance says where the base and each borrowed skill came from.
func (a *app) printProvenance(p *install.Provenance) {
	if p == nil {
		return
	}
	if p.Unknown != "" {
		a.out.line("\n%s unknown (%s)", bold("Origins:"), clip(p.Unknown, 2*lineWidth))
		return
	}
	var rows []row
	if p.Base != nil {
		rows = append(rows, claimRow("base", *p.Base))
	}
	for _, s := range p.Skills {
		r := claimRow(s.Path, s.Claim)
		if s.Differs {
			r = append(r, yellow("differs from what was copied"))
		}
		rows = append(rows, r)
	}
	if rows != nil {
		a.out.line("\n%s %s", bold("Origins"), dim("(as the author states them)"))
		a.out.table("  ", rows)
	}
}

func claimRow(what string, c install.Claim) row {
	license := cmp.Or(c.License, "no licence")
	if license == deps.OtherLicense {
		license = "not a known open licence"
	}
	return row{clip(what, lineWidth), clip(c.Source, lineWidth), clip(cmp.Or(c.Version, fmt.Sprintf("commit %.7s", c.Commit)), 30), clip(license, 40)}
}
