package distro

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

var (
	schemes = []string{"https", "http", "ssh", "git", "file", "git+ssh", "ssh+git"}

	// cutLogin matches a URL whose password has an unescaped / # or ?, so that
	// its start would be taken for a host and a port.
	cutLogin = lazy.Regexp(`^[^/]+://[^/@]*(:[^/@]*/[^@#]*|[#?][^/@]*)@[^/]+/`)
	// folderPage matches GitLab's and GitHub's address of a folder or file.
	folderPage = lazy.Regexp(`^(?:(.+?)/-|([^/]+://[^/]+/[^/]+/[^/]+))/(tree|blob)/(.+)$`)
)

func isHTTP(location string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(location), "://")
	return scheme == "https" || scheme == "http"
}

func parseURL(s string) (Source, error) {
	scheme, rest, _ := strings.Cut(s, "://")
	scheme = strings.ToLower(scheme)
	if !slices.Contains(schemes, scheme) {
		return Source{}, problem.Usage("%s:// is not a kind of URL that releases are fetched from", scheme).
			Hint("use https, ssh or file, or map one of them to it with git's url.<base>.insteadOf")
	}
	prefix := scheme + "://"
	invalid := problem.Usage("the source is not a valid URL of a repository").
		Hint("write a # / or ? in a password as %%23 %%2F or %%3F").Hint(sourceHint)
	if cutLogin().MatchString(prefix+rest) && scheme != "file" {
		return Source{}, invalid
	}
	address, login := secrets.SplitLogin(prefix + rest)
	src := splitSuffixes(address, len(prefix)+1)
	src.login = login
	if isHTTP(address) {
		src.Location, _, _ = strings.Cut(src.Location, "?") // a browser's, such as ?ref_type=heads
	}
	authority, repo, _ := strings.Cut(src.Location[len(prefix):], "/")
	repo = strings.TrimRight(repo, "/ ")
	if scheme != "file" {
		parsed, err := url.Parse(prefix + authority)
		if err != nil || parsed.Hostname() == "" || authority[0] == '-' || parsed.Host[0] == '-' {
			return Source{}, invalid
		}
	}
	if repo == "" {
		return Source{}, problem.Usage("the URL names no repository").Hint(sourceHint)
	}
	if isHTTP(address) {
		authority = strings.ToLower(authority)
	}
	src.Location = prefix + authority + "/" + repo

	if match := folderPage().FindStringSubmatch(src.Location); match != nil && isHTTP(address) && !strings.HasSuffix(repo, ".git") {
		page := secrets.Unescape(match[4])
		if match[3] == "blob" {
			if path.Base(page) != hermes.ManifestFile {
				return Source{}, problem.Usage("the address is that of a file").Hint("copy the address of the folder that holds %s", hermes.ManifestFile)
			}
			page = path.Dir(page)
		}
		// A fragment here is an anchor on the page.
		src.Location, src.page = strings.TrimRight(match[1]+match[2], "/"), path.Join(page, src.Dir)
		src.Ref, src.Dir, _ = strings.Cut(src.page, "/")
	}
	return src, nil
}

// parseSCP reads [user@]host:path.
func parseSCP(s string) (Source, error) {
	host := scpForm().FindString(s)
	src := splitSuffixes(s, len(host)+1)
	src.Location = strings.TrimRight(src.Location, "/ ")
	if first, _, _ := strings.Cut(s[len(host):], "/"); !strings.Contains(host, "@") && strings.Contains(first, "@") {
		return Source{}, problem.Usage("a source with a password needs a scheme").Hint("start it with https://")
	}
	if len(src.Location) <= len(host) {
		return Source{}, problem.Usage("the address names no repository").Hint(sourceHint)
	}
	return src, nil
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
