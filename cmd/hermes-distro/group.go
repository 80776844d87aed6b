package main

import (
	"fmt"
	"strings"
)

// group is the members that have a key in common, and their names.
type group[K comparable, M any] struct {
	key     K
	names   []string
	members []M
}

// groups are in the order in which their keys first appeared. The zero value is empty.
type groups[K comparable, M any] struct {
	all   []*group[K, M]
	byKey map[K]*group[K, M]
}

func (s *groups[K, M]) add(key K, name string, member M) {
	if s.byKey == nil {
		s.byKey = map[K]*group[K, M]{}
	}
	g := s.byKey[key]
	if g == nil {
		g = &group[K, M]{key: key}
		s.byKey[key], s.all = g, append(s.all, g)
	}
	g.names, g.members = append(g.names, name), append(g.members, member)
}

// someOf lists the first few names, or all with -v or if only one would be left out.
func (a *app) someOf(names []string, few int) string {
	if a.verbose || len(names) <= few+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
