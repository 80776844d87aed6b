package gitstore

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
)

type (
	failuresKey struct{}
	wantsKey    struct{}
)

// Together returns a context for work on many profiles. In it, a remote that is
// down or refuses the sign-in is not asked again, and so is waited for only once.
func Together(ctx context.Context) context.Context {
	return context.WithValue(ctx, failuresKey{}, &sync.Map{})
}

// unlessDown calls ask, or repeats the failure that it would meet.
func (r *Repo) unlessDown(ctx context.Context, ask func() ([]byte, error)) ([]byte, error) {
	failures, together := ctx.Value(failuresKey{}).(*sync.Map)
	if !together {
		return ask()
	}
	if err, failed := failures.Load(r); failed {
		return nil, err.(error)
	}
	out, err := ask()
	if IsOutage(err) {
		failures.Store(r, err)
	}
	return out, err
}

// IsOutage reports whether err says nothing of what a remote holds, because the
// remote could not be asked.
func IsOutage(err error) bool {
	return slices.Contains([]gitcmd.Cause{
		gitcmd.TimedOut, gitcmd.Busy, gitcmd.Unreachable, gitcmd.SignIn, gitcmd.HostKey, gitcmd.SSHKey, gitcmd.Certificate,
	}, gitcmd.CauseOf(err))
}

// wants is what a rehearsal would have fetched.
type wants struct {
	mu   sync.Mutex
	refs map[*Repo][]Ref
}

var errRehearsal = errors.New("not fetched yet")

func (w *wants) add(r *Repo, refs []Ref) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.refs[r] = append(w.refs[r], refs...)
	return errRehearsal
}

// Gather fetches what n jobs will need, with one request to each remote for all
// of them. It finds that out by rehearsing each job in a context where Fetch
// notes its refs and fails. Failures are left for the real run to meet.
func Gather(ctx context.Context, n int, rehearse func(ctx context.Context, i int)) {
	const rounds = 3 // the default branch, the tag that it points to, and others if that one is unusable
	for range rounds {
		w := &wants{refs: map[*Repo][]Ref{}}
		noting := context.WithValue(ctx, wantsKey{}, w)
		_ = parallel.Each(ctx, parallel.Network, n, func(i int) error {
			rehearse(noting, i)
			return nil
		})
		repos := slices.Collect(maps.Keys(w.refs))
		err := parallel.Each(ctx, parallel.Network, len(repos), func(i int) error { return repos[i].Fetch(ctx, w.refs[repos[i]]...) })
		if err != nil || len(repos) == 0 {
			return
		}
	}
}
