// Command gen writes the rules of betterleaks to a file, as a JSON list with one
// rule a line. It is a module of its own, so that hermes-distro does not depend on
// betterleaks, whose detector brings inline exemptions and calls to providers.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/betterleaks/betterleaks/config"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// rule is read, and its fields are explained, in ../rules.go.
type rule struct {
	Name     string   `json:"name"`
	Keywords []string `json:"keywords"`
	Expr     string   `json:"expr"`
	Group    int      `json:"group,omitempty"`
	Warn     bool     `json:"warn,omitempty"`
	Entropy  float64  `json:"entropy,omitempty"`
	Path     string   `json:"path,omitempty"`
	Except   []string `json:"except,omitempty"`
	Require  []string `json:"require,omitempty"`
	Needs    []rule   `json:"needs,omitempty"`
}

var (
	// Our own rules replace these, which span many lines or need a filter to be run.
	replaced = strings.Fields("private-key gcp-service-account generic-password generic-credential-uri mongodb-connection-string")
	// These only warn: public halves of a key pair, and shapes that documentation is full of.
	uncertain = regexp.MustCompile(`^(?:generic|curl|kubernetes)-|-id(?:\.\d+)?$|-pub(?:lic)?-key|-pub-|^jwt-base64$`)
	// Upstream a key ends at a quote or a space, which misses one before a comma,
	// a bracket or the end of a sentence.
	widenEnd = strings.NewReplacer(`(?:\\?['"\x60]|[\s;]|\\[nr]|$)`, `(?:[^\w+/=-]|$)`)
)

func main() {
	cfg := must(config.Default())
	var lines []string
	for _, id := range cfg.OrderedRules {
		from := cfg.Rules[id]
		if from.Regex == nil || from.SkipReport || slices.Contains(replaced, id) {
			continue
		}
		r := translate(from)
		for _, part := range from.Components {
			if !part.Optional {
				r.Needs = append(r.Needs, translate(cfg.Rules[part.RuleID]))
			}
		}
		lines = append(lines, string(must(json.Marshal(r))))
	}
	if err := os.WriteFile(os.Args[1], fmt.Appendf(nil, "[\n%s\n]\n", strings.Join(lines, ",\n")), 0o644); err != nil {
		log.Fatal(err)
	}
}

func translate(from config.Rule) rule {
	r := rule{
		Name: strings.ReplaceAll(from.RuleID, ".", "-"), Keywords: from.Keywords,
		Expr: widenEnd.Replace(from.Regex.String()), Group: from.SecretGroup, Warn: uncertain.MatchString(from.RuleID),
	}
	if from.Path != nil {
		r.Path = from.Path.String()
	}
	if from.Filter != "" {
		r.addFilter(must(parser.Parse(from.Filter)).Node)
	}
	return r
}

// addFilter reads a filter, which is true of a false alarm. It keeps the
// alternatives that test the value's entropy or match it against expressions.
// Leaving another out can only add findings.
func (r *rule) addFilter(node ast.Node) {
	switch n := node.(type) {
	case *ast.VariableDeclaratorNode: // its lists of exceptions are too loose without the rest
		var inner rule
		inner.addFilter(n.Expr)
		r.Entropy = max(r.Entropy, inner.Entropy)
	case *ast.BinaryNode:
		if n.Operator == "||" {
			r.addFilter(n.Left)
			r.addFilter(n.Right)
		} else if (n.Operator == "<" || n.Operator == "<=") && valueCall(n.Left, "entropy") != nil {
			r.Entropy = must(strconv.ParseFloat(n.Right.String(), 64))
		}
	case *ast.UnaryNode:
		if args := valueCall(n.Node, "matchesAny"); n.Operator == "!" && args != nil {
			r.Require = append(r.Require, anyOf(args[1]))
		}
	case *ast.CallNode:
		if args := valueCall(n, "matchesAny"); args != nil {
			r.Except = append(r.Except, anyOf(args[1]))
		}
	}
}

// valueCall returns the arguments of node if it calls function on the value found.
func valueCall(node ast.Node, function string) []ast.Node {
	call, ok := node.(*ast.CallNode)
	if !ok || strings.TrimPrefix(call.Callee.String(), "filter.") != function || call.Arguments[0].String() != "finding.secret" {
		return nil
	}
	return call.Arguments
}

// anyOf joins a list of expressions into one.
func anyOf(list ast.Node) string {
	var exprs []string
	for _, item := range list.(*ast.ArrayNode).Nodes {
		exprs = append(exprs, "(?:"+item.(*ast.StringNode).Value+")")
	}
	return must(regexp.Compile(strings.Join(exprs, "|"))).String()
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
