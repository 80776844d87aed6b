package registry

import (
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
)

func TestARevocationCoversTheCommit(t *testing.T) {
	w := newWorld(t)
	w.publish("1.0.0", "")
	bad := w.publish("1.1.0", "")
	w.apply(w.set().PlanRevoke(t.Context(), "acme/bot", "1.1.0", "it leaks\nghp_token", ""))

	w.retag("v1.2.0", "")
	w.refused(errOf(w.set().PlanRelease(t.Context(), w.publication("1.2.0"))), "has revoked commit")
	w.refused(errOf(w.set().PlanRelease(t.Context(), w.publication("1.1.0"))), "has revoked commit")
	w.list("1.2.0", bad)
	w.edit("tag: v1.1.0", "tag: v1.1.0\n    yanked: false")
	for _, ref := range []string{"1.1.0", "1.2.0", bad[:8]} {
		w.refused(errOf(w.resolve("bot#"+ref, distro.ResolveOptions{})), "is revoked: it leaks ghp_token")
	}
	w.equal(w.install("bot").Version, "1.0.0")
}

func TestARevocationOnABranchIsNotRemembered(t *testing.T) {
	w := newWorld(t)
	w.publish("1.0.0", "")
	w.apply(w.set().PlanRevoke(t.Context(), "acme/bot", "1.0.0", "a proposal", "review"))
	w.equal(w.install("bot").Version, "1.0.0")
}

func TestTheWayOutOfARevokedRelease(t *testing.T) {
	w := newWorld(t)
	w.publish("1.0.0", "")
	w.publish("1.1.0", "")
	old := w.install("bot").Origin
	w.publish("2.0.0", "")
	w.apply(w.set().PlanRevoke(t.Context(), "acme/bot", "1.1.0", "it leaks", ""))
	w.bot.Git("tag", "-d", "v1.1.0")
	noMajor := distro.ResolveOptions{Installed: &old, NoMajor: true}

	up := w.updated(old)
	w.equal([]any{up.Version, up.Replaces.Revoked, up.IsReturn(old)}, []any{"2.0.0", "it leaks", false})
	down, err := w.resolve("acme/bot", noMajor)
	w.ok(err)
	w.equal([]any{down.Version, down.Newer, down.IsReturn(old)}, []any{"1.0.0", "2.0.0", true})

	w.apply(w.set().PlanYank(t.Context(), "acme/bot", "1.0.0", ""))
	w.refused(errOf(w.resolve("acme/bot", noMajor)), "it leaks", "--no-major allow no good release")
}
