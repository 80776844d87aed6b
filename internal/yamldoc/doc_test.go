package yamldoc

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

func parse(t testing.TB, text string) *Doc {
	t.Helper()
	d, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return d
}

func asJSON(m *keyed.Map) string {
	data, _ := m.MarshalJSON()
	return string(data)
}

func TestScalars(t *testing.T) {
	for text, want := range map[string]any{
		"": nil, "~": nil, "Null": nil, "nULL": "nULL",
		"yes": true, "On": true, "TRUE": true, "NO": false, "off": false, "oFF": "oFF",
		"y": "y", "N": "N", `"yes"`: "yes", "!!str no": "no", "!!bool 'Yes'": true,
		"010": int64(8), "08": "08", "0o10": "0o10", "0x1F": int64(31), "-0b11": int64(-3),
		"1_000": int64(1000), "12:30": int64(750), "03:00": "03:00", "1:60": "1:60", "!!int '7'": int64(7),
		"-9223372036854775808": int64(math.MinInt64), "9223372036854775808": keyed.BigInt("9223372036854775808"),
		"1.10": 1.1, "1.": 1.0, ".5": 0.5, "-.5": "-.5", "1e3": "1e3", "1.0e3": "1.0e3", "1.0e+3": 1000.0,
		"1:30.5": 90.5, "-.inf": math.Inf(-1), "!!float 1": 1.0, "1.2.3": "1.2.3",
		"2026-01-02": "2026-01-02", "2026-01-02T03:04:05Z": "2026-01-02T03:04:05Z",
	} {
		if got, err := ParseValue([]byte(text)); err != nil || got != want {
			t.Errorf("%s: got %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"":                             `{}`,
		"# nothing\n":                  `{}`,
		"---\n":                        `{}`,
		"null":                         `{}`,
		"\ufeffa: |\r\n  x\r\n":        `{"a":"x\n"}`,
		"\xff\xfea\x00:\x00 \x001\x00": `{"a":1}`,
		"a: 1\nb: 2\na: 3":             `{"a":3,"b":2}`,
		"404: x\non: y":                `{"404":"x","on":"y"}`,
		"'<<': 1":                      `{"<<":1}`,
		"a: &a {x: 1, z: 1}\nb: &b {x: 2, w: 2}\nc: {z: 3, <<: [*a, *b]}": `{"a":{"x":1,"z":1},"b":{"x":2,"w":2},"c":{"x":1,"w":2,"z":3}}`,
	} {
		if got := asJSON(parse(t, text).Root()); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestRootIsACopy(t *testing.T) {
	d := parse(t, "a: &a {x: 1}\nb: *a\n")
	root := d.Root()
	keyed.As[*keyed.Map](root, "a").Delete("x")
	if got := asJSON(root) + asJSON(d.Root()); got != `{"a":{},"b":{"x":1}}{"a":{"x":1},"b":{"x":1}}` {
		t.Errorf("got %s", got)
	}
}

func TestErrors(t *testing.T) {
	bomb := []byte("a0: &a0 [x, x, x, x, x, x, x, x]\n")
	for i := range 30 {
		bomb = fmt.Appendf(bomb, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 8))
	}
	for _, tc := range []struct {
		text string
		line int
		msg  string
	}{
		{"- hunter2\n", 1, "must be a mapping"},
		{"a: hunter2: x\n", 1, "mapping values"},
		{"a: 1\nb: hunter2: x\n", 2, "mapping values"},
		{"z: 1\na:\n  b:\n    c: 1\n    d: 2\n   e: hunter2\nf: 1\n", 6, "expected key"},
		{"a: 1\nb: 2\n\tc: hunter2\n", 3, "tab"},
		{"a: 1\nb: \"hunter2\nc: 2\n", 2, "end of stream"},
		{"a: 1\nb: [hunter2\nc: 2\n", 2, "expected ','"},
		{"a: 1\nb: *hunter2\nc: 1\n", 2, "quote"},
		{"a: 1\nb: !hunter2\n", 2, "quote"},
		{"a: 1\nb: !!int hunter2\n", 2, "tag"},
		{"a: 1\nb: {{hunter2}}\n", 2, "quote"},
		{"a: 1\nb: =\n", 2, "quoted"},
		{"a: 1\nb: hunter2\xff\nc: 1\n", 2, "UTF-8"},
		{"a: 1\n<<: hunter2\n", 2, "<<"},
		{"a: 1\n---\nb: 2\n", 2, "second document"},
		{"a: 1\nb: &b [*b]\n", 2, "themselves"},
		{"a: &a {<<: *a}\n", 1, "themselves"},
		{string(bomb), 6, "too much"},
		{"a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), 1, "deep"},
	} {
		_, err := Parse([]byte(tc.text))
		got, ok := errors.AsType[*keyed.SyntaxError](err)
		if !ok || got.Line != tc.line || !strings.Contains(got.Msg, tc.msg) || strings.Contains(got.Msg, "hunter2") {
			t.Errorf("%.60q: got %v, want line %d: %s", tc.text, err, tc.line, tc.msg)
		}
	}
}

func TestLinesAndDuplicates(t *testing.T) {
	d := parse(t, "# top\na: &a\n  x: 1\nl:\n  - p\n  - k: 1\n    k: 2\nm:\n  <<: *a\nz: 1\nz: 2\n")
	for path, want := range map[string]int{"a": 2, "a.x": 3, "a.x.deep": 3, "l.1.k": 7, "l.9": 4, "m.x": 3, "z": 11, "none": 0} {
		if got := d.Line(strings.Split(path, ".")...); got != want {
			t.Errorf("Line(%s) = %d, want %d", path, got, want)
		}
	}
	want := []Duplicate{{keyed.Path{"l", "1", "k"}, 7}, {keyed.Path{"z"}, 11}}
	if got := d.Duplicates(); !reflect.DeepEqual(got, want) {
		t.Errorf("duplicates = %v", got)
	}
}

func TestNodeKeepsScalarText(t *testing.T) {
	n, err := Node([]byte("\ufeff\nversion: 1.10\n"))
	if err != nil || n.Content[1].Value != "1.10" || n.Content[1].Line != 2 {
		t.Errorf("got %+v, %v", n, err)
	}
	if n, err := Node([]byte("---\n# nothing\n")); n != nil || err != nil {
		t.Errorf("an empty document gives %+v, %v", n, err)
	}
}

func TestEncode(t *testing.T) {
	const text = `name: café 😀
url: https://example.com/a?b=c#d
ref: ${KEY}
quoted:
  - "y"
  - "off"
  - "010"
  - "12:30"
  - "1e3"
  - "2026-01-02"
  - ""
  - "a: b"
  - "*x"
"404": 1.0
big: 1.0e+21
prompt: |
  One.

    Two.
jobs:
  - id: null
    args:
      - - -v
    env: {}
none: []
`
	if got := string(Encode(parse(t, text).Root())); got != text {
		t.Errorf("got\n%s", got)
	}
}

var awkwardStrings = []string{
	"", " ", "\n", "a\n\n", "\na", " a\nb", "a \n b \n", "a\n \nb", "a\r\nb", "a\tb", "\ta\n", "a\n# b", "a\n---\nb",
	"-", "- a", "---", "...", "?", "a:", "a #b", "a,b", "[a]", "it's", `"`, `\`, "<<", "=", "~", "0x_", "%a",
	"\x00", "\x7f", "\u0085", "a\u00a0", "a\u2028b\n", "\ufeffa", "👩\u200d💻\nb", strings.Repeat("k", 1100),
}

func TestEncodeRoundTrip(t *testing.T) {
	for _, s := range awkwardStrings {
		m := keyed.Of(s, s, "list", []any{s, keyed.Of(s, []any{s}), math.NaN(), math.Inf(1), 1e-7})
		if text := Encode(m); !keyed.Equal(parse(t, string(text)).Root(), m) {
			t.Errorf("%q does not survive in\n%s", s, text)
		}
	}
}
