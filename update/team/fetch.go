package team

import (
	"context"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
)

// fetchShared fetches for all the entries of one repository at once, where each
// would else make its own requests. Names have no location yet, and may share one.
func (all entries) fetchShared(ctx context.Context, home *distro.Home, at paths, opts Options) {
	users := map[string]int{}
	for _, e := range all {
		users[e.src.Location]++
	}
	sharing := slices.DeleteFunc(slices.Clone(all), func(e *entry) bool {
		return e.handMade || users[e.src.Location] < 2 || distro.IsOnDisk(e.src.Location)
	})
	gitstore.Gather(ctx, len(sharing), func(ctx context.Context, i int) {
		scratch := *sharing[i] // choose sets the pin
		var installed *distro.Origin
		if profile, err := install.Open(ctx, home, scratch.target); err == nil && profile.Receipt != nil {
			installed = &profile.Receipt.Origin
		}
		_, _ = planner{entry: &scratch, home: home, at: at, opts: opts}.choose(ctx, installed) // the real choice reports
	})
}
