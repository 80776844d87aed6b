// Package sarif writes findings as SARIF 2.1.0, with all that GitHub's code
// scanning requires of a rule and a result.
package sarif

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// Rule describes a kind of finding, in the words of its row in the docs.
type Rule struct {
	ID      string
	Summary string // what it finds; a phrase in Markdown
	Help    string // what to do, in the imperative
}

// Result is one finding.
type Result struct {
	Rule          Rule
	Warning       bool // otherwise it is an error
	Message, Hint string
	Path          string // relative, in slash form
	Line          int    // 0 for a whole file
	Waiver        string // the fingerprint by which the secret scan can be waived
}

// Log returns one run that holds the results, and the rules that they name.
func Log(found []Result) []byte {
	var (
		ids            []string
		rules, results = []any{}, []any{}
	)
	for _, f := range found {
		if !slices.Contains(ids, f.Rule.ID) {
			ids = append(ids, f.Rule.ID)
			rules = append(rules, f.Rule.descriptor())
		}
		level := "error"
		if f.Warning {
			level = "warning"
		}
		file := url.URL{Path: f.Path}
		result := keyed.Of("ruleId", f.Rule.ID, "ruleIndex", int64(slices.Index(ids, f.Rule.ID)), "level", level,
			"message", message(f.Message+"\nhint: "+f.Hint),
			"locations", []any{keyed.Of("physicalLocation", keyed.Of(
				"artifactLocation", keyed.Of("uri", file.String(), "uriBaseId", "%SRCROOT%"),
				"region", keyed.Of("startLine", int64(max(f.Line, 1))),
			))})
		if f.Waiver != "" {
			result.Set("partialFingerprints", keyed.Of("hermesDistroWaiver/v1", f.Waiver))
		}
		results = append(results, result)
	}
	return keyed.JSON(keyed.Of(
		"$schema", "https://json.schemastore.org/sarif-2.1.0.json",
		"version", "2.1.0",
		"runs", []any{keyed.Of("tool", keyed.Of("driver", keyed.Of("name", "hermes-distro", "rules", rules)), "results", results)},
	))
}

func (r Rule) descriptor() *keyed.Map {
	summary, help := sentence(r.Summary), sentence(r.Help)
	return keyed.Of("id", r.ID, "shortDescription", message(summary), "fullDescription", message(summary+" "+help), "help", message(help))
}

// braces escapes what SARIF would take for a placeholder in a message.
var braces = strings.NewReplacer("{", "{{", "}", "}}")

func message(text string) *keyed.Map { return keyed.Of("text", braces.Replace(text)) }

var link = lazy.Regexp(`\[([^]]*)\]\([^)]*\)`)

// sentence makes a sentence of a phrase, without its links to other pages of the docs.
func sentence(phrase string) string {
	phrase = link().ReplaceAllString(phrase, "$1")
	first, size := utf8.DecodeRuneInString(phrase)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(phrase[size:], ".") + "."
}
