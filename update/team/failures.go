package team

import (
	"errors"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// flagsInTheFile follows advice that was written for install and update.
const flagsInTheFile = "in the team file, --ref is the entry's ref, and --path is the //FOLDER of its source"

func namesAFlag(advice string) bool {
	return strings.Contains(advice, "--ref") || strings.Contains(advice, "--path")
}

// inTeamTerms explains the flags that a failure suggests and sync lacks.
func inTeamTerms(err error) error {
	if _, hints := problem.Advice(err); !slices.ContainsFunc(hints, namesAFlag) {
		return err
	}
	return flatten(err).Hint(flagsInTheFile)
}

// joined gives the first failure, followed by the others as details. Each keeps
// its own details below it, and no hint is lost.
func joined(failures []error) error {
	failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	if len(failures) == 0 {
		return nil
	}
	all := flatten(failures[0])
	for _, err := range failures[1:] {
		details, hints := problem.Advice(err)
		all = all.Detail("also " + err.Error())
		for _, detail := range details {
			all = all.Detail("  " + detail)
		}
		for _, hint := range hints {
			if _, given := problem.Advice(all); !slices.Contains(given, hint) {
				all = all.Hint("%s", hint)
			}
		}
	}
	return all
}

// flatten gives err with its advice in one place, so that more comes after it.
func flatten(err error) *problem.Error {
	details, hints := problem.Advice(err)
	flat := problem.New("%w", kindError{err}).Detail(details...)
	for _, hint := range hints {
		flat = flat.Hint("%s", hint)
	}
	return flat
}

// kindError has the text and the kind of an error, without its advice.
type kindError struct{ err error }

func (k kindError) Error() string { return k.err.Error() }

func (k kindError) Is(target error) bool { return errors.Is(k.err, target) }
