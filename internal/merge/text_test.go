package merge

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestText(t *testing.T) {
	for _, tc := range []struct {
		name, base, mine, theirs string
		prefer                   Side
		want                     string
		conflicts                int
	}{
		{"apart", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", Neither, "A\nb\nC\n", 0},
		{"same edit", "a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", Neither, "A\nb\nC\n", 0},
		{"same insert among repeats", "a\n\nb\n\nc\n", "A\n\nb\n\nx\n\nc\n", "a\n\nb\n\nx\n\nc\n", Neither, "A\n\nb\n\nx\n\nc\n", 0},
		{"touching", "a\nb\n", "A\nb\n", "a\nB\n", Mine, "A\nb\n", 1},
		{"prefer mine", "a\nb\nc\n", "1\nb\nc\n", "2\nb\nC\n", Mine, "1\nb\nC\n", 1},
		{"prefer theirs", "a\nb\nc\n", "1\nb\nC\n", "2\nb\nc\n", Theirs, "2\nb\nC\n", 1},
		{"two conflicts", "a\nb\nc\n", "1\nb\n1\n", "b\n2\n", Theirs, "b\n2\n", 2},
		{"markers", "", "a\n1\nz\n", "a\n2\nz\n", Neither, "a\n<<<<<<< mine\n1\n=======\n2\n>>>>>>> theirs\nz\n", 1},
		{"markers without final newline", "a", "1", "2", Neither, "<<<<<<< mine\n1\n=======\n2\n>>>>>>> theirs", 1},
		{"mine converted", "a\nb\n", "a\r\nb\r\n", "a\nB\nc\n", Neither, "a\r\nB\r\nc\r\n", 0},
		{"theirs converted", "a\r\nb\r\n", "A\r\nb\r\n", "a\nb\n", Neither, "A\nb\n", 0},
		{"mixed endings stay", "a\nb\r\nc\n", "A\nb\r\nc\n", "a\nb\r\nC\n", Neither, "A\nb\r\nC\n", 0},
		{"final newline added", "a\nb", "a\nb\n", "a\nB", Neither, "a\nB\n", 0},
		{"appended without final newline", "a\nb", "A\nb", "a\nb\nc", Neither, "A\nb\nc", 0},
		{"byte order mark", "a\nb\n", "\ufeffa\nb\n", "A\nb\n", Neither, "\ufeffA\nb\n", 0},
		{"not UTF-8", "\xe9\nb\n\xfe\n", "\xe8\nb\n\xfe\n", "\xe9\nb\n\xff\n", Neither, "\xe8\nb\n\xff\n", 0},
		{"emptied", "a\n", "", "a\n", Neither, "", 0},
	} {
		got, conflicts := Text([]byte(tc.base), []byte(tc.mine), []byte(tc.theirs), tc.prefer)
		if string(got) != tc.want || conflicts != tc.conflicts {
			t.Errorf("%s: got %q with %d conflicts", tc.name, got, conflicts)
		}
		if HasMarkers(got) != (conflicts > 0 && tc.prefer == Neither) {
			t.Errorf("%s: HasMarkers is wrong about %q", tc.name, got)
		}
	}
}

func TestPredicates(t *testing.T) {
	if !IsText(make([]byte, 0)) || IsText([]byte("a\x00")) || IsText(bytes.Repeat([]byte("a"), MaxText+1)) {
		t.Error("IsText")
	}
	same := func(a, b string) bool { return SameText([]byte(a), []byte(b)) }
	if !same("a\r\nb\n", "a\nb\r\n") || same("a\n", "a \n") || same("\x00\r\n", "\x00\n") || !same("\x00", "\x00") {
		t.Error("SameText")
	}
	if HasMarkers([]byte("Title\n=======\n<<<<<<< HEAD\n>>>>>>> topic\n")) {
		t.Error("HasMarkers objects to a text about git")
	}
	if got := Distance([]byte("a\nb\nc\n"), []byte("a\r\nB\r\nc\r\nd\r\n")); got != 3 {
		t.Errorf("Distance = %d", got)
	}
}

// prose returns lines like a skill's, of which about half are blank or repeated.
func prose(r *rand.Rand, n int) []string {
	common := []string{"\n", "\n", "\n", "\n", "```\n", "```bash\n", "---\n", "}\n", "## Usage\n", "- Check the result.\n"}
	lines := make([]string, n)
	for i := range lines {
		if lines[i] = fmt.Sprintf("Sentence %d.\n", r.Uint32()); r.IntN(2) == 0 {
			lines[i] = common[r.IntN(len(common))]
		}
	}
	return lines
}

// revise inserts, deletes, replaces or copies lines in up to three places.
func revise(r *rand.Rand, lines []string) []string {
	for range 1 + r.IntN(3) {
		i := r.IntN(len(lines) + 1)
		j := min(i+r.IntN(4), len(lines))
		added := prose(r, r.IntN(4))
		if k := r.IntN(len(lines) + 1); r.IntN(6) == 0 {
			added = lines[k:min(k+3, len(lines))]
		}
		lines = slices.Concat(lines[:i], added, lines[j:])
	}
	return lines
}

func join(lines []string) []byte { return []byte(strings.Join(lines, "")) }

func TestTextAgreesWithGit(t *testing.T) {
	if testing.Short() {
		t.Skip("runs git a thousand times")
	}
	const rounds = 1000
	r, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	env := gittest.Environ(dir)
	var clean, sameText, sameVerdict int
	for range rounds {
		base := prose(r, 20+r.IntN(100))
		shared := base
		if r.IntN(5) == 0 {
			shared = revise(r, base)
		}
		mine, theirs := join(revise(r, shared)), join(revise(r, shared))
		for name, data := range map[string][]byte{"base": join(base), "mine": mine, "theirs": theirs} {
			if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		cmd := exec.CommandContext(t.Context(), "git", "merge-file", "-p", "mine", "base", "theirs")
		cmd.Dir, cmd.Env = dir, env
		want, err := cmd.Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() > 127) {
			t.Fatal(err)
		}
		got, conflicts := Text(join(base), mine, theirs, Neither)
		if (conflicts == 0) == (err == nil) {
			sameVerdict++
		}
		if conflicts == 0 || err == nil {
			clean++
			if bytes.Equal(got, want) {
				sameText++
			}
		}
	}
	t.Logf("same text in %d of the %d merges that either finds clean; same verdict in %d of %d", sameText, clean, sameVerdict, rounds)
	if sameText*100 < clean*99 || sameVerdict*100 < rounds*99 || clean < rounds/2 {
		t.Error("agreement is under 99%")
	}
}

// numbered returns lines that are all different.
func numbered(n int) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintln(i)
	}
	return lines
}

