package problem

import "errors"

// ErrOvertaken marks a plan that is void because another process changed the
// profile first. Nothing was written, and a new plan starts from that change.
var ErrOvertaken = errors.New("changed by another process")

// maxTurns is how often a process lets others go first.
const maxTurns = 20

// InTurn calls try again for as long as another process overtakes it.
func InTurn[T any](try func() (T, error)) (result T, err error) {
	for range maxTurns {
		if result, err = try(); !errors.Is(err, ErrOvertaken) {
			break
		}
	}
	return result, err
}
