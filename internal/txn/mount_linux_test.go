package txn

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/mounttest"
)

func TestDeathAtEveryStepOnMounts(t *testing.T) {
	if !mounttest.InNamespace(t) {
		return
	}
	before := tree{"file": "file 1", "volume/edit": "edit 1", "volume/old/gone": "gone"}
	after := tree{"file": "#!file 2", "volume/edit": "#!edit 2", "volume/new/added": "added"}
	records := tree{"lock": "", "receipt": "new", "history/skipped": "null"}.with(objectsOf("file 1", "edit 1", "gone", "kept"))
	newDir := scratch(t)
	for _, portable := range []bool{false, true} {
		for n, more := 0, true; more; n++ {
			dir := before.write(t, newDir())
			mounttest.Bind(t, filepath.Join(dir, "file"))
			mounttest.Bind(t, filepath.Join(dir, "volume"))
			seen := 0 // a torn write is the next test's
			k, hit := death.when(portable, func(step, _ string) bool { seen++; return seen > n && step != "write" })
			_, err := change(t, dir, k, diff(before, after), after)
			more = *hit
			must(t, recoverWith(t, dir, disk{portable: portable}))
			if err != nil && !errors.Is(err, ErrUnfinished) {
				equal(t, "files", read(t, dir), before)
			} else {
				expect(t, dir, after, records)
			}
		}
	}
}

func TestRecoveryTellsATornMountFromAnEditedOne(t *testing.T) {
	if !mounttest.InNamespace(t) {
		return
	}
	before, after := tree{"file": "old text"}, tree{"file": "new text"}
	for left, want := range map[string]string{"": "new text", "new t": "new text", "my text": "my text"} {
		dir := before.write(t, t.TempDir())
		file := filepath.Join(dir, "file")
		mounttest.Bind(t, file)
		k, _ := death.when(false, func(step, path string) bool { return step == "write" && path == file })
		if _, err := change(t, dir, k, diff(before, after), after); !errors.Is(err, ErrUnfinished) {
			t.Fatal(err)
		}
		must(t, os.WriteFile(file, []byte(left), 0o600))
		must(t, recoverWith(t, dir, disk{}))
		equal(t, "files", read(t, dir), tree{"file": want})
	}
}
