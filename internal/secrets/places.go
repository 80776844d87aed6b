package secrets

import (
	"strings"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/secrets/secretname"
)

// A place is a way of writing which says that a credential comes next. A value
// with no known shape blocks if it stands in one and looks generated.
type place struct {
	keywords string     // in lower case
	lead     expression // from the keyword up to the value
	holds    func(value string) bool
}

const (
	quote = "[\"'`]"
	// The rest of a command, which may go on over several lines.
	options  = `(?:[^\n|;]|\\\r?\n)*?\s`
	argument = ` *(?:[^\s(),]+|\w+\([^()]*\)) *,\s*`
)

// logins are commands and calls that take a password without naming it.
var logins = []place{
	{"curl|wget|http |https ", lazy.Regexp(`^\w+\b` + options + `(?:-[a-zA-Z]*u|-a|--user|--proxy-user|--auth)[ =]*` + quote + `?[^\s:]+:`), looksLikePassword},
	{"curl", lazy.Regexp(`^curl\b` + options + `(?:-u|--user)[ =]*`), func(v string) bool { return strings.HasSuffix(v, ":") && isKey(v) }},
	{"mysql|mariadb", lazy.Regexp(`^\w+\b` + options + `-p`), looksLikePassword},
	{"sshpass|mongo|login |7z ", lazy.Regexp(`^\w+\b` + options + `-p *`), looksLikePassword},
	{"redis-cli|valkey-cli", lazy.Regexp(`^[\w-]+` + options + `-a +`), looksLikePassword},
	{"mosquitto_|sqlcmd|zip |ipmitool", lazy.Regexp(`^\w+\b` + options + `-P *`), looksLikePassword}, //nolint:misspell // the name of a program
	{"ldap", lazy.Regexp(`^ldap\w+` + options + `-w *`), looksLikePassword},
	{"smbclient|lftp", lazy.Regexp(`^\w+` + options + `-[Uu] *` + quote + `?[^\s%,]+[%,]`), looksLikePassword},
	{"identified ", lazy.Regexp(`^(?i)identified (?:with \w+ )?by +`), looksLikePassword},
	{"login|auth|credential|signin|sign_in", lazy.Regexp(`^\w+ *[=:]? *[(\[]\s*` + argument), looksLikePassword},
	{"login|auth|credential|token|key|client|bot(|api(", lazy.Regexp(`^\w+\(\s*(?:` + quote + `[^\s"']*` + quote + ` *,\s*)??` + quote), isLongKey},
	{"connect(", lazy.Regexp(`^connect\(` + argument + argument), looksLikePassword},
	{"wallet|account|keypair|signer|secretkey", lazy.Regexp(`^[\w.]+\(\s*(?:[\w.]+\(\s*)?`), isWalletKey},
	{"pk =|pk=", lazy.Regexp(`^\w+ ?= *`), isWalletKey},
	{"appid", lazy.Regexp(`^appid["']? *[:=] *`), func(v string) bool { return len(v) == 32 && isKey(v) }},
	{"cookie", lazy.Regexp(`^(?i)cookies?["']? *[:=]? *["']?(?:[\w.-]+=[^\s;]*; *)*?[\w.-]*(?:sess|sid|auth|token|login)[\w.-]*=`), isKey},
}

// nameWords are found in the names of credentials.
const nameWords = "key|token|secret|pass|pwd|_pw|auth|cred|_pat|_sk|cookie|sess|webhook|bearer|seed|密码|密碼|密钥|秘钥|私钥|口令|令牌|授权码|凭证"

