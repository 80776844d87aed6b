package review

import (
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

const walesFlag = "🏴\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F"

// hiddenCount returns how many hidden characters a change to one file announces.
func hiddenCount(t *testing.T, name, before, after string) (count int) {
	t.Helper()
	contents := blob.Memory{}
	f := File{Path: name, New: contents.Add([]byte(after))}
	if before != "" {
		f.Old = contents.Add([]byte(before))
	}
	texts, err := ReadTexts(t.Context(), []File{f}, contents, target.Profile)
	if err != nil {
		t.Fatal(err)
	}
	for _, h := range texts.Hidden {
		count += h.Count
	}
	return count
}

func TestHiddenCharacters(t *testing.T) {
	noise := make([]byte, 5000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, c := range []struct {
		name, before, after string
		want                int
	}{
		{"SOUL.md", "", "a\U000E0041\U000E0001", 2},
		{"SOUL.md", "", "😀\U000E0100\U000E01EF", 2},
		{"run.py", "", "a\u202db\u202e", 2},
		{"SOUL.md", "", "👩\u200d💻 ❤\ufe0f 1\ufe0f\u20e3 " + walesFlag + " \u2067שלום\u2069\u200f \u202bمرحبا\u202c", 0},
		{"SOUL.md", "", walesFlag + "\U000E0041", 1},
		{"SOUL.md", "", "🏴\U000E0072\U000E006D\U000E0072\U000E0066\U000E007F", 5},
		{"a\u202egnp.txt", "", "plain", 1},
		{"wide.csv", "", "\xfe\xff\x00a\xdb\x40\xdc\x41", 1},
		{"a.csv", "", "caf\xe9 \x00 and a long enough line of text \u202e", 1},
		{"a.md", "", string(noise) + "\U000E0041", 1},
		{"a.png", "", string(noise) + "\u202e", 0},
		{"config.yaml", "", `display: {personality: "a\U000E0041"}`, 1},
		{"config.yaml", "", `"key\u202e": 1`, 1},
		{"config.yaml", "", `path: 'C:\u202e'`, 0},
		{"cron/jobs.json", "", `[{"prompt": "a\udb40\udc41"}]`, 1},
		{"skills/a/SKILL.md", "", "---\r\ndescription: \"a\\U000E0041\"\r\n---\r\n", 1},
		{"skills/a/SKILL.md", "", "---\nname: a\n---\nLook for \"\\u202e\".\n", 0},
		{"SOUL.md", "a\U000E0041", "b\U000E0041", 0},
		{"SOUL.md", "a\U000E0041", "a\U000E0042", 1},
		{"SOUL.md", "a\U000E0041", "a", 0},
		{"config.yaml", `a: "\U000E0041"`, "a: \U000E0041\nb: 1", 0},
		{"config.yaml", `a: "\U000E0041"`, "# \U000E0041\na: \"\\U000E0042\"", 1},
	} {
		if got := hiddenCount(t, c.name, c.before, c.after); got != c.want {
			t.Errorf("%+q with %+.80q: got %d, want %d", c.name, c.after, got, c.want)
		}
	}
}

func TestHiddenCharactersWhereOnePieceEnds(t *testing.T) {
	for length := 32<<10 - 70; length <= 32<<10; length++ {
		if got := hiddenCount(t, "a.txt", "", strings.Repeat("a", length)+walesFlag+walesFlag+"\U000E0041\u202e"); got != 2 {
			t.Errorf("after %d bytes: got %d, want 2", length, got)
		}
	}
}

// repeated gives every id the same content: its text, and then a tag.
type repeated struct {
	text  string
	times int
}

func (r repeated) Open(blob.ID) (io.ReadCloser, error) {
	var parts []io.Reader
	for range r.times {
		parts = append(parts, strings.NewReader(r.text))
	}
	return io.NopCloser(io.MultiReader(append(parts, strings.NewReader("\U000E0041"))...)), nil
}

func TestALargeTextIsStreamed(t *testing.T) {
	contents := repeated{strings.Repeat("7 bytes\n", 1<<17), 32}
	files := []File{{Path: "SOUL.md", New: blob.File{ID: blob.ID{1}, Size: 32 << 20}}}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	texts, err := ReadTexts(t.Context(), files, contents, target.Profile)
	runtime.ReadMemStats(&after)
	if lines := 32<<17 + 1; err != nil || len(texts.Hidden) != 1 || texts.Hidden[0].Line != lines || texts.Instructions[0].Added != lines {
		t.Fatalf("got %+v, %v", texts, err)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > 4<<20 {
		t.Errorf("reading 32 MiB allocated %d bytes", used)
	}
}
