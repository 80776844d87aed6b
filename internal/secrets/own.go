package secrets

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

const (
	minOwnLength  = 12      // shorter values turn up in text by chance
	maxStoreSize  = 4 << 20 // larger files among the credentials are databases
	maxStoreDepth = 5
)

// ProfileDirs returns the Hermes root and every profile in it, for Options.Profiles.
func ProfileDirs(home hermes.Home) ([]string, error) {
	names, err := home.Profiles()
	for i, name := range names {
		names[i] = home.ProfileDir(name)
	}
	return names, err
}

// ownValues is the author's keys, in every form in which they are looked for.
type ownValues struct {
	forms  literals
	hits   []hit // what each form stands for
	known  map[string]bool
	unread []problem.Finding

	defaults []string
}

func readOwnValues(opts Options) *ownValues {
	o := &ownValues{known: map[string]bool{}, defaults: opts.Defaults}
	for _, dir := range append(slices.Clone(opts.Profiles), opts.Source) {
		if dir != "" {
			o.readStores(dir)
		}
	}
	// A key written into a live config may also have been pasted elsewhere. But
	// an installed distribution may have put the value there, so it can be waived.
	for _, dir := range opts.Profiles {
		for _, name := range []string{hermes.ConfigFile, hermes.MCPFile} {
			file := filepath.Join(dir, name)
			root, _, _ := parseConfig(name, o.read(file)) // nil if it does not parse
			for key, value := range literalSecrets(root) {
				o.add(value, lastName(key)+" in "+file, block)
			}
		}
	}
	if !opts.KeysOnly {
		o.readPersonal(opts.Profiles)
	}
	return o
}

// readStores reads the credential files of one profile or source directory.
func (o *ownValues) readStores(dir string) {
	// The function returns no error, so neither does the walk.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		file := filepath.Join(dir, filepath.FromSlash(name))
		class := hermes.Classify(name)
		switch {
		case err != nil:
			if name == "." || class == hermes.Credential {
				o.warn(file, err)
			}
		case entry.IsDir():
			depth := strings.Count(name, "/") + 1
			// The user's own folders can hold whole checkouts, and other profiles.
			// Sessions are transcripts, and so many that listing them would slow every update.
			if name == hermes.SessionsDir || depth >= maxStoreDepth || class == hermes.UserOwned && depth > 1 && !hermes.LeadsToCredential(name) ||
				entry.Name() == ".git" || hermes.IsCache(entry.Name()) {
				return fs.SkipDir
			}
		case class == hermes.Credential || IsEnvCopy(path.Base(name)):
			o.readStore(file)
		}
		return nil
	})
}

func (o *ownValues) readStore(file string) {
	data := text.Decode(o.read(file))
	if root, err := keyed.ParseJSON(data); err == nil {
		for key, value := range stringsIn(root) {
			// Stores also hold labels, under names such as auth_type.
			secret := holdsSecret(lastName(key), value) && (!isWordy(value) || strings.Contains(strings.ToLower(lastName(key)), "pass"))
			o.addNamed(value, lastName(key)+" in "+file, secret)
		}
		return
	}
	sets := []map[string]string{hermes.ParseEnv(data)}
	for line := range strings.Lines(string(data)) {
		// A key that is commented out, or set again further down, still works.
		if strings.Contains(line, "=") {
			sets = append(sets, hermes.ParseEnv([]byte(strings.TrimLeft(line, "# \t"))))
		}
	}
	for _, vars := range sets {
		for _, name := range slices.Sorted(maps.Keys(vars)) {
			o.addNamed(vars[name], name+" in "+file, holdsSecret(name, vars[name]))
		}
	}
}

// read returns a small regular file, and else nothing.
func (o *ownValues) read(file string) []byte {
	info, err := os.Stat(file)
	var data []byte
	if err == nil && info.Mode().IsRegular() && info.Size() <= maxStoreSize {
		data, err = os.ReadFile(file)
	}
	if err != nil {
		o.warn(file, err)
	}
	return data
}

func (o *ownValues) warn(file string, err error) {
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	o.unread = append(o.unread, problem.Finding{
		Rule: ruleUnreadStore, Path: file,
		Message: "cannot look for the keys kept here: " + err.Error(),
		Hint:    "make it readable, and scan again",
	})
}

// addNamed adds a value whose name is secret-like, whole and in parts. Of any
// other value only the keys inside a URL count.
func (o *ownValues) addNamed(value, source string, secret bool) {
	for _, at := range urlSecrets(value) {
		o.add(value[at.start:at.end], source, forbid)
		o.add(percentDecode(value[at.start:at.end]), source, forbid)
	}
	if !secret {
		return
	}
	o.add(value, source, forbid)
	if strings.Contains(value, "-----BEGIN") {
		return // keys of one type share their first lines
	}
	for _, item := range listItems(value) {
		if last := path.Base(item); urlStart().MatchString(item) && !isHarmless(item) && len(urlSecrets(item)) == 0 && hasRandomRun(last) {
			o.add(last, source, forbid) // the key of a webhook
		}
		if !isWordy(item) || strings.Contains(value, ",") {
			o.add(item, source, forbid)
		}
	}
}

func (o *ownValues) add(value, source string, l level) {
	if len(value) < minOwnLength || o.known[value] || isHarmless(value) {
		return
	}
	o.known[value] = true
	if slices.ContainsFunc(o.defaults, func(d string) bool { return strings.Contains(d, value) }) {
		l = block
	}
	for _, form := range encodings(value) {
		o.forms.add(form)
		o.hits = append(o.hits, hit{value: value, level: l, rule: ruleOwnValue, what: "the value of " + source, encoded: form != value})
	}
}

// encodings returns value as it is, as a JSON string or a query holds it, and
// the part of its base64 that its neighbours cannot change, at each alignment.
func encodings(value string) []string {
	inJSON := strings.TrimSpace(string(keyed.JSON(value)))
	forms := []string{value, inJSON[1 : len(inJSON)-1], url.QueryEscape(value)}
	for shift := range 3 {
		data := append(make([]byte, shift), value...)
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			forms = append(forms, encoding.EncodeToString(data)[(shift*8+5)/6:len(data)*8/6])
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

func (o *ownValues) search(text string) (hits []hit) {
	if o == nil || len(o.hits) == 0 {
		return nil
	}
	o.forms.each(text, func(at, form int) {
		h := o.hits[form]
		h.span = span{at, at + len(o.forms.words[form])}
		if h.rule != rulePersonal || standsAlone(text, h.span) {
			hits = append(hits, h)
		}
	})
	return hits
}
