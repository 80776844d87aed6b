package team

import (
	"context"
	"errors"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/revoked"
)

// Explain adds to the error that stopped the sync which members still hold a revoked
// release, and how to recall those alone. It returns nil for nil.
func (p *Plan) Explain(ctx context.Context, err error) error {
	return p.entries.explain(ctx, p.home, err)
}

func (all entries) explain(ctx context.Context, home *distro.Home, err error) error {
	if _, said := errors.AsType[revoked.Record](err); err == nil || said {
		return err
	}
	var holders []string
	for _, e := range all {
		profile, openErr := install.Open(ctx, home, e.target)
		if openErr != nil {
			continue
		}
		if reason, _ := profile.Revoked(); reason != "" { // err is the failure to report
			holders, err = append(holders, e.name), revoked.StillHeld(err, e.target, reason)
		}
	}
	if len(holders) == 0 || len(holders) == len(all) {
		return err
	}
	return problem.New("%w", err).Inherit(err).Hint("if another entry holds up the recall, add: --only %s", strings.Join(holders, ","))
}
