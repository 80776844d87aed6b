package yamldoc

import (
	"strings"
	"testing"
)

func TestSlipsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"```yaml\na: 1\n```\n":                 "line 1: a markdown fence",
		"a: 1\r\n```\r\n":                      "line 2: a markdown fence",
		"a:\n\tb: 1\n":                         "line 2: the line is indented with a tab",
		"a:\n  b: 1\n  \tc: 2\n":               "line 3: the line is indented with a tab",
		"a:\u00a01\nb: 2\n":                    "line 1: a no-break space",
		"a: 1\nb:\u00a02\nc: 3\n":              "line 2: a no-break space",
		"a: 1\nb:\u00a02\n":                    "line 2: a no-break space",
		"a:\n\u00a0\u00a0- b: 1\n    c: 2\n":   "line 2: a no-break space",
		"a: |\n  b:\u00a0c\nd: @\n":            "line 3: found character",
		"a: |\n  ```\n  \tcode\n  ```\nb: @\n": "line 5: found character",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestStraySpace(t *testing.T) {
	for text, want := range map[string]int{
		"model:\n  default:\u00a0alpha\n":          2,
		"a: 1\nagent:\n\u00a0\u00a0max_turns: 1\n": 3,
		"toolsets:\n  -\u00a0web\n":                2,
		"a: 10\u00a0km\nb: 'c:\u00a0d'\n":          0,
		"a: Bonne question\u00a0:\u00a0oui\n":      0,
		"a: |\n  \u00a0b:\u00a0c\n":                0,
		"":                                         0,
	} {
		doc, err := Parse([]byte(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got := doc.StraySpace(); got != want {
			t.Errorf("%q: line %d, want %d", text, got, want)
		}
	}
}
