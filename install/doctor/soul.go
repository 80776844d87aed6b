package doctor

import (
	"bytes"
	"context"
	"fmt"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/soul"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// soulWords is the length past which a role tends to blur.
const soulWords = 400

func countWords(data []byte) int { return len(bytes.Fields(data)) }

func (p *profile) checkSoul(ctx context.Context, r *report) {
	data, ok := p.read(hermes.SoulFile, r)
	if p.Receipt != nil {
		p.checkDrift(ctx, data, r)
	}
	if !ok {
		return
	}
	for _, f := range soul.Scan(data, hermes.SoulLimit(p.config)) {
		if f.Rule == soul.BlockedByOlder && p.env.Lacks(hermes.NarrowSoulScan) {
			f.Rule = soul.Blocked
		} else if f.Rule == soul.BlockedByOlder && p.env.Version() != "" {
			continue
		}
		severity := Warning
		if f.Rule == soul.Blocked || f.Rule == soul.Encoding {
			severity = Error
		}
		r.add(p.finding(Finding{Rule: f.Rule, Severity: severity, Path: f.Path, Line: f.Line, Message: f.Message, Hint: f.Hint}))
	}
	if words := countWords(data); words > soulWords {
		r.add(p.finding(Finding{
			Rule: "soul-long", Severity: Advice, Path: hermes.SoulFile,
			Message: fmt.Sprintf("it has more than %d words, and a role blurs as it grows", soulWords),
			Details: []string{fmt.Sprintf("%s: %d words", p.Name, words)},
			Hint:    "keep the identity here, and move procedures into skills",
		}))
	}
}

func (p *profile) checkDrift(ctx context.Context, data []byte, r *report) {
	files, err := p.Shipped()
	if err != nil {
		r.add(p.damaged(err))
		return
	}
	file := files[hermes.SoulFile]
	if !file.Exists() || file.ID == blob.Sum(data) || file.ID == blob.Sum(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))) {
		return
	}
	detail := fmt.Sprintf("%s: %d words now", p.Name, countWords(data))
	saved := blob.Sources{txn.Objects(p.Dir, hermes.DistroState), p.home.Blobs(ctx, p.Receipt.Origin, false)}
	// The store is a cache, and may be gone.
	if shipped, err := blob.Read(saved, file.ID); err == nil {
		if merge.SameText(shipped, data) || soul.KeepsSection(shipped, data) {
			return
		}
		detail += fmt.Sprintf(", %d in release %s", countWords(shipped), p.Receipt.Version)
	}
	r.add(p.finding(Finding{
		Rule: "soul-drift", Severity: Advice, Path: hermes.SoulFile, Message: "it differs from the installed release",
		Details: []string{detail}, Hint: "review the edits; restore asks before it takes them back",
		Remedy: []string{shell.Line("hermes-distro", "diff", p.Name), shell.Line("hermes-distro", "restore", p.Name, hermes.SoulFile)},
	}))
}
