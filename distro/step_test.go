package distro

import (
	"fmt"
	"testing"
)

func TestPassedNotesAreTheLastTwentyAndTakeOneFetch(t *testing.T) {
	u, repo := start(t)
	repo.Release("v1.0.0", bot("1.0.0"))
	installed := u.install(repo.URL()).Origin
	repo.Release("v1.0.1", bot("1.0.1"))
	passed := func() ([]VersionNotes, int, []string) {
		r := u.must(u.update(installed, ""))
		u.gitRan()
		notes, leftOut, err := r.PassedNotes(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return notes, leftOut, u.gitRan()
	}
	notes, leftOut, ran := passed()
	u.equal([]int{len(notes), leftOut, len(ran)}, []int{0, 0, 0})

	for patch := 2; patch <= 22; patch++ {
		repo.Git("tag", "-a", "-m", fmt.Sprint("Fix ", patch), fmt.Sprint("v1.0.", patch))
	}
	repo.Release("v1.1.0", bot("1.1.0"))
	notes, leftOut, ran = passed()
	u.equal([]int{len(notes), leftOut}, []int{19, 3})
	u.equal([]VersionNotes{notes[0], notes[18]}, []VersionNotes{{"1.0.22", "Fix 22"}, {"1.0.4", "Fix 4"}})
	u.equal(ran, []string{"fetch"})
}
