// Package policy reads the files in which an administrator or a team says what
// may be installed, and finds what breaks them.
package policy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/signing"
	"github.com/hermesdistro/hermes-distro/internal/strict"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Format is the newest format of the file.
const Format = 1

// Document says what may be installed. A key that is left out allows everything,
// and an empty list of what is allowed allows nothing.
type Document struct {
	// The version of this file's format. It may be left out.
	Format int `json:"format,omitempty" jsonschema:"enum=1"`
	// Where releases may come from: addresses without scheme, user or .git, or absolute
	// paths, each optionally with //FOLDER. A * stays within a segment, and ** spans any
	// number. The word "archive" allows import.
	Sources []string `json:"sources,omitempty"`
	// The SSH keys that may sign a release, as public keys or SHA256 fingerprints. The
	// word "unsigned" allows a release, directory or archive that has no signer.
	Signers []string `json:"signers,omitempty"`
	// The MCP servers that may be configured.
	MCP Servers `json:"mcp,omitzero"`
	// What no change may bring. Only an audit finds "unshipped-jobs", the jobs that were
	// added or edited by hand.
	Deny []string `json:"deny,omitempty" jsonschema:"enum=plugins,enum=hooks,enum=scripts,enum=unreviewed,enum=unshipped-jobs"`
	// Dotted keys of config.yaml, each with the list of values that it may have.
	Settings *keyed.Map `json:"settings,omitempty"`
}

// Servers limits MCP servers.
type Servers struct {
	// The hosts that a server's url may name, with the port if it is not the scheme's
	// own. A * stays within a label, and ** spans one or more.
	Hosts []string `json:"hosts,omitempty"`
	// The command lines that may start a server. A * stays within one argument, and a
	// last ** stands for any further arguments.
	Commands []string `json:"commands,omitempty"`
}

// Policy is one file. A nil list was left out, and so allows everything.
type Policy struct {
	file     *strict.File
	sources  []sourcePattern
	signers  []string // fingerprints, or unsigned
	hosts    []hostPattern
	commands []commandPattern
	deny     []string
	settings []allowedValues
}

// Parse reads a policy. The name is for messages. An error wraps problem.ErrRefused.
func Parse(name string, data []byte) (*Policy, error) {
	p, err := parse(name, data)
	if err != nil {
		return nil, unreadable(err)
	}
	return p, nil
}

// File returns the name that Parse was given.
func (p *Policy) File() string { return p.file.Name }

// ErrUnreadable is in the error for a policy that cannot be read.
var ErrUnreadable = errors.New("cannot read the policy")

func unreadable(cause error) error {
	return problem.Refused("%w: %w", ErrUnreadable, cause).Inherit(cause).
		Hint("nothing is changed until the policy is mended or removed")
}

var kind = strict.Kind{
	Format: Format, FormatOptional: true, Noun: "the file",
	SyntaxHint: `indent with spaces, and quote a pattern that starts with a star, as in "*.example.com"`,
}

func parse(name string, data []byte) (p *Policy, err error) {
	var doc Document
	p = &Policy{}
	if p.file, err = kind.Decode(name, data, &doc); err != nil {
		return nil, err
	}
	if err := p.refuseBlanks(data); err != nil {
		return nil, err
	}
	var faults [6]error
	p.sources, faults[0] = parseList(p.file, Sources, doc.Sources, parseSourcePattern)
	p.signers, faults[1] = parseList(p.file, Signers, doc.Signers, parseSigner)
	p.hosts, faults[2] = parseList(p.file, Hosts, doc.MCP.Hosts, parseHostPattern)
	p.commands, faults[3] = parseList(p.file, Commands, doc.MCP.Commands, parseCommandPattern)
	p.deny, faults[4] = parseList(p.file, deny, doc.Deny, parseWord)
	p.settings, faults[5] = parseSettings(p.file, doc.Settings, data)
	return p, problem.Join(faults[:]...)
}

// refuseBlanks rejects what a file that was cut short leaves, and what would
// otherwise allow everything: no key at all, or a key without a value.
func (p *Policy) refuseBlanks(data []byte) error {
	doc, err := yamldoc.Parse(data)
	if err != nil {
		return err
	}
	if doc.Root().Len() == 0 {
		return p.file.At(nil, "the file is empty").Hint("a policy that allows everything is the line: format: %d", Format)
	}
	keyed.Walk(doc.Root(), func(at keyed.Path, v any) bool {
		if v == nil && err == nil {
			key := strings.ToLower(at.String())
			err = p.file.At(strings.Split(key, "."), "%s has no value", key).Hint("write [] for an empty list, or remove the key")
		}
		_, isMap := v.(*keyed.Map)
		return isMap
	})
	return err
}

// parseList reads each item of the list at a dotted key. Only a nil list gives nil.
func parseList[T any](file *strict.File, key string, items []string, parse func(string) (T, error)) (list []T, err error) {
	if items == nil {
		return nil, nil
	}
	list = make([]T, len(items))
	for i, item := range items {
		at := keyed.Path(strings.Split(key, ".")).Child(strconv.Itoa(i))
		if item == "" {
			return nil, file.At(at, "an item of %s is empty", key)
		}
		if list[i], err = parse(item); err != nil {
			return nil, file.At(at, "item %d of %s: %w", i+1, key, err)
		}
	}
	return list, nil
}

const unsigned = "unsigned"

var fingerprint = lazy.Regexp(`^SHA256:[A-Za-z0-9+/]{43}$`)

func parseSigner(text string) (string, error) {
	switch {
	case strings.EqualFold(text, unsigned):
		return unsigned, nil
	case fingerprint().MatchString(text):
		return text, nil
	}
	key, err := signing.ParseKey(text)
	return key.Fingerprint, err
}

func parseWord(text string) (string, error) {
	word := strings.ToLower(text)
	if !slices.Contains(words, word) {
		return "", fmt.Errorf("%q is none of %s", text, strings.Join(words, ", "))
	}
	return word, nil
}
