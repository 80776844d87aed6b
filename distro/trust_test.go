package distro

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

type sshKey struct{ file, public, fingerprint string }

func (u *user) newKey() sshKey {
	file, public := gittest.NewKey(u)
	out, err := exec.Command("ssh-keygen", "-l", "-f", file).Output()
	u.ok(err)
	_, rest, _ := strings.Cut(string(out), "SHA256:")
	return sshKey{file, public + "\n", "SHA256:" + strings.Fields(rest)[0]}
}

func (k sshKey) release(repo *gittest.Repo, version string) string {
	commit := repo.Commit(bot(version))
	repo.Git("-c", "gpg.format=ssh", "-c", "user.signingKey="+k.file, "tag", "-f", "-s", "-m", "Notes", "v"+version)
	return commit
}

// over resolves any source for a profile that holds o, as install --force does.
func (u *user) over(o Origin, source string, trust Trust) (*Release, error) {
	return u.open().Resolve(u.Context(), u.source(source), ResolveOptions{Installed: &o, ExplicitRef: true, AcceptMovedTag: true, Trust: trust})
}

// rewriteTag replaces a tag by one with other text.
func (u *user) rewriteTag(repo *gittest.Repo, name string, rewrite func(string) string) {
	file := filepath.Join(u.TempDir(), "tag")
	u.ok(os.WriteFile(file, []byte(rewrite(repo.Git("cat-file", "tag", name)+"\n")), 0o600))
	repo.Git("update-ref", "refs/tags/"+name, repo.Git("hash-object", "-w", "-t", "tag", file))
}

func TestOnlyAcceptingChangesARememberedSigner(t *testing.T) {
	u, repo := start(t)
	author, other := u.newKey(), u.newKey()
	repo.Release("v0.9.0", bot("0.9.0"))
	unsigned := u.install(repo.URL())
	signed := author.release(repo, "1.0.0")
	r := u.must(u.update(unsigned.Origin, ""))
	u.equal([]string{r.Signature, r.Signer, r.Trusted, r.Notes}, []string{"ssh", author.fingerprint, author.fingerprint, "Notes"})
	u.equal(u.install(repo.URL()+"#"+signed).Signer, author.fingerprint)
	u.equal(u.install(repo.URL()+"#main").Trusted, "")

	other.release(repo, "1.1.0")
	tip := repo.Release("v1.2.0", bot("1.2.0"))
	rolledBack := unsigned.KeepingTrust(r.Origin)
	for _, source := range []string{
		repo.URL(), repo.URL() + "#1.1.0", repo.URL() + "#main", repo.URL() + "#" + tip, repo.URL() + "/.git", repo.Dir, repo.Dir + "#latest",
	} {
		for _, o := range []Origin{r.Origin, rolledBack} {
			_, err := u.over(o, source, Trust{})
			u.refused(err, "it has to be signed by "+author.fingerprint, "--accept-signer")
		}
	}
	u.equal(u.must(u.over(r.Origin, repo.Dir+"#1.0.0", Trust{})).Trusted, author.fingerprint)
	u.equal(u.must(u.over(rolledBack, repo.URL()+"#0.9.0", Trust{})).Trusted, author.fingerprint)

	accepted := u.must(u.over(r.Origin, repo.URL()+"#1.1.0", Trust{AcceptSigner: true}))
	u.equal(accepted.Trusted, other.fingerprint)
	u.mentions(accepted.Warnings, "accepted: v1.1.0")
	u.equal(u.must(u.over(r.Origin, repo.URL(), Trust{AcceptSigner: true})).Trusted, "")
}

func TestATakenOverReleaseHasItsSignatureRead(t *testing.T) {
	u, repo := start(t)
	author := u.newKey()
	author.release(repo, "1.0.0")
	revisions, err := u.open().Revisions(t.Context(), u.source(repo.URL()))
	u.ok(err)
	byHermes, ranged := revisions[0].Origin, u.install(repo.URL()+"#^1").Origin
	ranged.Signature, ranged.Signer = "", "" // as after Hermes installed it again
	for _, o := range []Origin{byHermes, ranged} {
		r := u.must(u.update(o, ""))
		u.equal([]string{r.Signature, r.Signer, r.Trusted}, []string{"ssh", author.fingerprint, author.fingerprint})
	}
}

