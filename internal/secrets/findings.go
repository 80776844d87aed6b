package secrets

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// maxFindings bounds what one file reports at each level. Waived findings do
// not count, so none can hide behind the limit.
const maxFindings = 100

type entry struct {
	problem.Finding
	value  string
	level  level
	packed bool // found in an archive, whose own bytes may show it again
}

func (r *report) add(h hit, line int) {
	if r.count[h.level] >= maxFindings || h.rule == rulePersonal && r.isPrivate() {
		return
	}
	if r.member.depth > 0 {
		h = r.inArchive(h, line)
		line = 0
	}
	f := problem.Finding{Rule: h.rule, Path: r.path, Line: line, Message: h.what, Hint: Remedy(h.rule), Blocks: h.level > warn}
	if r.member.depth > 0 && h.level > warn {
		f.Hint = "pack the archive again without it, or leave the archive out; if it was ever shared, revoke the keys in it"
	}
	if h.encoded {
		f.Message += ", encoded"
	}
	if h.level < forbid {
		// The rule is left out, so that one waiver covers every rule that sees the value.
		f.Fingerprint = fingerprint(r.place, h.value)
		if r.scanner.waived[f.Fingerprint] {
			return
		}
	}
	next := entry{f, strings.Clone(h.value), h.level, r.member.depth > 0}
	for i, old := range r.entries {
		if (old.Line == line || old.packed || h.encoded) && sameSecret(old.value, h.value) {
			// One finding for one secret: that of the highest level, or else the one that names its key.
			if h.level > old.level || h.level == old.level && (h.rule == ruleConfigValue || h.rule == ruleDefault) {
				r.entries[i] = next
			}
			return
		}
	}
	r.count[h.level]++
	r.entries = append(r.entries, next)
}

// inArchive words a hit for the archive that it was found in.
func (r *report) inArchive(h hit, line int) hit {
	where := r.scanner.Redact(r.member.String())
	if h.value == "" { // a finding about the path, which a waiver must tell from the others
		h.value, h.level = "<"+where+">", min(h.level, block)
	}
	if line > 0 && !officePart().MatchString(r.member.name) {
		where += ":" + strconv.Itoa(line)
	}
	h.what = "holds " + strconv.Quote(where) + ": " + h.what
	return h
}

// sameSecret allows for rules that take in more or less of the text around a key.
func sameSecret(a, b string) bool {
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

func (r *report) sorted() (findings []problem.Finding) {
	for _, e := range r.entries {
		findings = append(findings, e.Finding)
	}
	slices.SortStableFunc(findings, func(a, b problem.Finding) int { return a.Line - b.Line })
	return findings
}

// Remedy says what to do about a finding of a rule.
func Remedy(rule string) string {
	const untrack = "add it to .gitignore and, if git tracks it, take it out with git rm --cached"
	switch rule {
	case ruleCredentialFile:
		return untrack + "; declare its keys in env_requires, and ship other settings under another name for recipients to copy"
	case ruleLoginFile:
		return untrack + "; each recipient signs in to that program on their own machine; if it was ever shared, revoke its logins"
	case ruleEnvFile:
		return untrack + "; name the variables in env_requires instead"
	case ruleUserData:
		return untrack + "; it would never be installed"
	case ruleArchive:
		return "if it is an export or a backup, move it elsewhere; otherwise ship its files unpacked"
	case ruleUnopened:
		return "make sure yourself that it holds no secret, or ship its contents as plain files"
	case rulePersonal:
		return "if recipients should not have it, remove it, or put a variable or a neutral sample in its place"
	case rulePhrase:
		return "remove the phrase; if it was ever shared, move the funds to a new wallet"
	case ruleURLKey:
		return "write ${NAME} for the key or the whole address, and declare NAME in env_requires; if it was ever shared, revoke it"
	case ruleDefault:
		return "remove the default, so that each recipient gives their own; if it was ever shared, revoke it"
	case ruleConfigValue:
		return "write ${NAME} in its place, declare NAME in env_requires, and keep the value in the profile's .env"
	}
	return "remove the value and read it from a variable declared in env_requires; if it was ever shared, revoke it"
}
