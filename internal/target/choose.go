package target

import (
	"errors"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// ErrNotFound is install.ErrNotFound.
var ErrNotFound = errors.New("does not exist")

// Choose returns the names that a user typed, in the order of all, or all of them
// if none was typed. An unknown one is an error that wraps [ErrNotFound].
func Choose(all, typed []string) ([]string, error) {
	chosen := map[string]bool{}
	for _, name := range typed {
		name = strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(all, name) {
			return nil, problem.New("profile %q %w", name, ErrNotFound).Hint("to see the profiles, run: hermes-distro list")
		}
		chosen[name] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return len(typed) > 0 && !chosen[name] }), nil
}
