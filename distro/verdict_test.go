package distro

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestSameVerdictAsGit(t *testing.T) {
	u, repo := start(t)
	key, other, authority := u.newKey(), u.newKey(), u.newKey()
	signedAt := time.Date(2024, 1, 15, 12, 0, 0, 0, time.UTC)
	if zone, ok := os.LookupEnv("TZ"); ok {
		u.cfg.Environ = append(u.cfg.Environ, "TZ="+zone)
	}
	run := func(program string, args ...string) error {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = repo.Dir, slices.Concat(u.cfg.Environ, []string{"GIT_COMMITTER_DATE=" + signedAt.Format(time.RFC3339)})
		return cmd.Run()
	}
	private, err := os.ReadFile(key.file)
	u.ok(err)
	repo.Commit(bot("1.0.0"))
	for tag, certificate := range map[string]string{
		"plain":    "",
		"cert":     "-n a@example.com,ops -V 20240101:20240201",
		"expired":  "-n a@example.com -V 20230101:20230201",
		"early":    "-n a@example.com -V 20250101:20250201",
		"nameless": "-V 20240101:20240201",
		"host":     "-n a@example.com -h",
		"forced":   "-n a@example.com -O force-command=true",
	} {
		file := filepath.Join(u.dir, tag)
		u.ok(os.WriteFile(file, private, 0o600))
		gittest.Files{tag + ".pub": key.public}.Write(t, u.dir)
		if certificate != "" {
			u.ok(run("ssh-keygen", append(strings.Fields(certificate), "-s", authority.file, "-I", "laptop", "-z", "7", file+".pub")...))
			file += "-cert.pub"
		}
		u.ok(run("git", "-c", "gpg.format=ssh", "-c", "user.signingKey="+file, "tag", "-s", "-m", "Notes", tag))
	}
	signers, revoked := filepath.Join(u.dir, "signers"), filepath.Join(u.dir, "revoked")
	u.ok(run("git", "config", "--global", "gpg.ssh.revocationFile", "~/revoked"))
	local := func(d time.Duration) string { return signedAt.Add(d).Local().Format("20060102150405") }
	fill := strings.NewReplacer("KEY", key.public, "OTHER", other.public, "CA", authority.public, "HASH", key.fingerprint,
		"EARLIER", local(-time.Second), "LATER", local(time.Second)).Replace
	const byAuthority = "*@example.com cert-authority CA"

	home := u.open()
	for _, c := range []struct {
		tag, signers string
		revoked      string // a list of keys; or after "krl ", what ssh-keygen makes a KRL of
		want         bool
	}{
		{"plain", "a KEY", "", true},
		{"plain", "a OTHER", "", false},
		{"plain", "!a KEY", "", false},
		{"plain", "a,!a KEY", "", false},
		{"plain", "a,!* KEY", "", false},
		{"plain", "*,!a KEY", "", true},
		{"plain", "!a KEYa KEY", "", false},
		{"plain", "[a]/b KEY", "", true},
		{"plain", `"A B,c" KEY`, "", true},
		{"plain", `a,"b c" KEY`, "", true},
		{"plain", `"!a" KEY`, "", false},
		{"plain", `"" KEY`, "", false},
		{"plain", `"a KEY`, "", false},
		{"plain", "no key here\na KEY", "", true},
		{"plain", "a no-such-option KEY", "", false},
		{"plain", `a NAMESPACES="file,g?t" KEY`, "", true},
		{"plain", `a namespaces="*,!g*" KEY`, "", false},
		{"plain", `a namespaces="[g]it" KEY`, "", false},
		{"plain", `a namespaces="GIT" KEY`, "", false},
		{"plain", `a namespaces=git KEY`, "", false},
		{"plain", `a namespaces="git",namespaces="git" KEY`, "", false},
		{"plain", `a namespaces="file" KEYa namespaces="git" KEY`, "", true},
		{"plain", `a namespaces="file" KEYb namespaces="git" KEY`, "", false},
		{"plain", `a valid-after="20240115120000Z" KEY`, "", true},
		{"plain", `a valid-after="20240115120001Z" KEY`, "", false},
		{"plain", `a valid-before="202401151200UTC" KEY`, "", true},
		{"plain", `a valid-before="20240115115959UTC" KEY`, "", false},
		{"plain", `a valid-after="20240115utc",valid-before="20240116z" KEY`, "", true},
		{"plain", `a valid-after="EARLIER",valid-before="LATER" KEY`, "", true},
		{"plain", `a valid-after="LATER" KEY`, "", false},
		{"plain", `a valid-before="EARLIER" KEY`, "", false},
		{"plain", `a valid-before="EARLIER" KEYb valid-after="EARLIER" KEY`, "", true},
		{"plain", `a valid-after="202401151200Z",valid-before="202401151200Z" KEY`, "", false},
		{"plain", "a cert-authority KEY", "", false},
		{"plain", byAuthority, "", false},
		{"cert", byAuthority, "", true},
		{"cert", "a@example.com KEY", "", false},
		{"cert", "* CA", "", false},
		{"cert", "* cert-authority OTHER", "", false},
		{"cert", "b@example.com cert-authority CA", "", false},
		{"cert", "b cert-authority CAops cert-authority CA", "", true},
		{"cert", "*@example.com,!a@* cert-authority CA", "", false},
		{"cert", "*,!a@* cert-authority CA", "", true},
		{"cert", `* cert-authority,valid-before="EARLIER" CA`, "", false},
		{"cert", `* cert-authority,namespaces="file" CA`, "", false},
		{"expired", byAuthority, "", false},
		{"expired", "a@example.com KEY", "", false},
		{"early", byAuthority, "", false},
		{"nameless", byAuthority, "", false},
		{"host", byAuthority, "", false},
		{"forced", byAuthority, "", true},
		{"plain", "a KEY", "# lost\nOTHER", true},
		{"plain", "a KEY", "OTHERKEY", false},
		{"plain", "a KEY", "no key here\n", false},
		{"plain", "a KEY", "SSHKRL\n\x00\x00\x00\x00\x01", false},
		{"cert", byAuthority, "krl serial: 7", false},
		{"plain", "a KEY", "krl OTHER", true},
		{"plain", "a KEY", "krl KEY", false},
		{"plain", "a KEY", "krl sha1: KEY", false},
		{"plain", "a KEY", "krl hash: HASH", false},
		{"cert", byAuthority, "KEY", false},
		{"cert", byAuthority, "CA", false},
		{"cert", byAuthority, "krl KEY", false},
		{"cert", byAuthority, "krl CA", false},
		{"cert", byAuthority, "krl id: laptop", false},
		{"cert", byAuthority, "krl serial: 5-900", false},
		{"cert", byAuthority, "krl serial: 3\nserial: 5\nserial: 7\nserial: 10", false},
		{"cert", byAuthority, "krl serial: 3\nserial: 6\nserial: 8\nid: desk", true},
	} {
		list, isKRL := strings.CutPrefix(fill(c.revoked), "krl ")
		gittest.Files{"signers": fill(c.signers), "revoked": list, "spec": list}.Write(t, u.dir)
		if list == "" {
			u.ok(os.Remove(revoked))
		} else if isKRL {
			u.ok(run("ssh-keygen", "-k", "-f", revoked, "-s", authority.file+".pub", filepath.Join(u.dir, "spec")))
		}
		byGit := run("git", "-c", "gpg.ssh.allowedSignersFile="+signers, "verify-tag", c.tag)
		_, err := home.Resolve(t.Context(), Source{Location: repo.URL(), Ref: c.tag}, ResolveOptions{Trust: Trust{AllowedSigners: signers}})
		if (byGit == nil) != c.want || (err == nil) != c.want {
			t.Errorf("%+v: git says %v, and Resolve %v", c, byGit, err)
		}
	}
}

func TestAnInstalledReleaseIsJudgedAnew(t *testing.T) {
	u, repo := start(t)
	key := u.newKey()
	key.release(repo, "1.0.0")
	o := u.install(repo.URL()).Origin
	gittest.Files{"signers": `a valid-before="20200101" ` + key.public, "revoked": "\ufeff" + key.public + "\r\n"}.Write(t, u.dir)
	_, err := u.over(o, repo.URL(), Trust{AllowedSigners: "signers"})
	u.refused(err, "signers does not allow")

	u.ok(gittest.Configure(u.dir, `gpg "ssh"`, "revocationFile", "~/revoked"))
	key.release(repo, "1.1.0")
	_, err = u.update(o, "")
	u.refused(err, key.fingerprint+" is revoked in")
}
