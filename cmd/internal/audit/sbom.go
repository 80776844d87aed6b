package audit

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/review"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// SBOM returns the profiles as a CycloneDX 1.6 document in JSON. It holds no time,
// finding or path of the home, so the same profiles give the same bytes anywhere.
func (r *Report) SBOM() []byte {
	components, incomplete := []any{}, []any{}
	for _, p := range r.Profiles {
		components = append(components, p.component())
		if p.Incomplete {
			incomplete = append(incomplete, p.Name)
		}
	}
	// A UUID of version 8 is one that is made from a hash.
	id := sha256.Sum256(keyed.JSON([]any{components, incomplete}))
	id[6], id[8] = id[6]&0x0f|0x80, id[8]&0x3f|0x80
	bom := keyed.Of("bomFormat", "CycloneDX", "specVersion", "1.6",
		"serialNumber", fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16]), "version", int64(1),
		"metadata", keyed.Of("tools", keyed.Of("components", []any{keyed.Of("type", "application", "name", "hermes-distro")})),
		"components", components)
	if len(incomplete) > 0 {
		bom.Set("compositions", []any{keyed.Of("aggregate", "incomplete", "assemblies", incomplete)})
	}
	return keyed.JSON(bom)
}

func (p Profile) component() *keyed.Map {
	c := component("application", p.Name, p.Name, "kind", "profile")
	if target.KindOf(p.Name) == target.Library {
		c = component("library", p.Name, p.Name, "kind", "library")
	}
	if o := p.Release; o != nil {
		setOrigin(c, install.Claim{Source: o.Source, Version: o.Version, Commit: o.Commit, Signer: o.Signer})
		addProperties(c, "distribution", o.Name, "folder", o.Path, "tag", o.Tag, "registry", o.RegistryURL, "entry", o.Entry)
	}
	if len(p.Drift) > 0 {
		addProperties(c, "edited", "true")
	}
	if p.Base != nil {
		base := component("application", p.Name+":base", p.Base.Source, "kind", "base")
		setOrigin(base, *p.Base)
		c.Set("pedigree", keyed.Of("ancestors", []any{base}))
	}

	var parts []*keyed.Map
	for _, s := range p.Skills {
		part := component("data", p.Name+":skill:"+s.Path, s.Name, "kind", "skill", "by", s.By, "digest", s.Digest, "library", s.Library)
		if s.From != nil {
			setOrigin(part, *s.From)
		}
		parts = append(parts, part)
	}
	for _, item := range p.Items {
		if kind := componentTypes[item.Kind]; kind != "" {
			part := component(kind, p.Name+":"+item.Kind+":"+item.Name, item.Name, "kind", item.Kind, "by", item.By, "digest", item.Digest)
			addProperties(part, "definition", strings.Join(item.Details, "\n"))
			parts = append(parts, part)
		}
	}
	// The order of a config's keys depends on its history, and redacted names can coincide.
	slices.SortStableFunc(parts, func(a, b *keyed.Map) int { return cmp.Compare(a.Text("bom-ref"), b.Text("bom-ref")) })
	var nested []any
	seen := map[string]int{}
	for _, part := range parts {
		ref := part.Text("bom-ref")
		seen[ref]++
		if seen[ref] > 1 {
			part.Set("bom-ref", fmt.Sprint(ref, "#", seen[ref]))
		}
		nested = append(nested, part)
	}
	if nested != nil {
		c.Set("components", nested)
	}
	return c
}

// componentTypes gives CycloneDX's type for the kinds of item that are software.
var componentTypes = map[string]string{
	review.MCPServer: "application", review.CronJob: "data", review.Plugin: "library", review.Hook: "library", review.Script: "file",
}

func component(kind, ref, name string, properties ...string) *keyed.Map {
	c := keyed.Of("type", kind, "bom-ref", ref, "name", name)
	addProperties(c, properties...)
	return c
}

// addProperties takes names and values in turn, and leaves out those that are empty.
func addProperties(c *keyed.Map, pairs ...string) {
	list := keyed.List(c.At("properties"))
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			list = append(list, keyed.Of("name", "hermes-distro:"+pair[0], "value", pair[1]))
		}
	}
	c.Set("properties", list)
}

// setOrigin gives the source as a property, since it need not be a URL.
func setOrigin(c *keyed.Map, from install.Claim) {
	if from.Version != "" {
		c.Set("version", from.Version)
	}
	if from.License != "" {
		c.Set("licenses", []any{keyed.Of("license", keyed.Of("name", from.License))})
	}
	addProperties(c, "source", cmp.Or(from.Location, from.Source), "commit", from.Commit, "signer", from.Signer)
}
