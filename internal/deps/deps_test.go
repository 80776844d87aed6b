package deps

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestLicenses(t *testing.T) {
	const mit = "MIT License\r\n\r\nPermission is hereby granted, free of charge, to any\r\nperson, without restriction.\r\nThe above copyright notice"
	for text, want := range map[string]string{
		mit: "MIT",
		mit + `"Commons Clause" License Condition`:                                                       OtherLicense,
		"Apache License\n   Version 2.0, January 2004\n http://www.apache.org/licenses/":                 "Apache-2.0",
		"Attribution-NonCommercial 4.0 International":                                                    OtherLicense,
		"GNU GENERAL PUBLIC LICENSE\nVersion 3, 29 June 2007\nuse the GNU Lesser General Public License": "GPL-3.0",
		"All rights reserved.": OtherLicense,
	} {
		if got := identify([]byte(text)); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
	for name, want := range map[string]string{"": "", "mit": "MIT", "Apache License 2.0": "Apache-2.0", "GPL-3.0-or-later": "GPL-3.0", "Proprietary": OtherLicense} {
		if got := declaredLicense(name); got != want {
			t.Errorf("the name %q is %q, want %q", name, got, want)
		}
	}
}

func TestOwnerOf(t *testing.T) {
	for address, want := range map[string]string{
		"github.com/Acme/bot//sub#^1": "github.com/acme", "git@github.com:acme/bot.git": "github.com/acme",
		"https://me:pw@github.com/acme/bot/": "github.com/acme", "ssh://git@example.com:2222/acme/bot": "example.com/acme",
		"https://github.com@example.com/acme/bot": "example.com/acme",
		"": "", "/srv/acme/bot": "", "file:///srv/acme/bot": "", "../acme/x/bot": "", `C:\acme\bot`: "", "acme/bot": "",
	} {
		if got := ownerOf(address); got != want {
			t.Errorf("%q has the owner %q, want %q", address, got, want)
		}
	}
}

func TestApplyTakesAllBackIfOneFileChanged(t *testing.T) {
	top := t.TempDir()
	gittest.Files{"bot/distribution.yaml": "name: bot\n", "common/a/SKILL.md": "---\nname: a\n---\n"}.Write(t, top)
	home, err := distro.Open(distro.Config{Environ: gittest.Environ(t.TempDir()), Dir: filepath.Join(top, "bot")})
	if err != nil {
		t.Fatal(err)
	}
	defer home.Close()
	project, err := Open(t.Context(), home)
	if err != nil {
		t.Fatal(err)
	}
	defer project.Close()
	plan, err := project.Add(t.Context(), "../common", AddOptions{Skills: []string{"a"}})
	if err != nil {
		t.Fatal(err)
	}

	gittest.Files{"bot/distribution.yaml": "name: bot # edited meanwhile\n"}.Write(t, top)
	if details, _ := problem.Advice(plan.Apply(t.Context())); !slices.Equal(details, []string{"distribution.yaml: " + errChanged.Error()}) {
		t.Errorf("the failure names %q", details)
	}
	if left, _ := fs.Glob(os.DirFS(plan.Dir), "*"); !slices.Equal(left, []string{"distribution.yaml"}) {
		t.Errorf("the folder holds %q", left)
	}
}