var (
	// What joins a name to its value.
	assigned = lazy.Regexp(`^(?:` + strings.Join([]string{
		`[ "'\x60*\])]*(?:: *[\w\[\]| ]{1,24}? +=|:=|\?=|=>|:-|===?|[:=]|：|是|为)[ \t*]*(?:\(?\s*[|>]?-?\r?\n[ \t]+|\w+\(|[bfr]\b)?`, // name = value
		`[ "'\])]*(?:,|\|\||\?\?|or\b)\s*(?:default *= *)?` + quote,                                                                // getenv("name", "value")
		`["']?,?\s+(?:[\w-]+: .*\s+){0,3}?["']?(?:value|default)["']? *[:=] *`,                                                     // a name and a value as two fields
		`>|</key>\s*<string>`, // XML
		`[\x60* ]*\|[ *]*`,    // a table's row
		`[\x60*]*[ \t]+`,      // --name value
	}, "|") + `)`)
	// A sentence that goes on to give the value.
	told = lazy.Regexp(`^(?:[ \t]+[^\s:=.]+(?:\.\w+)*){0,8}?(?:[ \t]+(?:is|was|to)(?: now| still)?:?\s|[ \t]*(?::|：|是|为)|[ \t]+[-–—][ \t])[\s*]*(?:\x60{3}\w*\s+)?`)
	// Words that make the value something about a credential, or of another kind.
	aboutCredential = lazy.Regexp(`(?i)\b(?:ids?|uuid|name|hash|digest|checksum|sha-?\d*|md5|commit|fingerprint|address|contract|mint|example|sample|format|like|e\.g|public|version|request|trace)\b`)
	scheme          = lazy.Regexp(`^[ \t]*` + quote + `?` + authSchemes)
	literal         = lazy.Regexp(`^[ \t]*(?:"([!#-~]+) ?"|'([!-&(-~]+)'|` + quote + `?([\w!#$%&*+./:=?@^~-]+)(\(?))`)
	nextParameter   = lazy.Regexp(`&\w+=.*`)
	// Google shows an application's password as four groups of four letters.
	appPassword = lazy.Regexp(`^[ \t]*` + quote + `?([a-z]{4}(?:[ -][a-z]{4}){3})\b`)
	commonWord  = lazy.Regexp(`\b(?:that|this|with|from|when|must|will|have|been|into|only|each|they|then|your|used|does|more|than|file)\b`)
	// A line of a list of skills and their digests, such as github-auth:DIGEST.
	listedDigest = lazy.Regexp(`^(?:\d[a-z]+|[a-z\d]+(?:-[a-z\d]+)+):[0-9a-f]{32}\r?\n`)
	walletKey    = lazy.Regexp(`^(?:(?:0x)?[0-9a-fA-F]{64}|[1-9A-HJ-NP-Za-km-z]{86,88}|[5KL][1-9A-HJ-NP-Za-km-z]{50,51})$`)
)

func isKey(value string) bool     { return looksGenerated(value, minOwnLength) }
func isLongKey(value string) bool { return looksGenerated(value, 24) && !isIdentifier(value) }

func isWalletKey(value string) bool { return walletKey().MatchString(value) && isKey(value) }

// isCoin reports whether a token is one on a blockchain, given by its address.
func isCoin(name, value string) bool {
	return strings.EqualFold(name, "token") && (len(value) == 43 || len(value) == 44) && !strings.ContainsAny(value, "0OIl_+/=-")
}

// isIdentifier reports whether value has a form that records and commits are known by.
func isIdentifier(value string) bool { return identifier().MatchString(value) }

var identifier = lazy.Regexp(`^(?:[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{40}|[0-9a-f]{64}|[1-9A-HJ-NP-Za-km-z]{43,44})$|[/:]|\.\w{2,4}$`)

// placeIndex finds the keywords of names, addresses and logins.
type placeIndex struct {
	keywords literals
	find     []finder
}

// A finder looks at the text around one keyword.
type finder func(text string, at int) []hit

var places = sync.OnceValue(func() *placeIndex {
	index := &placeIndex{}
	add := func(keywords string, find finder) {
		for keyword := range strings.SplitSeq(keywords, "|") {
			index.keywords.add(keyword)
			index.find = append(index.find, find)
		}
	}
	add(nameWords, findNamed)
	add(nameWords, findInColumn)
	add("://", findInURL)
	for _, p := range logins {
		add(p.keywords, p.find)
	}
	return index
})

