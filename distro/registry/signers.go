package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/signing"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// SignerChange adds a key to the signers of a registry's entries, or removes it.
type SignerChange struct {
	Registry string
	// Names are the entries to change. With none, it is all that list signers.
	Names []string
	// Key is an SSH public key, the path of its .pub file or, to remove it, its
	// SHA256 fingerprint.
	Key    string
	Remove bool
	// Yank also yanks the releases that are left without a listed signer.
	Yank bool
	// Branch is where the change is pushed; "" is the default branch.
	Branch string
}

// PlanSigners plans one commit for all the entries. It asks their sources which
// releases would no longer pass, and never takes an entry's last key.
func (s *Set) PlanSigners(ctx context.Context, want SignerChange) (*Change, error) {
	members, err := s.members(want.Registry)
	if err != nil {
		return nil, err
	}
	edit := &signerEdit{SignerChange: want, registry: members[0]}
	if err := edit.readKey(s); err != nil {
		return nil, err
	}
	c := &Change{Key: edit.fingerprint, Branch: want.Branch}
	c.edit.Message = "Add signer " + c.Key
	if want.Remove {
		c.edit.Message = "Remove signer " + c.Key
	}
	if _, err := s.planFiles(ctx, edit.registry, c, edit.revise); err != nil {
		return nil, err
	}
	if len(edit.unsigned) > 0 && !want.Remove {
		c.Warnings = []string{"left as they are, since they list no signers: " + strings.Join(edit.unsigned, ", ") + "; name one to have its releases need this key"}
	}

	stranded, unread := make([][]string, len(edit.changed)), make([]error, len(edit.changed))
	err = parallel.Each(ctx, parallel.Network, len(edit.changed), func(i int) error {
		stranded[i], unread[i] = edit.strands(ctx, s, edit.changed[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, e := range edit.changed {
		c.Entries, c.Stranded = append(c.Entries, e.Name), append(c.Stranded, stranded[i]...)
		stays := func(r Release) bool { return !r.Yanked && !slices.Contains(stranded[i], releaseName(e, r)) }
		if stranded[i] != nil && !slices.ContainsFunc(e.Releases, stays) {
			c.Warnings = append(c.Warnings, e.Name+" is left with no good release, until a new version is published with a listed key")
		}
		if unread[i] != nil { // a leaked key has to go even while a source is down
			c.Warnings = append(c.Warnings, fmt.Sprintf("cannot tell which releases of %s will no longer pass: %v", e.Name, unread[i]))
		}
	}
	if want.Yank {
		edit.toYank = slices.Clone(c.Stranded)
	}
	return c, nil
}

// signerEdit is a SignerChange with what has been learnt of it.
type signerEdit struct {
	SignerChange
	registry          member
	line, fingerprint string
	toYank            []string // by releaseName

	// As of the last call of revise.
	changed  []*Entry
	unsigned []string
}

func releaseName(e *Entry, r Release) string { return e.Name + " " + r.Version }

// readKey never quotes what it was given, which may be a private key.
func (edit *signerEdit) readKey(s *Set) error {
	line := strings.TrimSpace(edit.Key)
	if edit.Remove && strings.HasPrefix(line, "SHA256:") {
		edit.fingerprint = line
		return nil
	}
	key, err := signing.ParseKey(line)
	if err != nil {
		file, _ := s.home.Locate(line)
		data, readErr := os.ReadFile(file)
		if readErr != nil {
			return problem.Usage("the key is neither an SSH public key nor a file that can be read: %w", errors.Unwrap(readErr)).
				Hint("give the path of a .pub file, or its line in quotes")
		}
		line = strings.TrimSpace(string(text.Decode(data)))
		if key, err = signing.ParseKey(line); err != nil {
			return problem.Usage("%s: %w", edit.Key, err).Hint("give a .pub file with one key, never the private key")
		}
	}
	edit.line, edit.fingerprint = text.OneLine(line), key.Fingerprint
	return nil
}

// entries returns those that the change is meant for. One that cannot be read is
// an error, since it may hold the key.
func (edit *signerEdit) entries(now *contents) ([]*Entry, error) {
	var entries []*Entry
	edit.unsigned = nil
	if len(edit.Names) == 0 {
		faults := now.each(func(e *Entry) {
			if len(e.Signers) > 0 {
				entries = append(entries, e)
			} else {
				edit.unsigned = append(edit.unsigned, e.Name)
			}
		})
		if faults != nil {
			return nil, problem.New("%w", edit.registry.failed(problem.Join(faults...))).Hint("correct that, or name the entries to change")
		}
		if entries == nil {
			return nil, problem.New("no entry of registry %s lists signers", edit.registry.Name).Hint("name the entries to change")
		}
	}
	names := map[string]bool{}
	for _, name := range edit.Names {
		names[strings.TrimPrefix(strings.ToLower(name), edit.registry.Name+"/")] = true
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		e, err := now.entry(name)
		if err != nil {
			return nil, edit.registry.failed(err)
		} else if e == nil {
			return nil, notListed(edit.registry.Name, name)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func (edit *signerEdit) revise(now *contents) (map[string][]byte, error) {
	entries, err := edit.entries(now)
	if err != nil {
		return nil, err
	}
	edit.changed = slices.DeleteFunc(entries, func(e *Entry) bool { return slices.Contains(e.fingerprints, edit.fingerprint) != edit.Remove })
	files := map[string][]byte{}
	var bare []string
	for _, e := range edit.changed {
		signers := edit.signersAfter(e)
		if len(signers) == 0 {
			bare = append(bare, e.Name)
			continue
		}
		edits := []keyed.Edit{{Path: e.file.Typed("signers"), Value: signers}}
		for i, r := range e.Releases {
			if slices.Contains(edit.toYank, releaseName(e, r)) {
				edits = append(edits, e.mark(i, "yanked", true))
			}
		}
		if files[e.Name], err = e.edited(edits); err != nil {
			return nil, err
		}
	}
	if bare != nil {
		return nil, problem.Refused("that is the last key of %s, and an entry without signers takes any release", strings.Join(bare, ", ")).
			Hint("first add the new key: hermes-distro registry signers add %s KEY", edit.registry.Name)
	}
	return files, nil
}

func (edit *signerEdit) signersAfter(e *Entry) (signers []any) {
	for i, line := range e.Signers {
		if e.fingerprints[i] != edit.fingerprint {
			signers = append(signers, line)
		}
	}
	if !edit.Remove {
		signers = append(signers, edit.line)
	}
	return signers
}

// strands names the releases of e that are on offer and pass now, but will not.
func (edit *signerEdit) strands(ctx context.Context, s *Set, e *Entry) (names []string, err error) {
	if !edit.Remove && len(e.Signers) > 0 {
		return nil, nil
	}
	repo := s.home.Repo(e.src)
	tags, err := e.fetchTags(ctx, repo)
	if err != nil {
		return nil, err
	}
	for i, r := range e.Releases {
		key, _, _ := signerOf(repo, tags[i]) // a broken signature is nobody's
		if byKey := key.Fingerprint == edit.fingerprint; !r.Yanked && byKey == edit.Remove {
			names = append(names, releaseName(e, r))
		}
	}
	return names, nil
}
