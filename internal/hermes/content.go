package hermes

import (
	"path"
	"slices"
	"strings"
)

// Content is what a file is by its name.
type Content int

// The kinds of content. Only the first two are harmless wherever they lie.
const (
	Prose      Content = iota // text for people or the model
	Media                     // pictures, sound, fonts and PDF
	Table                     // records, which configure nothing
	Structured                // settings or data, depending on who reads it
	Program                   // code, or what a package manager or build tool acts on
	Unknown
)

var (
	contentByName = indexContent(map[Content]string{
		Prose: `readme license licence copying notice authors contributors changelog changes version codeowners
			.gitkeep .keep .gitignore .gitattributes .dockerignore .editorconfig .cursorrules .no-bundled-skills .ds_store
			distribution.lock .hermes-distro-waivers .prettierrc .yamllint`,
		Program: `package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml deno.json deno.jsonc
			pyproject.toml setup.cfg tox.ini pipfile pixi.toml environment.yml environment.yaml cargo.toml go.mod go.sum
			gemfile composer.json pom.xml makefile justfile rakefile procfile taskfile.yml taskfile.yaml cmakelists.txt
			dockerfile containerfile compose.yml compose.yaml docker-compose.yml docker-compose.yaml
			.npmrc .yarnrc.yml pip.conf uv.toml .mcp.json .pre-commit-config.yaml`,
	})
	contentByType = indexContent(map[Content]string{
		Prose: ".md .markdown .mdx .mdc .txt .text .rst .adoc .org .tex .bib .srt .vtt .mmd .cff",
		Media: `.png .jpg .jpeg .gif .webp .avif .bmp .ico .tiff .svg .pdf .mp3 .wav .ogg .flac .m4a .mp4 .webm .mov
			.ttf .otf .woff .woff2 .docx .xlsx .pptx .odt .ods .odp`,
		Table:      ".csv .tsv .jsonl .ndjson .log .xsd .dtd .html .htm .css .sty .bst .cls .excalidraw .drawio .ics",
		Structured: ".json .jsonc .json5 .yaml .yml .toml .ini .cfg .conf .xml .db .sqlite",
		Program: `.py .pyc .pyw .pyz .pyd .pth .ipynb .sh .bash .zsh .fish .ksh .command .js .mjs .cjs .jsx .ts .mts .cts .tsx
			.rb .pl .php .lua .r .tcl .awk .ps1 .psm1 .bat .cmd .vbs .applescript .scpt .go .rs .c .cpp .java .swift
			.exe .dll .so .dylib .node .wasm .jar .whl .mk .service .plist`,
	})
	templateTypes = strings.Fields(".example .sample .template .tmpl .tpl .dist")
)

func indexContent(lists map[Content]string) map[string]Content {
	index := map[string]Content{}
	for content, names := range lists {
		for name := range strings.FieldsSeq(names) {
			index[name] = content
		}
	}
	return index
}

// ContentOf tells what a file is from its path, in any letter case.
func ContentOf(p string) Content {
	names := FoldedNames(p)
	name := names[len(names)-1]
	ext := path.Ext(name)
	if content, ok := contentByName[name]; ok {
		return content
	}
	forPip := strings.Contains(name, "requirements") || strings.HasPrefix(name, "constraints") || strings.HasSuffix(path.Dir(p), "requirements")
	if forPip && ext == ".txt" || ext == ".lock" {
		return Program
	}
	if content, ok := contentByType[ext]; ok {
		return content
	}
	stem := strings.TrimSuffix(name, ext)
	switch {
	case strings.HasPrefix(name, "license-"), ext != "" && stem == "license":
		return Prose
	case !slices.Contains(templateTypes, ext) || stem == "":
		return Unknown
	case strings.HasSuffix(stem, EnvFile) || ContentOf(stem) == Structured: // nothing reads it under this name
		return Table
	}
	return ContentOf(stem)
}

var (
	// The structured files at the top of a profile that only describe or display.
	inertFiles = rules(Shippable, `profile.yaml status_phrases.yaml .markdownlint* .prettierrc* .yamllint*`)
	// Hermes's own files that give access or hold addresses, and are no credentials.
	accessFiles = rules(Shippable, "feishu_comment_rules.json channel_aliases.json models_dev_cache.json hindsight")
	// Folders whose structured files Hermes acts on. A theme makes the browser fetch addresses.
	settingFolders = rules(Shippable, "dashboard-themes hindsight auth platforms runtime shared")
)

// MayConfigure reports whether Hermes may take settings from a Structured file:
// one at the top that is not known to be inert, or one in a folder of its own.
func MayConfigure(p string) bool {
	return !strings.Contains(p, "/") && !coveredBy(inertFiles, p) || coveredBy(settingFolders, p)
}

// GivesAccess reports whether a file is known to decide who is let in or where data goes.
func GivesAccess(p string) bool { return coveredBy(accessFiles, p) }
