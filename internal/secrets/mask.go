package secrets

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/secrets/secretname"
)

// Mask returns a copy of v, the config value at path, that is fit to show. It
// hides all that the scan blocks in a config, and what only may be secret, such
// as a header's value. Addresses, commands and references to variables stay. The
// user's own keys are known only to a Scanner.
func Mask(path keyed.Path, v any) any { return mask(path, nil, v, func(hit) {}) }

// Masked returns the texts that Mask hides in v, to be hidden elsewhere too. It
// leaves out short ones that only may be secret, such as "1" or "true".
func Masked(v any) (texts []string) {
	mask(nil, nil, v, func(h hit) {
		if h.level > warn || len(h.value) >= 8 {
			texts = append(texts, h.value)
		}
	})
	return texts
}

// mask is Mask for a value that may follow another in a list. It calls hidden
// for each part that it hides.
func mask(path keyed.Path, previous, v any, hidden func(hit)) any {
	switch v := v.(type) {
	case nil, bool:
		return v
	case *keyed.Map:
		masked := &keyed.Map{}
		for key, child := range v.All() {
			shown := replaceHits(key, shapesOnly.blocking(hermes.ConfigFile, key), "***")
			for shown != key && slices.Contains(masked.Keys(), shown) {
				shown += "*"
			}
			masked.Set(shown, mask(path.Child(key), nil, child, hidden))
		}
		return masked
	case []any:
		masked := make([]any, len(v))
		var previous any
		for i, child := range v {
			masked[i] = mask(path.Child(strconv.Itoa(i)), previous, child, hidden)
			previous = child
		}
		return masked
	}
	m := masker{text: fmt.Sprint(v)}
	m.addBlocked(path, previous)
	m.addByPlace(path, previous)
	if _, isText := v.(string); isText {
		m.addByShape()
	}
	if m.hits == nil {
		return v
	}
	for _, h := range m.hits {
		hidden(h)
	}
	return replaceHits(m.text, m.hits, "***")
}

// shapesOnly is a Scanner that knows none of the user's own keys.
var shapesOnly = &Scanner{}

// masker gathers the parts of one value to hide. A hit that only may be secret
// has the level warn.
type masker struct {
	text string
	hits []hit
}

// add hides a part, except for its authentication scheme and its references.
func (m *masker) add(at span, l level) {
	at.start += len(authScheme().FindString(m.text[at.start:at.end]))
	part, from := m.text[at.start:at.end], 0
	for _, ref := range append(hermes.Reference().FindAllStringIndex(part, -1), []int{len(part), len(part)}) {
		if literal := part[from:ref[0]]; strings.Trim(literal, " :") != "" {
			m.hits = append(m.hits, hit{span: span{at.start + from, at.start + ref[0]}, value: literal, level: l})
		}
		from = ref[1]
	}
}

// addAfterOrigin is add for a URL that is its own key. Its host stays, so that
// the user can review where data goes.
func (m *masker) addAfterOrigin(at span, l level) {
	at.start += len(urlOrigin().FindString(m.text[at.start:at.end]))
	m.add(at, l)
}

// addBlocked hides what the scan blocks.
func (m *masker) addBlocked(path keyed.Path, previous any) {
	for _, at := range inlineSecrets(path, flagName(previous), m.text) {
		part := m.text[at.start:at.end]
		if !strings.Contains(part, " ") || !slices.ContainsFunc(listItems(part), isGenerated) {
			m.addAfterOrigin(at, block)
			continue
		}
		// The other words may be a command, which must stay readable.
		for _, item := range listItems(part) {
			at.start += strings.Index(m.text[at.start:], item)
			if isGenerated(item) {
				m.addAfterOrigin(span{at.start, at.start + len(item)}, block)
			}
			at.start += len(item)
		}
	}
	// Many patterns need the text that comes before the value in a file.
	label := lastName(path) + ": "
	if item, ok := previous.(string); ok {
		label = item + ", "
	}
	for _, h := range shapesOnly.blocking(hermes.ConfigFile, label+m.text) {
		h.span = span{max(h.start-len(label), 0), h.end - len(label)}
		if h.end > 0 {
			h.start += len(urlOrigin().FindString(m.text[h.start:h.end]))
			m.hits = append(m.hits, h)
		}
	}
}

