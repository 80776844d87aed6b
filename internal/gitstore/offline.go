package gitstore

import (
	"context"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

type offlineKey struct{}

// Offline returns a context in which no remote is asked. Each offers the refs
// given for its location, and only what the store has can be read. The refs are
// not remembered beyond the context.
func Offline(ctx context.Context, offered map[string]*Refs) context.Context {
	return context.WithValue(ctx, offlineKey{}, offered)
}

// IsOffline reports whether ctx derives from Offline.
func IsOffline(ctx context.Context) bool { return ctx.Value(offlineKey{}) != nil }

// offered returns the refs that Offline gave the repository.
func (r *Repo) offered(ctx context.Context) (*Refs, error) {
	offered, _ := ctx.Value(offlineKey{}).(map[string]*Refs)
	if refs := offered[r.location]; refs != nil {
		return refs, nil
	}
	return nil, r.notOffered()
}

func (r *Repo) notOffered() error {
	return problem.New("cannot read %s: the bundle does not hold what is needed", r.location).
		Hint("if the store has lost the installed release, first sync with the lock and the bundle of that release")
}