// search takes text, and the same in lower case.
func (p *placeIndex) search(text, lower string) (hits []hit) {
	p.keywords.each(lower, func(at, keyword int) { hits = append(hits, p.find[keyword](text, at)...) })
	return hits
}

// ahead returns the text in which the lead of a place must end, or "" if nothing
// there can be a credential. That spares most text the expressions.
func ahead(text string, at int) string {
	part := text[at:min(at+reachOn+reachBack, len(text))]
	for start, i := 0, 0; i <= len(part); i++ {
		if i < len(part) && inWord(part[i]) {
			continue
		}
		if word := part[start:i]; len(word) >= 16 || len(word) >= 8 && classChanges(word) > 0 {
			return part
		}
		start = i + 1
	}
	return ""
}

func (p place) find(text string, at int) []hit {
	part := ahead(text, at)
	if part == "" {
		return nil
	}
	lead := p.lead().FindString(part)
	if value := valueAt(text, at+len(lead)); lead != "" && p.holds(value.in(text)) {
		return placed(text, value, ruleLogin, "a password or key in a command or call")
	}
	return nil
}

func placed(text string, at span, rule, what string) []hit {
	return []hit{{span: at, value: at.in(text), level: block, rule: rule, what: what}}
}

// valueAt returns the literal that starts at an offset, without its quotes. A call is none.
func valueAt(text string, at int) span {
	at += len(scheme().FindString(text[at:min(at+reachBack, len(text))]))
	m := literal().FindStringSubmatchIndex(text[at : windowEnd(text, at+reachBack)+quoteAt(text, windowEnd(text, at+reachBack))])
	switch {
	case m == nil || m[8] < m[9]:
		return span{}
	case m[6] < 0:
		return span{at + max(m[2], m[4]), at + max(m[3], m[5])}
	}
	bare := nextParameter().ReplaceAllString(text[at+m[6]:at+m[7]], "")
	if !strings.HasSuffix(bare, "...") {
		bare = strings.TrimSuffix(strings.TrimRight(bare, "."), "**")
	}
	return span{at + m[6], at + m[6] + len(bare)}
}

func quoteAt(text string, at int) int {
	if strings.HasPrefix(text[at:], `"`) {
		return 1
	}
	return 0
}

func inName(c byte) bool { return isAlnum(c) || c == '_' || c == '-' }

// nameAt returns the name that the keyword at an offset is part of.
func nameAt(text string, at int) span {
	name := span{at, at}
	if text[at] >= 0x80 { // Chinese has no spaces, so the keyword is the name
		name.end += len(chineseName().FindString(text[at:min(at+9, len(text))]))
		return name
	}
	for name.start > max(at-reachBack, 0) && inName(text[name.start-1]) {
		name.start--
	}
	for name.end < min(at+reachBack, len(text)) && inName(text[name.end]) {
		name.end++
	}
	return name
}

var (
	chineseName = lazy.Regexp(`^(?:授权码|..)`)
	wordBefore  = lazy.Regexp(`[A-Za-z]+[ .]$`)
)

// mayNamePassword is a quick first test of a name. A password can be any word.
func mayNamePassword(name string) bool {
	name = strings.ToLower(name)
	return name[0] >= 0x80 || strings.Contains(name, "pass") || strings.Contains(name, "pw")
}