// addByPlace hides a whole value because of its key, or of the option before it.
func (m *masker) addByPlace(path keyed.Path, previous any) {
	all, name := span{0, len(m.text)}, lastName(path)
	switch {
	case secretname.IsWebhook(name):
		m.addAfterOrigin(all, block)
	case secretname.Is(name), secretname.Is(flagName(previous)) && !strings.HasPrefix(m.text, "--"):
		m.add(all, block)
	case secretname.IsKey(path):
		m.addAfterOrigin(all, warn)
	case len(path) > 1 && slices.Contains([]string{"env", "docker_env"}, path[len(path)-2]) && mayBePassword(name, m.text):
		m.add(all, warn)
	}
}

// mayBePassword reports whether a variable that is no secret by name may hold one all
// the same. Any value may, but for what says where data goes or what runs, and a
// short word or number.
func mayBePassword(name, value string) bool {
	switch {
	case locationOrOption().MatchString(value):
		return false
	case loginName().MatchString(name):
		return true
	case plainName().MatchString(name), strings.Contains(value, " "):
		return false
	}
	return !plainValue().MatchString(value) || isGenerated(value) && !strings.Contains(value, ".")
}

var (
	locationOrOption = lazy.Regexp(`^(?:[\w+.-]+://|(?:~|\.\.?|[A-Za-z]:|\$\{[^}]*\})?[/\\]|--?[A-Za-z])`)
	loginName        = lazy.Regexp(`(?i)(?:^|_)(?:pwd?|pass\w*|secret|token|key|auth|creds?|session|licen[cs]e|pin|salt)(?:_?\d+)?$`)
	plainName        = lazy.Regexp(`(?i)(?:^|_)(?:host(?:name)?|server|addr(?:ess)?|ur[il]|endpoint|proxy|registry|command|cmd|shell|editor|pager|browser|bin|\w*path|dir|file|preload|opt(?:ion)?s|env|level|mode|model|region|lang|tz)$`)
	// A short word or number, a host with its port, or a dotted name or relative path.
	plainValue = lazy.Regexp(`^(?:[A-Za-z-]{0,7}|\d{1,5}|[a-z][\w-]*:\d{2,5}|[\w@-]+[./][\w@./:,-]*)$`)
	// A command whose output stands for the value.
	substitution = lazy.Regexp("^\"?(?:\\$\\(|`)")

	urlOrigin = lazy.Regexp(`^https?://[^/?#@\s]+/`)
	// Unlike loginInText it stops at ? and #, where an HTTP client ends the host.
	urlLogin = lazy.Regexp(`://([^/?#\s]+)@`)
	// What introduces a value: name=, "name": or --name and a space.
	valueLabel = lazy.Regexp(`[\w-]+["']?[=:] *|-[\w-]+ +`)
	labelled   = lazy.Regexp(`^(?:"[^"]*"|'[^']*'|(?:` + authSchemes + `)?[^\s&"']+)`)
	longWord   = lazy.Regexp(`\$\{[^}]*\}|[\w-]{16,}`)
	randomPart = lazy.Regexp(`[A-Za-z0-9]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}`)
)

// addByShape hides the logins, labelled secrets and random words inside a URL, an
// argument or a command line.
func (m *masker) addByShape() {
	for _, at := range urlLogin().FindAllStringSubmatchIndex(m.text, -1) {
		m.add(span{at[2], at[3]}, block)
	}
	for _, at := range valueLabel().FindAllStringIndex(m.text, -1) {
		if secretname.Is(m.text[at[0]:at[1]]) && !substitution().MatchString(m.text[at[1]:]) {
			m.add(span{at[1], at[1] + len(labelled().FindString(m.text[at[1]:]))}, block)
		}
	}
	for _, at := range longWord().FindAllStringIndex(m.text, -1) {
		parts := randomPart().FindAllString(m.text[at[0]:at[1]], -1)
		if strings.ContainsAny(strings.Join(parts, ""), "0123456789") {
			m.add(span{at[0], at[1]}, warn)
		}
	}
}
