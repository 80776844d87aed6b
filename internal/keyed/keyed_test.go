package keyed

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, text string) *Map {
	t.Helper()
	v, err := ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v.(*Map)
}

func compact(m *Map) string {
	data, _ := m.MarshalJSON()
	return string(data)
}

func TestMap(t *testing.T) {
	m := Of("b", int64(1), "a", Of("x", "y"), "c", nil)
	m.Set("b", int64(2))
	if got := m.Keys(); !slices.Equal(got, []string{"b", "a", "c"}) {
		t.Errorf("keys = %v", got)
	}
	if As[string](m, "a", "x") != "y" || As[string](m, "b") != "" || As[string](m, "b", "x") != "" {
		t.Error("As does not follow the path or the type")
	}
	if _, ok := m.Get("c"); !ok {
		t.Error("a null value reads as absent")
	}
	clone := m.Clone()
	As[*Map](m, "a").Set("x", "z")
	for _, k := range m.Keys() {
		m.Delete(k)
	}
	if got := compact(m) + compact(clone); got != `{}{"b":2,"a":{"x":"y"},"c":null}` {
		t.Errorf("emptied map and its clone = %s", got)
	}
}

func TestEqual(t *testing.T) {
	for _, tc := range []struct {
		a, b any
		want bool
	}{
		{Of("a", true, "b", nil), Of("b", nil, "a", true), true},
		{Of("a", nil), Of("b", nil), false},
		{(*Map)(nil), Of(), true},
		{nil, Of(), false},
		{int64(1), 1.0, true},
		{int64(1), "1", false},
		{math.NaN(), math.NaN(), true},
		{[]any{"a", "b"}, []any{"b", "a"}, false},
		{[]any{}, "", false},
		{BigInt("1"), "1", false},
	} {
		if Equal(tc.a, tc.b) != tc.want || Equal(tc.b, tc.a) != tc.want {
			t.Errorf("Equal(%v, %v) is not %v", tc.a, tc.b, tc.want)
		}
	}
}

func TestJSONRoundTrip(t *testing.T) {
	const text = `{
  "z": "<a> & \"é\"\n",
  "numbers": [
    9007199254740993,
    -123456789012345678901234567890,
    2.0,
    0.1,
    1e+300
  ],
  "a": {
    "list": [],
    "map": {},
    "null": null,
    "yes": true
  }
}
`
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, ",\n", ",\r\n")} {
		if got := string(JSON(parse(t, saved))); got != text {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestMarshalJSON(t *testing.T) {
	got, err := json.Marshal(struct{ M *Map }{Of("b", math.Inf(1), "a", BigInt("18446744073709551616"))})
	if err != nil || string(got) != `{"M":{"b":null,"a":18446744073709551616}}` {
		t.Errorf("got %s, %v", got, err)
	}
	if got := compact(parse(t, `{"a":1,"b":2,"a":3}`)); got != `{"a":3,"b":2}` {
		t.Errorf("duplicate keys give %s", got)
	}
}

func TestParseJSONErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "line 1: unexpected end of JSON input",
		"{\n\"a\": 1,\n}":       "line 3: JSON allows no comma before a closing bracket",
		"```json\n{}\n```":      "line 1: a markdown fence (```) was pasted with the text; delete it",
		"{\n// note\n}":         "line 2: JSON allows no comments",
		"{\"a\":\u00a01}":       "line 1: a no-break space, as pasted from a web page, stands where JSON needs a plain space",
		"{\n\"key\": hunter2}":  "line 2: invalid character looking for beginning of value",
		"{\n\"key\": 'single'}": "line 2: invalid character looking for beginning of value",
		"[\"a\nb\"]":            "line 1: invalid character in string literal",
		"{}\n{}":                "line 2: invalid character after top-level value",
		"[\n1e999]":             "line 2: number out of range",
		strings.Repeat("[", 300) + strings.Repeat("]", 300): "line 1: nested more than 200 levels deep",
	} {
		_, err := ParseJSON([]byte(text))
		if _, ok := errors.AsType[*SyntaxError](err); !ok || err.Error() != want {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
}

func TestApply(t *testing.T) {
	const start = `{"a":{"b":1},"l":[1,{"x":2}],"n":null}`
	for _, tc := range []struct {
		edit Edit
		want string
	}{
		{Edit{Path: Path{"a", "b"}, Value: "x"}, `{"a":{"b":"x"},"l":[1,{"x":2}],"n":null}`},
		{Edit{Path: Path{"p", "0"}}, `{"a":{"b":1},"l":[1,{"x":2}],"n":null,"p":{"0":null}}`},
		{Edit{Path: Path{"n", "k"}, Value: true}, `{"a":{"b":1},"l":[1,{"x":2}],"n":{"k":true}}`},
		{Edit{Path: Path{"l", "1", "x"}, Value: true}, `{"a":{"b":1},"l":[1,{"x":true}],"n":null}`},
		{Edit{Path: Path{"l", "2"}, Value: true}, `{"a":{"b":1},"l":[1,{"x":2},true],"n":null}`},
		{Edit{Path: Path{"l", "0"}, Delete: true}, `{"a":{"b":1},"l":[{"x":2}],"n":null}`},
		{Edit{Path: Path{"a", "b"}, Delete: true}, `{"a":{},"l":[1,{"x":2}],"n":null}`},
		{Edit{Path: Path{"l", "7"}, Delete: true}, start},
		{Edit{Path: Path{"l", "x"}, Delete: true}, start},
		{Edit{Path: Path{"n", "k"}, Delete: true}, start},
		{Edit{Path: Path{"p", "q"}, Delete: true}, start},
		{Edit{Value: true}, start},
	} {
		m := parse(t, start)
		if m.Apply(tc.edit); compact(m) != tc.want {
			t.Errorf("%+v: got %s", tc.edit, compact(m))
		}
	}
}

func TestApplyCopiesValues(t *testing.T) {
	m, value := Of(), Of()
	m.Apply(Edit{Path: Path{"a"}, Value: value}, Edit{Path: Path{"a", "b"}})
	if value.Len() != 0 {
		t.Error("a later edit changed the caller's value")
	}
}

func TestPathChildrenAreIndependent(t *testing.T) {
	parent := append(make(Path, 0, 4), "a")
	if b, c := parent.Child("b"), parent.Child("c"); b.String() != "a.b" || c.String() != "a.c" {
		t.Errorf("got %s and %s", b, c)
	}
}

func TestOverlay(t *testing.T) {
	const under = `{"a":{"x":1,"y":[1]},"b":1,"c":{"x":1}}`
	m := parse(t, under)
	got := Overlay(m, parse(t, `{"d":1,"a":{"y":[2]},"b":{"x":1},"c":null}`))
	if compact(got) != `{"a":{"x":1,"y":[2]},"b":{"x":1},"c":null,"d":1}` || compact(m) != under {
		t.Errorf("got %s from %s", compact(got), compact(m))
	}
}

func TestWalkEntersOnlyWhatIsAskedFor(t *testing.T) {
	var seen []string
	Walk(parse(t, `{"b": [1, {"c": 2}], "skip": {"d": 3}, "a": null}`), func(path Path, _ any) bool {
		seen = append(seen, path.String())
		return path.String() != "skip"
	})
	if want := []string{"", "b", "b.0", "b.1", "b.1.c", "skip", "a"}; !slices.Equal(seen, want) {
		t.Errorf("visited %q, want %q", seen, want)
	}
}
