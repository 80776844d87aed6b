package secrets

import (
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/secrets/secretname"
)

var (
	urlPassword = lazy.Regexp(`\w://(?:[^\s:/@]*:([^\s/]+)|([^\s:/@]{20,}))@`)
	urlQuery    = lazy.Regexp(`[?&]([\w.-]+)=([^\s&#"']+)`)
	urlParts    = lazy.Regexp(`^://(?:([^\s/@"'<>]*)@)?([^\s/?#"'<>]+)([\w.~%:@=+/${}-]*)([?#][\w.~%:@=+/&;,!*${}-]*)?`)
	// Addresses that act for whoever knows them: webhooks, MCP servers, bots, push
	// services, monitors, private feeds and blockchain nodes. It is tried on the
	// host and the path before the generated part.
	capabilityURL = lazy.Regexp(`(?i)(?:^|[./_-])(?:(?:web)?hooks?(?:b2)?|mcp|sse|rpc|push|ping|heartbeat|triggers?|notify|keys?|tokens?|secret|private|ical|bot)(?:[./_-]|$)|` +
		`infura\.io|alchemy(?:api)?\.|quiknode\.|chainstack\.|getblock\.|ftqq\.com|day\.app|pipedream\.net|healthchecks\.|script\.google\.com/macros`)
	endsAsServer = lazy.Regexp(`/(?:mcp|sse)/?$`)
	// Pages about such things, whose addresses hold commits and the ids of documents.
	pageURL = lazy.Regexp(`(?i)^(?:[\w-]+\.)*(?:github(?:usercontent)?\.com|gitlab\.com|notion\.(?:so|site)|medium\.com|dev\.to)/|^docs?\.|/(?:commits?|blob|tree|docs?|blog|posts?|articles?|assets|images?|static)/`)
	// Parameters that are credentials by custom.
	keyParameter = lazy.Regexp(`(?i)^(?:key|sig|signature|x-amz-signature|appid|ak|code|k)$`)
	pathPart     = lazy.Regexp(`[\w:=+~-]{16,}(?:\.[\w-]{6,})*`)
)

// urlSecrets returns the passwords and the keys in queries of the URLs in s.
func urlSecrets(s string) (found []span) {
	if !strings.Contains(s, "://") {
		return nil
	}
	for _, m := range urlPassword().FindAllStringSubmatchIndex(s, -1) {
		if m[2] >= 0 {
			found = append(found, span{m[2], m[3]})
		} else if hasRandomRun(s[m[4]:m[5]]) {
			found = append(found, span{m[4], m[5]})
		}
	}
	for _, m := range urlQuery().FindAllStringSubmatchIndex(s, -1) {
		if name := s[m[2]:m[3]]; secretname.Is(name) || name == "key" || name == "sig" {
			found = append(found, span{m[4], m[5]})
		}
	}
	return slices.DeleteFunc(found, func(at span) bool { return isPlaceholder(s[at.start:at.end]) })
}

// mediaLink starts the query of a published file in Firebase, as GitBook's pictures
// are. The token that follows opens that one file.
const mediaLink = "alt=media"

func isMediaLink(text string, at int) bool {
	return strings.Contains(text[max(at-16, 0):at], mediaLink)
}

var webhookBefore = lazy.Regexp(`(?i)(?:hook|mcp|rpc)[\w -]{0,12}["'\x60*]* *[:=：] *["'\x60]?\w+$`)

// findInURL finds the generated keys in the address whose "://" is at an offset.
func findInURL(text string, at int) (hits []hit) {
	named := func() bool { return webhookBefore().MatchString(text[max(at-reachBack, 0):at]) }
	for _, key := range keysInURL(text, at, named) {
		hits = append(hits, placed(text, key, ruleURLKey, "a key in an address")...)
	}
	return hits
}

// keysInURL returns the generated parts of a URL that are its login, a key in its
// query, or in the path of an address that is its own key. The address says so
// itself, or else named does.
func keysInURL(text string, at int, named func() bool) (found []span) {
	url := text[at:windowEnd(text, at)]
	if classChanges(url) < 2 && !longPart().MatchString(url) {
		return nil
	}
	m := urlParts().FindStringSubmatchIndex(url)
	if m == nil {
		return nil
	}
	add := func(start, end int) { found = append(found, span{at + start, at + end}) }
	if m[2] >= 0 && !strings.Contains(url[m[4]:m[5]], "sentry") { // Sentry's is made to be public
		if user := strings.TrimSuffix(url[m[2]:m[3]], ":"); !strings.Contains(user, ":") && looksGenerated(user, 20) {
			add(m[2], m[2]+len(user))
		}
	}
	path := url[m[6]:m[7]]
	for _, part := range pathPart().FindAllStringIndex(path, -1) {
		start, end := m[6]+part[0], m[6]+part[1]
		if !looksGenerated(url[start:end], 16) || pageURL().MatchString(url[m[4]:start]) {
			continue
		}
		if capabilityURL().MatchString(url[m[4]:start]) || strings.HasPrefix(url[start:], "private-") || endsAsServer().MatchString(path) || named() {
			add(start, end)
		}
	}
	if m[8] < 0 || strings.HasPrefix(url[m[8]:], "?"+mediaLink) {
		return found
	}
	for _, q := range urlQuery().FindAllStringSubmatchIndex("?"+url[m[8]+1:m[9]], -1) {
		name, value := url[m[8]+q[2]:m[8]+q[3]], strings.TrimRight(url[m[8]+q[4]:m[8]+q[5]], ".,;")
		if keyParameter().MatchString(name) && looksGenerated(percentDecode(value), 16) || kindOfName(name).takes(value) {
			add(m[8]+q[4], m[8]+q[4]+len(value))
		}
	}
	return found
}
