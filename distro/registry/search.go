package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/revoked"
)

// searchTimeout is how long a search waits for a registry of which it has a copy.
const searchTimeout = 20 * time.Second

// Query is what to search for.
type Query struct {
	// Words all have to occur, in any letter case, in a profile's name,
	// description, keywords or skills. With none, every profile matches.
	Words []string
	// Offline reads the local copies without trying to refresh them.
	Offline bool
}

// Results is what a search found.
type Results struct {
	// Profiles has the best match first.
	Profiles []Match `json:"profiles"`
	// Offline names the registries whose local copy was not refreshed.
	Offline []string `json:"offline"`
	// Warnings are single lines about old copies and entries that were skipped.
	Warnings []string `json:"warnings"`
}

// Match is a profile that a search found.
type Match struct {
	Registry string `json:"registry"`
	Name     string `json:"name"`
	// Version is the highest stable one that is not yanked, if there is one.
	Version     string   `json:"version,omitempty"`
	Description string   `json:"description,omitempty"`
	Keywords    []string `json:"keywords,omitempty"`
	Skills      []string `json:"skills,omitempty"`
	// Revoked are the versions that the registry has revoked, highest first.
	Revoked []string `json:"revoked,omitempty"`

	score int
}

// Search looks through the local copies, after trying to refresh them. It fails
// only if no registry can be read at all.
func (s *Set) Search(ctx context.Context, q Query) (*Results, error) {
	members, err := s.members()
	if err != nil {
		return nil, err
	}
	if len(members) == 0 {
		return nil, problem.New("there is no registry to search").Hint(addHint)
	}
	copies := make([]localCopy, len(members))
	err = parallel.Each(ctx, parallel.Network, len(members), func(i int) error {
		copies[i] = s.localCopy(ctx, members[i], q.Offline)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(copies, func(c localCopy) bool { return c.err == nil }) {
		return nil, copies[0].err
	}

	words := strings.Fields(strings.ToLower(strings.Join(q.Words, " ")))
	r := &Results{Profiles: []Match{}, Offline: []string{}, Warnings: []string{}}
	var seen []revoked.Record
	for i, m := range members {
		c := copies[i]
		if c.err != nil {
			r.Warnings = append(r.Warnings, "skipped "+c.err.Error())
			continue
		}
		if c.stale != "" {
			r.Offline, r.Warnings = append(r.Offline, m.Name), append(r.Warnings, c.stale)
		}
		for _, fault := range c.each(func(e *Entry) {
			seen = append(seen, e.revocations(m)...)
			if score, ok := e.score(m.Name, words); ok {
				r.Profiles = append(r.Profiles, Match{m.Name, e.Name, e.latest(), e.Description, e.Keywords, e.Skills, e.revokedVersions(), score})
			}
		}) {
			r.Warnings = append(r.Warnings, fmt.Sprintf("registry %s: skipped %v", m.Name, fault))
		}
	}
	if err := s.remember(ctx, seen); err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.Profiles, func(a, b Match) int { return cmp.Or(b.score-a.score, strings.Compare(a.Name, b.Name)) })
	return r, nil
}

type localCopy struct {
	*contents
	stale string // a warning, if it was not refreshed
	err   error
}

func (s *Set) localCopy(ctx context.Context, m member, offline bool) (c localCopy) {
	tip, fetched, have := s.repo(m).LastTip()
	cause := errors.New("offline")
	if !offline {
		if have {
			var cancel func()
			ctx, cancel = context.WithTimeoutCause(ctx, searchTimeout, fmt.Errorf("no answer in %v", searchTimeout))
			defer cancel()
		}
		now, err := s.repo(m).Tip(ctx)
		if err == nil {
			c.contents, c.err = s.at(m, now)
			return c
		}
		if !have {
			return localCopy{err: m.failed(err)}
		}
		cause = cmp.Or(context.Cause(ctx), err)
	} else if !have {
		return localCopy{err: problem.New("registry %s: there is no local copy", m.Name).Hint("run: hermes-distro registry refresh")}
	}
	c.stale = fmt.Sprintf("registry %s: searching the local copy of %s (%v)", m.Name, fetched.Format("2006-01-02 15:04"), cause)
	c.contents, c.err = s.at(m, tip)
	return c
}

// searchable returns the texts that are searched, the least telling first.
func (e *Entry) searchable() []string {
	return []string{e.Description, strings.Join(e.Skills, " "), strings.Join(e.Keywords, " "), e.Name}
}

// score ranks a match by where each word is.
func (e *Entry) score(registry string, words []string) (total int, ok bool) {
	places := e.searchable()
	for _, word := range words {
		best := 0
		for i, text := range places {
			if strings.Contains(strings.ToLower(text), word) {
				best = i + 1
			}
		}
		if word == e.Name || word == registry+"/"+e.Name {
			best = 2 * len(places)
		}
		if best == 0 {
			return 0, false
		}
		total += best
	}
	return total, true
}
