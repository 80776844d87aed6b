package registry

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/signing"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Publication is a release that a registry is to list.
type Publication struct {
	Registry string
	// Branch is where the entry is pushed; "" is the default branch.
	Branch string
	// Name is the name in the manifest.
	Name string
	// Source has the repository, the folder, and the tag as its Ref.
	Source distro.Source
}

// record is a Publication with what has been learnt of it.
type record struct {
	Publication
	registry member
	release  Release // Commit is "" until the tag has been read
	key      signing.Key

	description       string
	skills, variables []string
}

func (s *Set) newRecord(p Publication) (*record, error) {
	members, err := s.members(p.Registry)
	if err != nil {
		return nil, err
	}
	r := &record{Publication: p, registry: members[0], release: Release{Tag: p.Source.Ref, Version: distro.TagVersionOf(p.Source.Ref)}}
	if r.release.version, err = parseVersion(r.release.Version); err != nil {
		return nil, problem.Usage("tag %q names no version, so a registry cannot list it", p.Source.Ref)
	}
	if !hermes.ValidName(p.Name) {
		return nil, problem.New("a registry cannot list %q: a name is %s", p.Name, nameRule)
	}
	if r.Source.Dir == "." {
		r.Source.Dir = ""
	}
	if distro.IsOnDisk(p.Source.Location) && !distro.IsOnDisk(r.registry.URL) {
		return nil, problem.New("%s is on this machine's disk, so registry %s cannot list it", p.Source.Location, r.registry.Name).
			Hint("publish to a repository on a server")
	}
	return r, nil
}

func (r *record) change() *Change {
	c := &Change{Name: r.Name, Version: r.release.Version, Branch: r.Branch}
	c.edit.Message = "Publish " + c.Name + " " + c.Version
	return c
}

// Admit tells, before a tag is pushed, whether the registry can be expected to
// list it. The tag will be signed or not, and be new unless it is resumed.
func (s *Set) Admit(ctx context.Context, p Publication, signed, resumed bool) error {
	r, err := s.newRecord(p)
	if err != nil {
		return err
	}
	_, err = s.plan(ctx, r.registry, r.change(), func(e *Entry) ([]byte, error) {
		if e == nil {
			return nil, nil
		}
		if err := r.checkSameSource(e); err != nil || resumed {
			return nil, err
		}
		if i := e.index(r.release.version); i >= 0 {
			return nil, r.versionTaken(e.Releases[i])
		}
		if len(e.Signers) > 0 && !signed {
			return nil, problem.Refused("registry %s lists signers for %s, so its releases have to be signed", r.registry.Name, r.Name).Hint("give --sign")
		}
		return nil, nil
	})
	return err
}

// PlanRelease plans to list a tag that has been pushed. What the entry says of
// the release is read from the tag, as a recipient would get it. The signer of a
// new entry's release becomes its signer; publishing never changes that.
func (s *Set) PlanRelease(ctx context.Context, p Publication) (*Change, error) {
	r, err := s.newRecord(p)
	if err != nil {
		return nil, err
	}
	c := r.change()
	if c.edit.By, err = r.read(ctx, s.home.Repo(p.Source)); err != nil {
		return nil, err
	}
	return s.plan(ctx, r.registry, c, func(e *Entry) ([]byte, error) {
		if e == nil {
			return r.newEntry(), nil
		}
		c.Warnings = nil // the edit is made again if another push comes first
		if len(e.Signers) == 0 && r.key.Text != "" {
			c.Warnings = []string{fmt.Sprintf("%s names no signers; to have every release checked, list this under \"signers\": %s", e.file.Name, r.key.Text)}
		}
		return r.addTo(e)
	})
}

func (r *record) read(ctx context.Context, repo *gitstore.Repo) (tagger gitstore.Person, err error) {
	refs, err := repo.Refs(ctx)
	if err != nil {
		return tagger, err
	}
	ref := refs.Tag(r.release.Tag)
	if !ref.Exists() {
		return tagger, problem.New("%s has no tag %s", r.Source.Location, r.release.Tag).Hint("push it first")
	}
	if err := repo.Fetch(ctx, ref); err != nil {
		return tagger, err
	}
	var tag gitstore.Tag
	if r.key, tag, err = signerOf(repo, ref); err != nil {
		return tagger, err
	}
	commit, err := repo.Commit(ref.Commit)
	if err != nil {
		return tagger, err
	}
	files, err := payload.Render(ctx, repo, commit.Tree, r.Source.Dir, payload.Options{})
	if err != nil {
		return tagger, err
	}
	r.release.Commit, r.description = commit.ID.String(), strings.TrimSpace(files.Manifest.Description)
	for _, v := range files.Manifest.EnvRequires {
		if v.Required {
			r.variables = append(r.variables, v.Name)
		}
	}
	r.skills, err = skillNames(files)
	return tag.Tagger, err
}

