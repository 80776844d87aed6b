// Package secrets is the one definition of a secret, for scanning and for showing.
//
// A [Scanner] looks for five things, inside archives too: the files of credentials
// and user data, literal values under secret-bearing config keys, the user's own
// keys wherever they were pasted, the known shapes of providers' keys, and
// generated values in places that say they are credentials. What it blocks is
// hidden by [Scanner.RedactFile] in text and by [Mask] in parsed values.
// [SplitLogin] takes the login out of a URL.
//
// No finding or error holds a value. Nothing is compiled or read until it is
// needed, so importing the package adds nothing to the program's start.
package secrets

import (
	"cmp"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// The rules that are not patterns. A pattern's rule is "secret-" and its name.
const (
	ruleCredentialFile = "secret-credential-file"
	ruleLoginFile      = "secret-login-file"
	ruleEnvFile        = "secret-env-file"
	ruleUserData       = "secret-user-data"
	ruleArchive        = "secret-archive"
	ruleConfigValue    = "secret-config-value"
	ruleDefault        = "secret-default"
	ruleOwnValue       = "secret-own-value"
	ruleNamedValue     = "secret-named-value"
	ruleLogin          = "secret-login"
	ruleURLKey         = "secret-url-key"
	rulePhrase         = "secret-recovery-phrase"
	rulePersonal       = "secret-personal-data"
	ruleUnopened       = "secret-archive-unopened"
	ruleUnreadStore    = "secret-store-unread"
)

// Refusal returns a problem.ErrRefused error that lists the findings that
// block, or nil if none does.
func Refusal(findings []problem.Finding) error {
	var details []string
	err := problem.Refused("the secret scan found something that must not be shared")
	for _, f := range findings {
		if !f.Blocks {
			continue
		}
		detail := f.String() + " [" + f.Rule + "]"
		err = err.Hint("%s", f.Hint) // problem.Advice drops the repeats
		if f.Fingerprint != "" {
			detail += " fingerprint " + f.Fingerprint
			err = err.Hint("for a false alarm, add its fingerprint to %s", WaiverFile)
		}
		details = append(details, detail)
	}
	if details == nil {
		return nil
	}
	return err.Detail(details...)
}

// Options says whose secrets to look for, and what is known to be harmless.
type Options struct {
	// Profiles are the live profiles whose keys are the author's own; see ProfileDirs.
	Profiles []string
	// Source is the source directory, if there is one. Its keys count too.
	Source string
	// Defaults are the default values that the manifest declares. An own value
	// that equals one can be waived.
	Defaults []string
	// Waivers is the content of WaiverFile.
	Waivers []byte
	// Roots are the folders, in slash form, that are distributions in what is
	// scanned. None means the top folder, as does "".
	Roots []string
	// Memories lets memories/ travel. Its contents are still scanned.
	Memories bool
	// KeysOnly leaves out the warning of personal data, and so reads no memories.
	KeysOnly bool
}

// Scanner is safe for concurrent use.
type Scanner struct {
	own      *ownValues
	waived   map[string]bool
	roots    []string
	memories bool
}

// New reads the author's own values from disk. It fails only for a waiver file
// that cannot be understood.
func New(opts Options) (*Scanner, error) {
	waived, err := parseWaivers(opts.Waivers)
	if err != nil {
		return nil, err
	}
	roots := slices.Clone(opts.Roots)
	if len(roots) == 0 {
		roots = []string{""}
	}
	slices.SortFunc(roots, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return &Scanner{own: readOwnValues(opts), waived: waived, roots: roots, memories: opts.Memories}, nil
}

// ForHome returns a Scanner that knows the keys of every profile in a home.
func ForHome(home hermes.Home) (*Scanner, error) {
	dirs, err := ProfileDirs(home)
	if err != nil {
		return nil, err
	}
	return New(Options{Profiles: dirs})
}

// Warnings names the credential stores that could not be read, and whose
// values the scan therefore cannot recognise.
func (s *Scanner) Warnings() []problem.Finding { return slices.Clone(s.own.unread) }