// findNamed finds the value of a variable, field, header or option whose name is
// a credential's, and the one that a sentence gives after such a name.
func findNamed(text string, at int) []hit {
	where := nameAt(text, at)
	rest := text[where.end:min(where.end+reachOn+reachBack, len(text))]
	if !hasKeyLikeWord(rest) && !mayNamePassword(where.in(text)) {
		return nil
	}
	name := where.in(text)
	kind := kindOfName(name)
	isVerb := strings.EqualFold(name, "pass") && !strings.ContainsAny(rest[:min(len(rest), 3)], ":=")
	if kind == notCredential || isVerb || isMediaLink(text, at) || listedDigest().MatchString(name+rest) {
		return nil
	}
	// "API key" and "public key" are one name.
	if before := wordBefore().FindString(text[max(where.start-16, 0):where.start]); before != "" && kind == maybeKey {
		kind = kindOfName(before + name)
	}
	for i, lead := range []expression{assigned, told} {
		m := lead().FindStringIndex(rest)
		if m == nil || i > 0 && aboutCredential().MatchString(rest[:m[1]]) {
			continue
		}
		start := where.end + m[1]
		if strings.HasSuffix(rest[:m[1]], `"`) || strings.HasSuffix(rest[:m[1]], `'`) {
			start--
		}
		if groups := appPassword().FindStringSubmatchIndex(rest[start-where.end:]); groups != nil && kind == password {
			value := span{start + groups[2], start + groups[3]}
			if letters := strings.Join(alnumRun().FindAllString(value.in(text), -1), ""); !isSample(letters) && unpronounceable().MatchString(letters) && !commonWord().MatchString(value.in(text)) {
				return placed(text, value, ruleNamedValue, "a value that is named as a password")
			}
		}
		if value := valueAt(text, start); kind.takes(value.in(text)) && !isCoin(name, value.in(text)) {
			return placed(text, value, ruleNamedValue, "a generated value that is named as a key, token or password")
		}
	}
	return nil
}

// nameKind is what a name says of its value.
type nameKind int

const (
	notCredential nameKind = iota
	maybeKey               // "key" or "token" alone, which tables and parsers use too
	key
	password
)

func (k nameKind) takes(value string) bool {
	switch {
	case k == notCredential || value == "":
		return false
	case urlStart().MatchString(value):
		return false // findInURL tells which part of it is secret
	case k == password:
		return looksLikePassword(value)
	case k == key:
		return isKey(value)
	}
	return looksGenerated(value, 20) && !isIdentifier(value)
}

var (
	passwordName = lazy.Regexp(`(?:pass(?:word|wd|phrase|code)|(?:^|_)(?:pass|pwd|pw)|(?:ssh|db|pg|require|store|key)pass|masterauth)(?:_[a-z0-9]+)?$|密码|密碼|口令|授权码`)
	keyName      = lazy.Regexp(`(?:(?:api|access|secret|private|priv|app|aes|auth|send|sc|master|license|preshared)key|token|secret|` +
		`(?:^|_)(?:key|auth|authorization|bearer|creds?|credentials?|pat|sk|cookies?|sessdata|sessionid|phpsessid|(?:totp|otp|wallet)_seed|session_string|string_session)|(?:api|access|auth|bot)_(?:keys|tokens))(?:_[a-z0-9]+){0,2}$|钥|令牌|凭证`)
	// Names of things that are public, or that point to a record.
	notSecretName = lazy.Regexp(`(?:^|_)(?:public|pub|publishable|anon|site|example|sample|fake|dummy|mock|expected|hashed|encrypted|sealed)_|` +
		`_(?:ids?|uuid|address|addr|fingerprint|name|path|file|dir|sha\d*|md5|hash|digest|checksum|prefix|hint|arn|ref|mint|contract|program|type|version|url|uri|env|alias|etag|commit|example|pub)$|` +
		`(?:^|_)(?:cache|idempotency|dedupe?|partition|sort|row|primary|foreign|object|s3|storage|project|issue|item|record|routing_table|message|thread|lookup|translation|i18n|ssh|host|gpg|pgp|recv|` +
		`page|next|continuation|sync|resume|cursor|file|image|doc|document|folder|node|wiki|sheet|spreadsheet|obj|parent|base|quote|component|flag|data)_(?:keys?|token)$`)
)

func kindOfName(name string) nameKind {
	words := secretname.Words(name)
	if len(words) > 0 {
		name = strings.Join(words, "_")
	}
	switch {
	case notSecretName().MatchString(name):
		return notCredential
	case passwordName().MatchString(name):
		return password
	case !keyName().MatchString(name):
		return notCredential
	case name == "key":
		return maybeKey
	}
	return key
}
