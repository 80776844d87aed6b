package hermes

import (
	"errors"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func TestParseEnv(t *testing.T) {
	got := ParseEnv([]byte("\ufeffA=1\r\n# B=2\n export C = x y # c\nD=x#y\nE='${A}' # c\nF=\"a\\\"\\n\nG=b\"\nA=3\njunk\nH=\"x\" y\nJ=1\nJ\nI=  # fill in"))
	expect.Equal(t, "values", got, map[string]string{"A": "3", "C": "x y", "D": "x#y", "E": "${A}", "F": "a\"\n\nG=b", "I": ""})
	expect.Equal(t, "UTF-16", ParseEnv([]byte("\xff\xfeA\x00=\x001\x00")), map[string]string{"A": "1"})
	expect.Equal(t, "blank file", ParseEnv(BlankEnv()), map[string]string{})
}

// envEdits maps a file to the same file with A set to new.
var envEdits = map[string]string{
	"":                            "A=new\n",
	"\ufeff":                      "\ufeffA=new\n",
	"\ufeffA=old\r\nB=\xff\r\n":   "\ufeffA=new\r\nB=\xff\r\n",
	"  export A = 'old' # c\nB=1": "  export A = new\nB=1",
	"A=  # fill in\n":             "A=new\n",
	"A=1\nA\n":                    "A=1\nA\nA=new\n",
	"A=1\nAA=2\nA=3":              "A=1\nAA=2\nA=new",
	"# A=1\r\nB=2":                "# A=1\r\nB=2\r\nA=new\r\n",
	"A=\"one\ntwo\"\nB=2\n":       "A=new\nB=2\n",
	"B='one\nA=two'\n":            "B='one\nA=two'\nA=new\n",
	"A=\"open\n":                  "A=\"open\nA=new\n",
}

func TestSetEnv(t *testing.T) {
	for before, want := range envEdits {
		got, err := SetEnv([]byte(before), "A", "new")
		expect.NoError(t, err)
		expect.Equal(t, before, string(got), want)
	}
	for value, want := range map[string]string{
		`x y\z$B`: `x y\z$B`, "": "", "a#b": `"a#b"`, " é": `" é"`, `{"a":1}`: `'{"a":1}'`, `'"\`: `"'\"\\"`,
	} {
		got, err := SetEnv(nil, "A", value)
		expect.NoError(t, err)
		expect.Equal(t, value, string(got), "A="+want+"\n")
	}
}

func TestSetEnvRefuses(t *testing.T) {
	for _, c := range []struct{ file, name, value, why string }{
		{"", "A", "hush\nB=1", "one line"},
		{"", "A", "hush\u2028", "one line"},
		{"", "A", "hush${B}", "expand"},
		{"", "A_KEY", "hushé", "ASCII"},
		{"", "A=hush", "", "name"},
		{"\xff\xfeB\x00", "A", "hush", "UTF-16"},
		{"B=\"open\n", "A", "hush#", "never closed"},
	} {
		_, err := SetEnv([]byte(c.file), c.name, c.value)
		expect.Error(t, c.value, err, c.why)
		if err != nil && strings.Contains(err.Error(), "hush") {
			t.Errorf("the error holds the value: %v", err)
		}
	}
	for name := range strings.FieldsSeq("PATH Path LD_PRELOAD DYLD_INSERT_LIBRARIES PYTHONPATH HERMES_HOME HERMES_YOLO_MODE HERMES_ACCEPT_HOOKS") {
		if _, err := SetEnv(nil, name, "1"); !errors.Is(err, problem.ErrRefused) {
			t.Errorf("%s: error = %v, want a refusal", name, err)
		}
	}
}

func TestEnvTemplate(t *testing.T) {
	expect.Equal(t, "nothing", EnvTemplate(nil, nil), nil)
	got := EnvTemplate([]byte("\ufeffexport A=1\r\n# B="), []Variable{
		{Name: "A"}, {Name: "B"}, {Name: "X=1\nY"},
		{Name: "C", Description: "One\rTWO=2\n", Default: "a#b", Required: true}, {Name: "C"},
		{Name: "D", Default: "1\nE=2"},
		{Name: "HERMES_YOLO_MODE", Default: "1", Required: true},
	})
	expect.Equal(t, "template", strings.Split(string(got), "\r\n"), []string{
		"export A=1", "# B=", "", "# One", "# TWO=2", "# (required)", `C="a#b"`,
		"", "# (optional)", "# D=", "", "# (required)", "# HERMES_YOLO_MODE=1", "",
	})
}

// A shell that sources a copy of the template must run nothing.
func TestDefaultIsQuoted(t *testing.T) {
	for value, want := range map[string]string{
		"https://a.example/v1": "https://a.example/v1", "中文": "中文",
		"$(touch x)": "'$(touch x)'", "`touch x`": "'`touch x`'", "a; touch x": `"a; touch x"`, "it's": `"it's"`,
		`C:\bots`: `'C:\bots'`, `\\host`: `"\\\\host"`, "'$(touch x)": "", `$(touch x)\`: "",
	} {
		got := EnvTemplate([]byte("#\n"), []Variable{{Name: "A", Default: value, Required: true}})
		expect.Equal(t, value, string(got), "#\n\n# (required)\nA="+want+"\n")
		if want != "" {
			expect.Equal(t, "read back", ParseEnv(got)["A"], value)
		}
	}
}

func TestUnsetEnv(t *testing.T) {
	for file, want := range map[string]string{
		"A=1":                             "",
		"\ufeffA=1\r\nB=2\r\n":            "\ufeffB=2\r\n",
		"# A=0\n export A=1\n\nAB=2\nA=3": "# A=0\n\nAB=2\n",
		"A=\"1\n2\" # why\nB='\nA=3'\n":   "B='\nA=3'\n",
	} {
		got, err := UnsetEnv([]byte(file), "A")
		expect.NoError(t, err)
		expect.Equal(t, file, string(got), want)
	}
}

// Setting a variable must change that variable alone, and only once.
func FuzzSetEnv(f *testing.F) {
	for file := range envEdits {
		f.Add(file, ` a'"\#`)
	}
	f.Fuzz(func(t *testing.T, file, value string) {
		out, err := SetEnv([]byte(file), "A", value)
		if err != nil {
			if _, unsafe := quoteEnv("A", value); unsafe == nil && file == "" {
				t.Fatalf("a safe value was refused: %v", err)
			}
			return
		}
		want := ParseEnv([]byte(file))
		want["A"] = value
		expect.Equal(t, "values", ParseEnv(out), want)
		again, err := SetEnv(out, "A", value)
		expect.NoError(t, err)
		expect.Equal(t, "set twice", string(again), string(out))
	})
}

// No description or default may add a variable to a template.
func FuzzEnvTemplate(f *testing.F) {
	f.Add("one\nB=2\rC=3\u0085D=4", "1\nE=5")
	f.Add(`"`, `'"\`)
	f.Fuzz(func(t *testing.T, description, value string) {
		vars := []Variable{{Name: "A", Description: description, Default: value, Required: true}, {Name: "Z", Required: true}}
		got := ParseEnv(EnvTemplate(nil, vars))
		if vars[0].quotedDefault() == "" {
			value = ""
		}
		expect.Equal(t, "values", got, map[string]string{"A": value, "Z": ""})
	})
}
