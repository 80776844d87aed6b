package format

import "testing"

func TestEntriesAreComplete(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range Profile {
		if f.Path == "" || seen[f.Path] {
			t.Errorf("%q: each entry needs a path of its own", f.Path)
		}
		seen[f.Path] = true
		if (f.Compare != nil) != f.ByValue() || (f.Merge != nil) != f.ByValue() {
			t.Errorf("%s: Parse, Compare and Merge go together", f.Path)
		}
		if f.Live && !f.ByValue() {
			t.Errorf("%s: a live file needs a Merge", f.Path)
		}
		if f.HoldsKeys && (f.Mask == nil || f.Export == nil) {
			t.Errorf("%s: a file that holds keys needs a Mask and an Export", f.Path)
		}
	}
}
