package payload

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// IsJobFile reports whether install reads jobs from a path of a release.
func IsJobFile(p string) bool {
	dir, name := path.Split(p)
	return dir == hermes.CronDir+"/" && slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(path.Ext(name)))
}

// convertJobs gathers the jobs of all the given files into cron/jobs.json.
func (p *Payload) convertJobs(ctx context.Context, paths []string) error {
	// jobs.json goes first, so that its jobs win over loose ones of the same id.
	slices.Sort(paths)
	i, hasJobsFile := slices.BinarySearch(paths, hermes.JobsFile)
	if hasJobsFile {
		paths = slices.Concat(paths[i:i+1], paths[:i], paths[i+1:])
	}
	var (
		all    []cron.Job
		size   int64
		origin = map[string]string{}
	)
	for _, file := range paths {
		if err := ctx.Err(); err != nil {
			return err
		}
		jobs, err := p.takeJobs(file, &size)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			if first, ok := origin[job.ID()]; ok {
				p.warn("cron-duplicate-id", file, 0, fmt.Sprintf("job %q is not installed, because %s has a job of that id", job.ID(), first),
					"give each job its own id")
				continue
			}
			origin[job.ID()] = file
			all = append(all, job)
		}
	}
	p.jobOrigins = origin
	if !hasJobsFile && len(all) == 0 {
		return nil
	}
	return p.render(hermes.JobsFile, cron.Encode(all, time.Time{}))
}

// takeJobs removes a job file from the payload, adds its length to size and
// returns its jobs. A loose file without a job stays, as a script may read it.
func (p *Payload) takeJobs(file string, size *int64) ([]cron.Job, error) {
	data, err := p.load(file)
	if err != nil {
		return nil, err
	}
	*size += int64(len(data))
	if *size > maxParsed {
		return nil, problem.At(hermes.CronDir, 0, "its job files come to more than 8 MiB").
			AuthorCan("move data files out of cron/")
	}
	jobs, dropped, err := cron.Shipped(file, data)
	switch noJob := errors.Is(err, cron.ErrNoJob); {
	case noJob && file != hermes.JobsFile:
		p.warn("cron-no-job", file, 0, "holds no job, so Hermes will not act on it", `give it a "schedule" and a "prompt", or move it out of cron/`)
		return nil, nil
	case err != nil && !noJob && file == hermes.JobsFile:
		// Going on without these jobs would have an update retire them all.
		line, message := explain(err)
		return nil, problem.At(file, line, "%s", message).AuthorMust("mend the file; another release may have it whole")
	case err != nil && !noJob:
		// It may name the author's chat, which there is no way to take out.
		line, message := explain(err)
		p.omit(file, Unreadable)
		p.warn("cron-syntax", file, line, "cannot be read as a job, and is not installed: "+message, "mend it, or move it out of cron/")
	}
	delete(p.Files, file)
	for _, message := range cron.DescribeAll(dropped) {
		p.warn(cron.DroppedField, file, 0, message, "leave out what belongs to your own machine or chats")
	}
	for _, job := range jobs {
		if job.OwnZone() != "" {
			p.warn("cron-time-zone", file, 0, fmt.Sprintf("job %s names a time zone, but Hermes runs it in the profile's", job.ID()),
				"set timezone in config.yaml instead")
		}
		if job.HasNoTools() {
			p.warn("cron-no-tools", file, 0, fmt.Sprintf("job %s has an empty enabled_toolsets, which up to Hermes 0.20 allows every tool, and later none", job.ID()),
				"list the toolsets that it needs")
		}
	}
	return jobs, nil
}
