package distro

import (
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

const (
	ownerAndRepo = `^(?P<repo>[^/]+://[^/]+/[^/]+/[^/]+)`
	underAnyPath = `^(?P<repo>[^/]+://[^/]+/[^/]+/.+?)`
	commitPage   = `commits?/(?P<ref>[0-9a-f]{7,40})`
)

var (
	// pages match the addresses of hosts' web pages. Their groups are the "repo",
	// a "ref", a "dir", and a "tree" or "file", which is a ref and a path run together.
	pages = []func() *regexp.Regexp{
		// GitLab
		lazy.Regexp(`^(?P<repo>.+?)/-/(?:tree/(?P<tree>.+)|blob/(?P<file>.+)|releases/permalink/latest|(?:releases|tags)(?:/(?P<ref>.+))?|` + commitPage + `)$`),
		// Azure DevOps, which has the folder and the ref in the query
		lazy.Regexp(`^(?P<repo>.+?/_git/[^/]+)(?:/tags|/branches|/` + commitPage + `)?$`),
		// Bitbucket Data Center, which has the ref there, and serves git under /scm
		lazy.Regexp(`^(?P<repo>.+?)/(?:projects/(?P<project>[^/]+)|users/(?P<user>[^/]+))/repos/(?P<slug>[^/]+)/(?:browse(?:/(?P<dir>.+))?|` + commitPage + `)$`),
		// GitHub
		lazy.Regexp(ownerAndRepo + `/(?:tree/(?P<tree>.+)|blob/(?P<file>.+))$`),
		// Gitea and Forgejo, and the releases of GitHub and Bitbucket
		lazy.Regexp(underAnyPath + `/(?:src/(?:branch|tag|commit)/(?P<tree>.+)|releases/latest|(?:releases|commits)/tag/(?P<ref>.+)|` + commitPage + `)$`),
	}
	// doubtfulPage could as well be a repository in a GitLab sub-group, except on
	// a flatHost, which has no such groups.
	doubtfulPage = lazy.Regexp(underAnyPath + `/(?:releases|tags|downloads|branch/(?P<ref>.+)|src(?:/(?P<tree>.+))?)$`)
	flatHost     = lazy.Regexp(`^[^/]+://(?:www\.)?(?:github\.com|codeberg\.org|gitea\.com|bitbucket\.org)/`)
)

// fromPage turns the address of a web page into the repository, ref and folder
// that it shows. It leaves any other address as it is.
func (s Source) fromPage(query url.Values) (Source, error) {
	if strings.HasSuffix(s.Location, ".git") {
		return s, nil
	}
	for _, form := range pages {
		if form().MatchString(s.Location) {
			return s.readPage(form(), query)
		}
	}
	if flatHost().MatchString(s.Location) && doubtfulPage().MatchString(s.Location) {
		return s.readPage(doubtfulPage(), query)
	}
	return s, nil
}

// readPage needs a form that matches. Where the page has a ref, the address's
// fragment is an anchor, and is dropped.
func (s Source) readPage(form *regexp.Regexp, query url.Values) (Source, error) {
	part := func(template string) string { return form.ReplaceAllString(s.Location, template) }
	repo, ref, dir := part("$repo"), secrets.Unescape(part("$ref")), secrets.Unescape(part("$dir"))
	tree := secrets.Unescape(part("$tree$file"))
	if part("$file") != "" && path.Base(tree) != hermes.ManifestFile {
		return Source{}, problem.Usage("the address is that of a file").Hint("copy the address of the folder that holds %s", hermes.ManifestFile)
	}
	switch {
	case part("$user") != "":
		repo = part("$repo/scm/~$user/$slug.git")
	case part("$project") != "":
		repo = part("$repo/scm/$project/$slug.git")
	case strings.Contains(repo, "/_git/"):
		dir = query.Get("path")
		if version := query.Get("version"); len(version) > 2 {
			ref = version[2:] // after GB, GT or GC: a branch, tag or commit
		}
	}
	if at := query.Get("at"); at != "" { // Bitbucket's ref; the path then has its commit
		if tree != "" {
			_, dir, _ = strings.Cut(tree, "/")
		}
		ref, tree = at, ""
	}

	s.Location = strings.TrimRight(repo, "/")
	if tree != "" {
		s.page = path.Join(folderOf(tree), s.Dir)
		s.Ref, s.Dir, _ = strings.Cut(s.page, "/")
		return s, nil
	}
	if ref != "" {
		s.Ref = ref
	}
	s.Dir = path.Join(folderOf(strings.Trim(dir, "/")), s.Dir)
	return s, nil
}

// folderOf takes the manifest's name off the path of a page.
func folderOf(page string) string {
	if path.Base(page) == hermes.ManifestFile {
		return path.Dir(page)
	}
	return page
}

// splitPage moves the border between Ref and Dir of a browser's address to
// where a ref ends. It leaves a field that the caller has changed since.
func (s Source) splitPage(refs *gitstore.Refs) Source {
	guessedRef, guessedDir, _ := strings.Cut(s.page, "/")
	for ref := s.page; strings.LastIndex(ref, "/") > 0; ref = path.Dir(ref) {
		if !refs.Branch(ref).Exists() && !refs.Tag(ref).Exists() {
			continue
		}
		if s.Ref == guessedRef {
			s.Ref = ref
		}
		if s.Dir == guessedDir {
			s.Dir = strings.TrimPrefix(s.page[len(ref):], "/")
		}
		break
	}
	return s
}
