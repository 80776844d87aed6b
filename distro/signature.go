package distro

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/signing"
)

// signature is what a release's tag proves.
type signature struct {
	kind    string      // "" if it is unsigned, or flawed
	signer  string      // the fingerprint, if it was verified
	key     signing.Key // likewise, if the tag was read just now
	at      time.Time   // as the tagger states it
	invalid error       // why a signature that is there counts for nothing
}

// signatureOf reads the tag of a release. One that was chosen as a commit or as
// a branch's tip is as signed as a version tag of that commit.
func (r *resolver) signatureOf(ctx context.Context, o Origin) (signature, error) {
	if r.refs == nil { // a directory
		return signature{}, nil
	}
	tags := []gitstore.Ref{r.refs.Tag(o.Tag)}
	if o.Tag == "" {
		tags = refsOf(r.candidates())
	}
	tags = slices.DeleteFunc(tags, func(tag gitstore.Ref) bool { return !tag.Annotated() || tag.Commit.String() != o.Commit })
	if err := r.fetch(ctx, tags...); err != nil {
		return signature{}, err
	}
	var found signature
	for _, ref := range tags {
		tag, err := r.repo.Tag(ref.ID)
		if err != nil {
			return signature{}, err
		}
		found = signature{kind: signing.Kind(tag.Signature), at: tag.Time}
		if found.kind != signing.SSH {
			continue
		}
		key, err := TagSigner(ref, tag)
		if c, _ := r.candidate(ref); err == nil && c.loose && o.Follows != FollowsPinned && ref.Name == o.Tag && tag.Name != ref.Name {
			err = renamed(tag)
		}
		if err == nil {
			file, failure := r.revokedIn(ctx, key)
			if failure != nil {
				return signature{}, failure
			}
			if file != "" {
				err = fmt.Errorf("its key %s is revoked in %s", key.Fingerprint, file)
			}
		}
		if err == nil {
			found.signer, found.key = key.Fingerprint, key
			break
		}
		found = signature{invalid: fmt.Errorf("tag %s of %s cannot be trusted: %w", ref.Name, o.Source, err)}
	}
	return found, nil
}

// revokedIn returns the revocation file of the user's git if it revokes key.
func (r *resolver) revokedIn(ctx context.Context, key signing.Key) (string, error) {
	const setting = "gpg.ssh.revocationFile"
	// Outside any repository, so that the working directory does not change the verdict.
	out, err := r.home.store.Git().Run(ctx, nil, "--git-dir="+os.DevNull, "config", "--type=path", "--default=", "--get", setting)
	if err != nil {
		return "", fmt.Errorf("cannot read git's %s: %w", setting, err)
	}
	file := strings.TrimSpace(string(out))
	if file == "" {
		return "", nil
	}
	data, err := os.ReadFile(r.home.absolute(file))
	if errors.Is(err, fs.ErrNotExist) { // git goes on too
		r.warn("revocations-missing", "git's %s is %s, which does not exist, so no key counts as revoked", setting, file)
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("cannot read git's %s: %w", setting, err)
	}
	revoked, err := key.RevokedBy(file, data)
	if !revoked {
		return "", err
	}
	return file, nil
}

func renamed(tag gitstore.Tag) error {
	return fmt.Errorf("it was signed as %s, and is served under another name", tag.Name)
}

// TagSigner returns the key whose SSH signature vouches for what ref claims: the
// commit, and the version if its name is one. It is not API.
func TagSigner(ref gitstore.Ref, tag gitstore.Tag) (signing.Key, error) {
	key, err := signing.Verify(tag.Payload, tag.Signature)
	if err != nil {
		return key, err
	}
	prefix, version := parseTag(ref.Name)
	signedPrefix, signed := parseTag(tag.Name)
	switch {
	case version != nil && (signed == nil || !signed.Equal(version) || signedPrefix != prefix):
		return signing.Key{}, renamed(tag)
	case tag.Target != ref.Commit:
		return signing.Key{}, errors.New("its signature is of another commit")
	}
	return key, nil
}
