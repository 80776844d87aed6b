package publish

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// braces escapes what SARIF would take for a placeholder in a message.
var braces = strings.NewReplacer("{", "{{", "}", "}}")

// SARIF returns the report as a SARIF 2.1.0 log for code scanning services. Its
// paths start at the top of the repository.
func (r *Report) SARIF() []byte {
	var (
		ids            []string
		rules, results = []any{}, []any{}
	)
	for _, f := range r.Findings {
		if !slices.Contains(ids, f.Rule) {
			ids = append(ids, f.Rule)
			rules = append(rules, keyed.Of("id", f.Rule))
		}
		level := "error"
		if f.Severity == Warning {
			level = "warning"
		}
		result := keyed.Of("ruleId", f.Rule, "ruleIndex", int64(slices.Index(ids, f.Rule)), "level", level,
			"message", keyed.Of("text", braces.Replace(f.Message+"\nhint: "+f.Hint)))
		if !filepath.IsAbs(f.Path) { // a credential store that could not be read is not in the repository
			file := url.URL{Path: path.Join(r.Path, f.Path)}
			result.Set("locations", []any{keyed.Of("physicalLocation", keyed.Of(
				"artifactLocation", keyed.Of("uri", file.String(), "uriBaseId", "%SRCROOT%"),
				"region", keyed.Of("startLine", int64(max(f.Line, 1))),
			))})
		}
		if f.Fingerprint != "" {
			result.Set("partialFingerprints", keyed.Of("hermesDistroWaiver/v1", f.Fingerprint))
		}
		results = append(results, result)
	}
	return keyed.JSON(keyed.Of(
		"$schema", "https://json.schemastore.org/sarif-2.1.0.json",
		"version", "2.1.0",
		"runs", []any{keyed.Of("tool", keyed.Of("driver", keyed.Of("name", "hermes-distro", "rules", rules)), "results", results)},
	))
}
