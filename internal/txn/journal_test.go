package txn

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

// A journal as version 1 writes it: "f" goes from "1" to "2".
const journalV1 = `{"version":1,"ops":[{"path":"f",` +
	`"old":{"id":"56a6051ca2b02b04ef92d5150c9ef600403cb1de","size":1},` +
	`"new":{"id":"d8263ee9860594d2806b0dfd1bfd17528b0ba2a4","size":1}}],"note":"bmV3"}`

var badJournals = map[string]string{
	`{"version":2,"ops":"of another shape"}`: "has version 2",
	``:                                       "damaged",
	journalV1[:60]:                           "damaged",
	`{}`:                                     "no version",
	`{"version":1,"keep":["xyz"]}`:           "damaged",
	`{"version":1,"ops":[{"path":"../f"}]}`:  "not a plain path",
	`{"version":1,"ops":[{"path":"/f"}]}`:    "not a plain path",
	`{"version":1,"ops":[{"path":"local/state/lock"}]}`: "state folder",
	`{"version":1,"ops":[{"path":"f"},{"path":"f"}]}`:   "twice",
	`{"version":1,"swapped":true,"skipped":["f"]}`:      "do not match",
}

func TestRecoverVersion1(t *testing.T) {
	dir := tree{"f": "1", state + "/journal": journalV1, state + "/staging/new-0": "2"}.write(t, t.TempDir())
	must(t, recoverWith(t, dir, disk{}))
	expect(t, dir, tree{"f": "2"}, objectsOf("1").with(tree{"lock": "", "receipt": "new", "history/skipped": "null"}))
}

func TestRecoverRefusesBadJournal(t *testing.T) {
	refused := func(records tree, want string) {
		dir := tree{"f": "1"}.write(t, t.TempDir())
		records.write(t, filepath.Join(dir, state))
		fails(t, recoverWith(t, dir, disk{}), want)
		expect(t, dir, tree{"f": "1"}, records)
	}
	for text, want := range badJournals {
		refused(tree{"lock": "", "journal": text, "staging/new-0": "2"}, want)
	}
	refused(tree{"lock": "", "journal": journalV1}, "staging folder is gone")
}

func FuzzJournal(f *testing.F) {
	f.Add([]byte(journalV1))
	for text := range badJournals {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		j, err := parseJournal(data, state)
		if err != nil {
			return
		}
		top, sep := filepath.FromSlash("/top"), string(filepath.Separator)
		for _, op := range j.Ops {
			name := filepath.Join(top, op.Path)
			if !strings.HasPrefix(name, top+sep) || strings.HasPrefix(name+sep, filepath.Join(top, state)+sep) {
				t.Fatalf("accepted %q", op.Path)
			}
		}
		written, err := json.Marshal(j)
		must(t, err)
		again, err := parseJournal(written, state)
		must(t, err)
		equal(t, "round trip", again, j)
	})
}
