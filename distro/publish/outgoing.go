package publish

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// historyScanner returns a scanner for the whole repository, since a push also
// sends the commits of its other distributions. Their waivers count.
func (c *checked) historyScanner() (*secrets.Scanner, error) {
	if c.Folder == "" {
		return c.Scanner, nil
	}
	opts, err := c.ScanOptions()
	if err != nil {
		return nil, err
	}
	others, err := payload.FindManifests(c.Objects, c.Root)
	if err != nil {
		return nil, err
	}
	opts.Roots = append(opts.Roots, others...)
	for _, folder := range opts.Roots {
		entries, err := source.Tree{Objects: c.Objects, Root: c.Root, Folder: folder}.List()
		if err != nil {
			return nil, err
		}
		waivers, err := c.Waivers(entries)
		if err != nil {
			return nil, err
		}
		if _, err := secrets.New(secrets.Options{Waivers: waivers}); err != nil {
			return nil, fmt.Errorf("in %s: %w", folder, err)
		}
		opts.Waivers = append(append(opts.Waivers, text.Decode(waivers)...), '\n')
	}
	return secrets.New(opts)
}

// scanOutgoing scans all that a push of tip and the tag would send: each commit
// that the remote lacks, with its message and every file that it brings. It
// returns the number of those commits.
func (r *releaser) scanOutgoing(ctx context.Context, objects blob.Source, tip blob.ID) (int, error) {
	commits, err := r.repo.Outgoing(ctx, tip, r.remote)
	if err != nil {
		return 0, err
	}
	var found []problem.Finding
	for _, commit := range commits {
		inFiles, err := r.seen.Scan(ctx, r.scanner, commit.Files, objects)
		if err != nil {
			return 0, err
		}
		object, err := blob.Read(objects, commit.ID)
		if err != nil {
			return 0, err
		}
		header, message, _ := strings.Cut(string(object), "\n\n")
		for _, f := range slices.Concat(inFiles, r.scanner.Text("its message", message), r.scanner.Text("its header", header)) {
			f.Path = fmt.Sprintf("commit %.7s, %s", commit.ID, f.Path)
			found = append(found, f)
		}
	}
	if err := secrets.Refusal(found); err != nil {
		return 0, problem.New("%w", err).
			Hint("a push sends every earlier commit too, so deleting the file is not enough: rewrite the unpushed commits, as with git rebase -i")
	}

	found = slices.Concat(r.scanner.Text("the branch's name", r.to.Branch), r.scanner.Text("the tag's notes", r.notes))
	if r.pushTag {
		tags, err := tagObjects(objects, r.tag.ID, r.tag.Commit)
		if err != nil {
			return 0, err
		}
		found = append(found, r.scanner.Text("the tag", strings.Join(tags, "\n"))...)
	}
	return len(commits), secrets.Refusal(found)
}

// tagObjects returns the text of the tags that lead from id to commit: none for
// a lightweight tag, and several for a tag of a tag.
func tagObjects(objects blob.Source, id, commit blob.ID) (tags []string, err error) {
	for id != commit {
		data, err := blob.Read(objects, id)
		if err != nil {
			return nil, err
		}
		tags = append(tags, string(data))
		first, _, _ := strings.Cut(string(data), "\n")
		if id, err = blob.ParseID(strings.TrimPrefix(first, "object ")); err != nil {
			return nil, err
		}
	}
	return tags, nil
}
