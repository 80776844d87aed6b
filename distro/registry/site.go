package registry

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"path/filepath"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

var (
	//go:embed site/page.html
	pageTemplate string
	//go:embed site/page.css
	pageStyle string
	//go:embed site/page.js
	pageScript string
)

// Page is a catalogue page that [Site] wrote.
type Page struct {
	File     string `json:"file"`
	Profiles int    `json:"profiles"`
	// Warnings name the entries that were left out.
	Warnings []string `json:"warnings"`
}

type card struct {
	*Entry
	Location, Latest, Install string
	Versions                  []Release
	Fingerprints              []string
	Words                     string // what the filter looks through
}

// Site writes the catalogue of the registry in dir as one page that needs no
// other file: to out if that ends in .html, and else to index.html in it. The
// same registry always gives the same bytes.
func Site(home *distro.Home, dir, out string) (*Page, error) {
	c, err := inDirectory(home, dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	page := &Page{File: out, Warnings: []string{}}
	if !strings.EqualFold(filepath.Ext(out), ".html") {
		page.File = filepath.Join(out, "index.html")
	}
	var cards []card
	for _, fault := range c.each(func(e *Entry) { cards = append(cards, newCard(c.info.Name, e)) }) {
		page.Warnings = append(page.Warnings, "skipped "+fault.Error())
	}
	page.Profiles = len(cards)

	add := shell.POSIX("hermes-distro", "registry", "add", c.info.Name, cmp.Or(c.info.URL, "URL"))
	// A browser hashes these after turning CRLF, as a checkout may have, into LF.
	style, script := strings.ReplaceAll(pageStyle, "\r", ""), strings.ReplaceAll(pageScript, "\r", "")
	var html bytes.Buffer
	err = template.Must(template.New("page").Parse(pageTemplate)).Execute(&html, map[string]any{
		"Info": c.info, "Add": add, "Cards": cards, "Style": template.CSS(style), "Script": template.JS(script),
		"Policy": fmt.Sprintf("default-src 'none'; base-uri 'none'; style-src %s; script-src %s", hashSource(style), hashSource(script)),
	})
	if err != nil {
		return nil, err
	}
	file, _ := home.Locate(page.File)
	return page, txn.WriteFile(file, html.Bytes(), 0o644)
}

func newCard(registry string, e *Entry) card {
	c := card{
		Entry: e, Location: e.src.Location, Latest: e.latest(), Versions: e.newestFirst(), Fingerprints: e.fingerprints,
		Words: strings.Join(e.searchable(), " "),
	}
	if c.Latest != "" {
		c.Install = shell.POSIX("hermes-distro", "install", registry+"/"+e.Name+"#^"+c.Latest)
	}
	return c
}

// hashSource names inline text in a content security policy.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
