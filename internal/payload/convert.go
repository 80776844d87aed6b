package payload

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// convert replaces the files that Hermes would ignore or misread.
func (p *Payload) convert(ctx context.Context, files []file, overrides Overrides) error {
	var templates, jobFiles []string
	for path := range p.Files {
		if IsJobFile(path) {
			jobFiles = append(jobFiles, path)
		} else if strings.HasPrefix(path, ".") && hermes.IsEnvTemplate(path) {
			templates = append(templates, path)
		}
	}
	if err := p.convertConfig(overrides); err != nil {
		return err
	}
	if err := p.convertJobs(ctx, jobFiles); err != nil {
		return err
	}
	if err := p.convertTemplate(templates); err != nil {
		return err
	}
	if err := p.convertProfile(); err != nil {
		return err
	}
	return p.stripBOMs(files)
}

// load returns a file that is to be parsed, or nil if there is none.
func (p *Payload) load(path string) ([]byte, error) {
	if p.Files[path].Size > maxParsed {
		return nil, tooLarge(path)
	}
	data, err := p.Read(path)
	return data, readError(err)
}

func tooLarge(path string) error {
	return problem.At(path, 0, "is larger than 8 MiB, the limit for settings and jobs").
		AuthorCan("move bulky data into a file of its own")
}

func (p *Payload) render(path string, data []byte) error {
	if len(data) > maxParsed {
		return tooLarge(path)
	}
	p.Files[path] = p.Rendered.Add(data)
	return nil
}

// explain is keyed.Explain, also for an error that names its file.
func explain(err error) (line int, message string) {
	if located, ok := errors.AsType[*problem.Located](err); ok {
		return located.Line, located.Err.Error()
	}
	return keyed.Explain(err)
}

// convertTemplate makes .env.EXAMPLE from one shipped template and env_requires.
func (p *Payload) convertTemplate(templates []string) (err error) {
	var shipped []byte
	slices.Sort(templates) // puts .env.EXAMPLE before the lower-case spellings
	for i, path := range templates {
		if i == 0 {
			shipped, err = p.load(path)
		} else {
			p.omit(path, SpareTemplate)
		}
		delete(p.Files, path)
	}
	if err != nil {
		return err
	}
	variables := make([]hermes.Variable, len(p.Manifest.EnvRequires))
	for i, v := range p.Manifest.EnvRequires {
		variables[i] = hermes.Variable{Name: v.Name, Description: v.Description, Default: v.Default, Required: v.Required}
	}
	if example := hermes.EnvTemplate(shipped, variables); example != nil {
		return p.render(hermes.EnvExample, example)
	}
	return nil
}

// stripBOMs turns prompt files with a byte order mark into plain UTF-8. Hermes
// blocks such a SOUL.md whole, and misses such a SKILL.md's frontmatter.
func (p *Payload) stripBOMs(files []file) error {
	room := int64(maxRecoded)
	for _, f := range files {
		if !f.hasBOM {
			continue
		}
		if f.Size > room {
			p.warn("text-encoding", f.path, 0, "starts with a byte order mark, so Hermes will misread it, and is too large to convert",
				"save it as UTF-8 without a byte order mark")
			continue
		}
		room -= f.Size
		data, err := blob.Read(p, f.ID)
		if err != nil {
			return readError(err)
		}
		plain := p.Rendered.Add(text.Decode(data))
		plain.Exec = f.Exec
		p.Files[f.path] = plain
	}
	return nil
}
