package text

import "testing"

func TestDecode(t *testing.T) {
	for name, tc := range map[string]struct{ in, want string }{
		"empty":         {"", ""},
		"short":         {"a", "a"},
		"plain":         {"né\r\n", "né\r\n"},
		"not UTF-8":     {"caf\xe9 \xff", "caf\xe9 \xff"},
		"mark":          {"\ufeffné", "né"},
		"only a mark":   {"\ufeff", ""},
		"UTF-16 little": {"\xff\xfen\x00\xe9\x00\x3d\xd8\x00\xde", "né😀"},
		"UTF-16 big":    {"\xfe\xff\x00n\x00\xe9", "né"},
		"UTF-16 cut":    {"\xff\xfen\x00\xe9", "n\ufffd"},
	} {
		if got := string(Decode([]byte(tc.in))); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}