func TestLargeTextsMerge(t *testing.T) {
	if testing.Short() {
		t.Skip("merges 70,000 lines")
	}
	base := numbered(70_000)
	edit := func(lines []string, offset int) []string {
		lines = slices.Clone(lines)
		for i := offset; i+1 < len(lines); i += 100 {
			lines[i], lines[i+1] = lines[i+1], lines[i]
		}
		return lines
	}
	got, conflicts := Text(join(base), join(edit(base, 10)), join(edit(base, 60)), Neither)
	if conflicts != 0 || !bytes.Equal(got, join(edit(edit(base, 10), 60))) {
		t.Errorf("wrong merge, with %d conflicts", conflicts)
	}
}

// rewrites returns pairs of large texts with little order in common.
func rewrites() map[string][2][]string {
	r := rand.New(rand.NewPCG(3, 4))
	shuffled := numbered(20_000)
	r.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	reversed := numbered(maxExact / 2)
	slices.Reverse(reversed)
	return map[string][2][]string{
		"shuffled": {numbered(20_000), shuffled},
		"prose":    {prose(r, 20_000), prose(r, 20_000)},
		"repeats":  {slices.Repeat([]string{"a\n", "b\n"}, 10_000), slices.Repeat([]string{"b\n", "b\n", "a\n"}, 10_000)},
		"reversed": {numbered(maxExact / 2), reversed},
	}
}

func TestHunksOfRewritesAreCorrect(t *testing.T) {
	for name, pair := range rewrites() {
		a, b := pair[0], pair[1]
		var got []string
		done := 0
		for _, h := range diff(a, b) {
			got, done = append(append(got, a[done:h.a0]...), b[h.b0:h.b1]...), h.a1
		}
		if !slices.Equal(append(got, a[done:]...), b) {
			t.Errorf("%s: the hunks do not lead to the new text", name)
		}
	}
}

func BenchmarkRewrite(b *testing.B) {
	for name, pair := range rewrites() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				diff(pair[0], pair[1])
			}
		})
	}
}

func TestUnified(t *testing.T) {
	for _, tc := range []struct{ a, b, want string }{
		{"a\n", "a\n", ""},
		{"\x00", "a", "Binary files old and new differ\n"},
		{"", "a", "--- old\n+++ new\n@@ -0,0 +1 @@\n+a\n\\ No newline at end of file\n"},
		{"1\n2\n3\n4\n5\n", "1\n2\n3\n4\nV\n", "--- old\n+++ new\n@@ -2,4 +2,4 @@\n 2\n 3\n 4\n-5\n+V\n"},
	} {
		if got := Unified("old", "new", []byte(tc.a), []byte(tc.b)); got != tc.want {
			t.Errorf("%q to %q: got %q", tc.a, tc.b, got)
		}
	}
}

func TestUnifiedAppliesWithGit(t *testing.T) {
	r, repo := rand.New(rand.NewPCG(5, 6)), gittest.New(t)
	save := func(lines []string) []byte {
		switch data := join(lines); r.IntN(6) {
		case 0:
			return bytes.TrimSuffix(data, []byte("\n"))
		case 1:
			return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
		default:
			return data
		}
	}
	before, after := gittest.Files{}, map[string][]byte{"new": []byte("a\n")}
	var patch strings.Builder
	patch.WriteString(Unified("/dev/null", "b/new", nil, after["new"]))
	for i := range 200 {
		name, lines := fmt.Sprintf("notes é %d.md", i), prose(r, r.IntN(60))
		a, b := save(lines), save(revise(r, lines))
		before[name], after[name] = string(a), b
		patch.WriteString(Unified("a/"+name, "b/"+name, a, b))
	}
	before["patch"] = patch.String()
	before.Write(t, repo.Dir)
	repo.Git("apply", "--whitespace=nowarn", "patch")
	for name, want := range after {
		if got, err := os.ReadFile(filepath.Join(repo.Dir, name)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestUnifiedQuotesNames(t *testing.T) {
	got := Unified("a/x\n+y", `b/"`, nil, []byte("a\n"))
	if !strings.HasPrefix(got, `--- "a/x\012+y"`+"\n"+`+++ "b/\042"`+"\n") {
		t.Errorf("got %q", got)
	}
}