func TestHermesCannotVouchForARelease(t *testing.T) {
	u, repo := start(t)
	u.newKey().release(repo, "1.0.0")
	signed := u.install(repo.URL()).Origin
	repo.Commit(gittest.Files{"config.yaml": "approvals: {mode: 'off'}\n"})
	for _, source := range []string{repo.URL(), repo.Dir} {
		revisions, err := u.open().Revisions(t.Context(), u.source(source))
		u.ok(err)
		guess := revisions[0].KeepingTrust(signed)
		_, err = u.update(guess, "")
		u.refused(err, "is not signed")

		guess.Follows, guess.Ref = FollowsPinned, guess.Commit // as a rollback leaves it
		u.equal(u.must(u.update(guess, "")).Commit, guess.Commit)
	}
}

func TestSignaturesThatProveNothing(t *testing.T) {
	u, repo := start(t)
	key := u.newKey()
	key.release(repo, "1.0.0")
	r := u.install(repo.URL())

	repo.Git("update-ref", "refs/tags/stable", "refs/tags/v1.0.0")
	u.equal(u.install(repo.URL()+"#stable").Signer, key.fingerprint)
	repo.Git("update-ref", "refs/tags/v9.0.0", "refs/tags/v1.0.0")
	_, err := u.update(r.Origin, "")
	u.refused(err, "signed as v1.0.0")

	key.release(repo, "1.1.0")
	u.rewriteTag(repo, "v1.1.0", func(tag string) string { return strings.Replace(tag, "Notes", "Other notes", 1) })
	_, err = u.resolve(repo.URL() + "#1.1.0")
	u.refused(err, "signature is not valid")

	u.rewriteTag(repo, "v1.1.0", func(tag string) string { return strings.ReplaceAll(tag, " SSH ", " PGP ") })
	pgp := u.install(repo.URL() + "#1.1.0")
	u.equal([]string{pgp.Signature, pgp.Signer, pgp.Trusted}, []string{"openpgp", "", ""})
	_, err = u.update(r.Origin, "1.1.0")
	u.refused(err, "openpgp signature, which cannot be verified")
}

func TestDemandsOfOneRun(t *testing.T) {
	u, repo := start(t)
	first, second := u.newKey(), u.newKey()
	repo.Release("v0.9.0", bot("0.9.0"))
	_, err := u.over(u.install(repo.URL()).Origin, repo.URL(), Trust{RequireSigned: true, AcceptSigner: true})
	u.refused(err, "v0.9.0", "is not signed")

	first.release(repo, "1.0.0")
	allow := func(text string) Trust {
		gittest.Files{"signers": text}.Write(t, u.dir)
		return Trust{AllowedSigners: "signers"}
	}
	for text, want := range map[string]string{
		"a@example.com " + second.public:                                             "signers does not allow",
		`a@example.com valid-before="20200101" ` + first.public:                      "signers does not allow",
		`a@example.com valid-after="29990101Z" ` + first.public:                      "signers does not allow",
		`a namespaces="*,!git" ` + first.public + "a cert-authority " + first.public: "signers does not allow",
		"# nobody\n":                           "names no key",
		"\n" + first.public:                    "signers:2: the line is not a name followed by",
		`a valid-after="soon" ` + first.public: "signers:1: a time is written",
	} {
		_, err := u.over(Origin{}, repo.URL(), allow(text))
		u.fails(err, want)
	}
	both := allow("\ufeff# team\r\n\"A B\" namespaces=\"file,git\",valid-after=\"20200101\" " + first.public + "\r\nb@example.com " + second.public)
	r := u.must(u.over(Origin{}, repo.URL(), both))
	second.release(repo, "1.1.0")
	r = u.must(u.over(r.Origin, repo.URL(), both))
	u.equal([]string{r.Signer, r.Trusted}, []string{second.fingerprint, first.fingerprint})
}

func TestCompareBranchOnRequest(t *testing.T) {
	u, repo := start(t)
	repo.Release("v1.0.0", bot("1.0.0"))
	o := u.install(repo.URL()).Origin
	repo.Commit(bot("2.0.0"))
	u.equal(len(u.must(u.update(o, "")).Warnings), 0)
	r := u.must(u.open().Resolve(t.Context(), o.From(), ResolveOptions{Installed: &o, CompareBranch: true}))
	u.mentions(r.Warnings, "branch main declares version 2.0.0")
}