func skillNames(files *payload.Payload) ([]string, error) {
	var names []string
	for _, dir := range files.SkillDirs() {
		if f := files.Files[path.Join(dir, hermes.SkillFile)]; f.Size <= maxFileSize {
			data, err := blob.Read(files, f.ID)
			if err != nil {
				return nil, err
			}
			names = append(names, skill.Name(dir, data))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// details sets the keys of an entry that follow its highest version.
func (r *record) details() []keyed.Edit {
	set := func(key string, value any, empty bool) keyed.Edit {
		return keyed.Edit{Path: keyed.Path{key}, Value: value, Delete: empty}
	}
	list := func(key string, texts []string) keyed.Edit {
		items := make([]any, len(texts))
		for i, text := range texts {
			items[i] = text
		}
		return set(key, items, len(items) == 0)
	}
	edits := []keyed.Edit{set("path", r.Source.Dir, r.Source.Dir == "")}
	if r.description != "" { // otherwise keep the one that the registry's keeper wrote
		edits = append(edits, set("description", r.description, false))
	}
	return append(edits, list("skills", r.skills), list("variables", r.variables))
}

func (r *record) item() *keyed.Map {
	return keyed.Of("version", r.release.Version, "tag", r.release.Tag, "commit", r.release.Commit)
}

func (r *record) newEntry() []byte {
	entry := keyed.Of("format", int64(format), "name", r.Name, "source", r.Source.Location)
	entry.Apply(r.details()...)
	if r.key.Text != "" {
		entry.Set("signers", []any{r.key.Text})
	}
	entry.Set("releases", []any{r.item()})
	return yamldoc.Encode(entry)
}

func (r *record) addTo(e *Entry) ([]byte, error) {
	if err := r.checkSameSource(e); err != nil {
		return nil, err
	}
	if bad := e.revocationOf(r.release.Commit); bad != nil {
		return nil, problem.Refused("registry %s has revoked commit %.12s, as %s %s: %s", r.registry.Name, bad.Commit, r.Name, bad.Version, bad.Revoked).
			Hint("commit a fix, and publish a new version with --bump")
	}
	if i := e.index(r.release.version); i >= 0 {
		if e.Releases[i].Commit != r.release.Commit {
			return nil, r.versionTaken(e.Releases[i])
		}
		return nil, nil
	}
	if !e.admits(r.key) {
		err := e.refusal(r.release.Tag, r.key)
		if r.key.Text != "" {
			return nil, err.Hint("have the registry's keeper run: hermes-distro registry signers add %s '%s' %s", r.registry.Name, r.key.Text, r.Name)
		}
		return nil, err.Hint("publish a new version with --sign and one of those keys")
	}
	var edits []keyed.Edit
	if r.isHighest(e) {
		for _, edit := range r.details() {
			edit.Path = e.file.Typed(edit.Path[0])
			edits = append(edits, edit)
		}
	}
	return e.file.Edit(func(root *keyed.Map) []keyed.Edit {
		return append(edits, keyed.Edit{Path: e.file.Typed("releases"), Value: append(keyed.As[[]any](root, e.file.Typed("releases")...), r.item())})
	})
}

// isHighest reports whether the release is the highest stable one, which the entry describes.
func (r *record) isHighest(e *Entry) bool {
	latest, err := parseVersion(e.latest())
	return err != nil || r.release.version.Prerelease() == "" && r.release.version.GreaterThan(latest)
}

func (r *record) versionTaken(listed Release) error {
	return problem.Refused("registry %s has %s %s already, at commit %.12s", r.registry.Name, r.Name, listed.Version, listed.Commit).
		Hint("a listed version never changes; publish a new one with --bump")
}

// checkSameSource refuses to add to the entry of another repository.
func (r *record) checkSameSource(e *Entry) error {
	if repositoryOf(e.src.Location) == repositoryOf(r.Source.Location) {
		return nil
	}
	return problem.Refused("in registry %s, the name %s belongs to %s", r.registry.Name, r.Name, e.src.Location).
		Hint("choose another name in %s; if the repository has moved, correct the source in %s", hermes.ManifestFile, entryFile(r.Name))
}

var addressParts = lazy.Regexp(`^(?:[a-z+]+://(?:[^/@]*@)?([^/]*?)(?::\d+)?/|(?:[^/@]*@)?([^/:]*):/?|/)(.*?)(?:\.git)?/?$`)

// repositoryOf is the same for the SSH and the HTTPS address of a repository.
func repositoryOf(location string) string {
	return addressParts().ReplaceAllString(strings.ToLower(filepath.ToSlash(location)), "$1$2/$3")
}
