package deps

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// OtherLicense stands in a lock for terms that are not a known open licence.
const OtherLicense = "other"

// The rules of the findings of LicenseWarnings.
const (
	LicenseMissing = "license-missing"
	LicenseNotOpen = "license-not-open"
)

var (
	licenseFile = lazy.Regexp(`(?i)^(?:(?:un)?licen[cs]e|copying)(?:[-_](?:mit|apache|bsd|l?gpl|mpl|cc)[\w.-]*|\.(?:md|txt|rst|lesser))?$`)
	noticeFile  = lazy.Regexp(`(?i)^notice(?:\.md|\.txt)?$`)
	nonWords    = lazy.Regexp(`[^a-z0-9]+`)
	// narrowing takes the openness from a text that is otherwise a known one.
	narrowing = lazy.Regexp(`commons clause|attribution noncommercial|attribution noderiv|shall be used for good|modified (version of the )?(mit|apache)|additional conditions`)
)

// openLicenses are tried in order. A text is one of them if it has all its phrases.
var openLicenses = []struct{ id, phrases string }{
	{"MPL-2.0", "mozilla public license version 2 0"},
	{"EPL-2.0", "eclipse public license v 2 0"},
	{"AGPL-3.0", "gnu affero general public license version 3 19 november"},
	{"LGPL-3.0", "gnu lesser general public license version 3 29 june"},
	{"LGPL-2.1", "gnu lesser general public license version 2 1 february"},
	{"GPL-3.0", "gnu general public license version 3 29 june"},
	{"GPL-2.0", "gnu general public license version 2 june"},
	{"Apache-2.0", "apache license version 2 0|http"},
	{"MIT", "permission is hereby granted free of charge to any person|without restriction|the above copyright notice"},
	{"MIT-0", "permission is hereby granted free of charge to any person|without restriction"},
	{"BSD-3-Clause", "redistribution and use in source and binary forms|endorse or promote"},
	{"BSD-2-Clause", "redistribution and use in source and binary forms"},
	{"ISC", "distribute this software for any purpose with or without fee|provided that the above copyright"},
	{"0BSD", "distribute this software for any purpose with or without fee"},
	{"Unlicense", "free and unencumbered software released into the public domain"},
	{"CC0-1.0", "cc0 1 0 universal"},
	{"CC-BY-SA-4.0", "attribution sharealike 4 0 international"},
	{"CC-BY-4.0", "attribution 4 0 international"},
}

func words(s string) string {
	return strings.TrimSpace(nonWords().ReplaceAllString(strings.ToLower(s), " "))
}

// identify returns the SPDX id of a licence's text, or OtherLicense.
func identify(data []byte) string {
	terms := words(string(text.Decode(data)))
	for _, l := range openLicenses {
		lacks := slices.ContainsFunc(strings.Split(l.phrases, "|"), func(phrase string) bool { return !strings.Contains(terms, phrase) })
		if !lacks && !narrowing().MatchString(terms) {
			return l.id
		}
	}
	return OtherLicense
}

// declaredLicense is identify for a name in frontmatter or a manifest, which may be "".
func declaredLicense(name string) string {
	if name == "" {
		return ""
	}
	bare := strings.NewReplacer(" license", "", " licence", "", " only", "", " or later", "").Replace(words(name))
	for _, l := range openLicenses {
		if words(l.id) == bare {
			return l.id
		}
	}
	return OtherLicense
}

// licenseFiles returns the licence files in dir or in the nearest folder above it
// that has any, and the notice files beside them.
func (u *upstream) licenseFiles(dir string) (licenses, notices []string) {
	if u.legal == nil {
		u.legal = map[string][]string{}
		for _, name := range slices.Sorted(maps.Keys(u.entries)) {
			base := path.Base(name)
			if u.entries[name].Kind != blob.Link && (licenseFile().MatchString(base) || noticeFile().MatchString(base)) {
				u.legal[path.Dir(name)] = append(u.legal[path.Dir(name)], name)
			}
		}
	}
	for dir = path.Clean(dir); ; dir = path.Dir(dir) {
		notices = nil
		for _, name := range u.legal[dir] {
			if noticeFile().MatchString(path.Base(name)) {
				notices = append(notices, name)
			} else {
				licenses = append(licenses, name)
			}
		}
		if licenses != nil {
			return licenses, notices
		}
		if dir == "." {
			return nil, nil
		}
	}
}

// license returns the licence of a folder, as the lock has it. A folder that declares
// terms which are not open is not covered by an open licence further up.
func (u *upstream) license(dir, declared string) (string, error) {
	files, _ := u.licenseFiles(dir)
	id := declaredLicense(declared)
	pointsToFile := slices.ContainsFunc(files, func(name string) bool { return strings.Contains(declared, path.Base(name)) })
	if files == nil || id == OtherLicense && path.Dir(files[0]) != path.Clean(dir) && !pointsToFile {
		return id, nil
	}
	for _, name := range files {
		data, err := u.text(name)
		if err != nil {
			return "", err
		}
		if id = identify(data); id != OtherLicense {
			break
		}
	}
	return id, nil
}

// copyLicense adds the licence files of the folder dir, each where place puts its name.
func (u *upstream) copyLicense(c *copied, dir string, place func(name string) string) error {
	made := blob.Memory{}
	for _, name := range slices.Concat(u.licenseFiles(dir)) {
		data, err := u.text(name)
		if err != nil {
			return err
		}
		if to := place(path.Base(name)); data != nil && !c.files[to].Exists() {
			c.files[to] = made.Add(data)
		}
	}
	c.contents = append(c.contents, made)
	return nil
}

// LicenseWarnings names what a lock has copied without an open licence, unless it
// has the same host and owner as the repository at address, which may be "".
func LicenseWarnings(lock *deplock.Lock, address string) (found []problem.Finding) {
	check := func(what, license, source string) {
		f := problem.Finding{Path: hermes.LockFile, Subject: what, Hint: "make sure that its owner lets you pass it on, or remove it"}
		switch {
		case ownerOf(source) != "" && ownerOf(source) == ownerOf(address):
			return
		case license == "":
			f.Rule, f.Message = LicenseMissing, fmt.Sprintf("%s, from %s, has no licence", what, source)
		case license == OtherLicense:
			f.Rule, f.Message = LicenseNotOpen, fmt.Sprintf("%s, from %s, has terms that are not a known open licence", what, source)
		default:
			return
		}
		found = append(found, f)
	}
	pins := lock.ByName()
	for _, key := range slices.Sorted(maps.Keys(pins)) {
		pin := pins[key]
		source := secrets.WithoutLogin(cmp.Or(pin.Location, pin.Source))
		// A plain folder beside the distribution is the author's own.
		own := pin.Follows == string(distro.FollowsDirectory) && strings.HasPrefix(source, ".")
		if key == baseKey && !own {
			check("the base "+labelOf(key, pin), pin.License, source)
		}
		for _, s := range pin.Skills {
			switch {
			case s.From.Source != "":
				check("skill "+s.Name, s.License, secrets.WithoutLogin(s.From.Source))
			case !own && (key != baseKey || s.License != pin.License):
				check("skill "+s.Name, s.License, source)
			}
		}
	}
	return found
}
