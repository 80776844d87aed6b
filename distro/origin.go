package distro

// Follows says what an update does.
type Follows string

// The things that a profile can follow.
const (
	FollowsTags      Follows = "tags"      // the highest stable tag
	FollowsRange     Follows = "range"     // the highest tag in a range
	FollowsBranch    Follows = "branch"    // the tip of a branch
	FollowsPinned    Follows = "pinned"    // nothing: it stays at a tag or commit
	FollowsDirectory Follows = "directory" // the files of a directory as they stand
)

const latest = "latest"

// Origin identifies a release and says how it was chosen.
type Origin struct {
	// A git URL without a password, or an absolute path.
	Source string `json:"source"`
	// The distribution's folder in the source; empty for the top.
	Path string `json:"path,omitempty"`
	// The ref that was asked for; empty for the latest version.
	Ref string `json:"ref,omitempty"`
	// What an update does.
	Follows Follows `json:"follows" jsonschema:"enum=tags,enum=range,enum=branch,enum=pinned,enum=directory"`
	// The name in the author's manifest.
	Name string `json:"name,omitempty"`
	// The version: that of the tag, or else the manifest's.
	Version string `json:"version"`
	// The tag that named the commit.
	Tag string `json:"tag,omitempty"`
	// The branch whose tip the commit was.
	Branch string `json:"branch,omitempty"`
	// The commit's id.
	Commit string `json:"commit"`
	// Whether the profile has ever followed tags, so that it never falls back
	// to the default branch.
	Tagged bool `json:"tagged,omitempty"`
	// Whether the commit was made from a directory, and exists in the store only.
	Snapshot bool `json:"snapshot,omitempty"`
	// The name of the registry that the release came through.
	Registry string `json:"registry,omitempty"`
	// That registry's location, which is where updates ask.
	RegistryURL string `json:"registry_url,omitempty"`
	// The distribution's name in that registry.
	Entry string `json:"entry,omitempty"`
	// The kind of the tag's signature. Only an SSH signature is verified.
	Signature string `json:"signature,omitempty" jsonschema:"enum=ssh,enum=openpgp,enum=x509"`
	// The SHA256 fingerprint of the SSH key that signed the tag.
	Signer string `json:"signer,omitempty"`
	// The fingerprints, separated by spaces, of the keys that may sign the next
	// release: the registry's signers, or else the first signer seen.
	Trusted string `json:"trusted,omitempty"`
}

// From returns the Source to resolve for an update.
func (o Origin) From() Source {
	if o.Entry != "" {
		return Source{Registry: o.Registry, Name: o.Entry, Ref: o.Ref, registryURL: o.RegistryURL}
	}
	src := Source{Location: o.Source, Dir: o.Path, Ref: o.Ref}
	if src.Ref == "" && isLocal(o.Source) && !o.fromDirectory() {
		src.Ref = latest // without a ref, a work tree would be read as it stands
	}
	return src
}

func (o Origin) fromDirectory() bool { return o.Snapshot || o.Follows == FollowsDirectory }
