package blob

import (
	"bytes"
	"testing"
)

func TestCacheKeepsOnlySmallContents(t *testing.T) {
	for size, kept := range map[int]bool{0: true, maxCached: true, maxCached + 1: false, 3 * maxCached: false} {
		source, want := Memory{}, bytes.Repeat([]byte("a"), size)
		id, cache := source.Add(want).ID, &Cache{Source: source}
		if got, err := Read(cache, id); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%d bytes: read %d, %v", size, len(got), err)
		}
		clear(source)
		if got, err := Read(cache, id); kept != (err == nil && bytes.Equal(got, want)) {
			t.Errorf("%d bytes: read %d again, %v", size, len(got), err)
		}
	}
}
