package secrets

import (
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// headSize is how much of a file is read to tell its kind.
const headSize = 16 << 10

// credentialNames are files and folders that hold nothing but logins, at any depth.
var credentialNames = splitPatterns(`
	.netrc _netrc .pgpass pgpass.conf .mylogin.cnf .git-credentials .htpasswd .vault-token .vault_pass* .s3cfg .boto
	.aws .azure .kube .gnupg .password-store .docker/config.json .dockercfg gcloud/credentials.db gcloud/access_tokens.db
	gcloud/legacy_credentials application_default_credentials.json gh/hosts.yml .cargo/credentials* .gem/credentials
	credentials.tfrc.json huggingface/token .credentials.json oauth_creds.json .mcp-auth mcp-tokens
	.anthropic_oauth.json google_token.json google_client_secret.json slack_tokens.json token.pickle .wwebjs_auth auth_info_baileys
	id_rsa id_dsa id_ecdsa id_ed25519 *.ppk *.p12 *.pfx *.jks *.keystore *.kdbx *.keytab wallet.dat
	cookies.sqlite cookies.binarycookies key4.db
	prod.env production.env staging.env local.env secret.env secrets.env private.env keys.env credentials.env`)

func splitPatterns(list string) (patterns [][]string) {
	for pattern := range strings.FieldsSeq(list) {
		patterns = append(patterns, strings.Split(pattern, "/"))
	}
	return patterns
}

// credentialForms are files that hold logins only if their content says so. If the
// expression has a group, that is the secret, and a placeholder there does not count.
var credentialForms = []struct {
	names   [][]string
	content expression
}{
	{
		splitPatterns(`*.env .npmrc .yarnrc* .pypirc .my.cnf .msmtprc .fetchmailrc .terraformrc .databrickscfg rclone.conf kubeconfig* credentials secrets.toml`),
		lazy.Regexp(`(?im)^[^#;\n]*(?:token|secret|pass(?:word|wd)?|_auth|(?:api|access|secret|private)_?key|key-data)[ \t]*[=: ][ \t]*["']?([^\s"'=]{6,})`),
	},
	{splitPatterns(`*cookie*`), lazy.Regexp(`(?m)^\S+\t(?:TRUE|FALSE)\t\S+\t(?:TRUE|FALSE)\t\d+\t\S+\t(\S+)`)},
	{splitPatterns(`*cookie*.json *state*.json *session*.json`), lazy.Regexp(`"value": *"([^"]{12,})"[^{}]*"(?:httpOnly|domain)"|"(?:httpOnly|domain)"[^{}]*"value": *"([^"]{12,})"`)},
	{
		splitPatterns(`*token*.json *cred*.json client_secret*.json *service*account*.json kaggle.json logins.json`),
		lazy.Regexp(`"(?:(?:access|refresh)_?[tT]oken|client_secret|private_key|encryptedPassword)": *"([^"]{12,})"|"username":[^{}]*"key": *"([^"]{12,})"|"(?:noiseKey|signedIdentityKey)"`),
	},
	{append(splitPatterns(`cookies *.session`), []string{"login data"}), lazy.Regexp(`^SQLite format 3\x00`)},
	// An encrypted Ethereum key, and the 64 bytes of a Solana key pair.
	{splitPatterns(`utc--* *keystore* *wallet*`), lazy.Regexp(`(?s)"ciphertext": *"([0-9a-f]{32,})".*"kdf"`)},
	{splitPatterns(`id.json *key*.json *wallet*.json`), lazy.Regexp(`^\s*\[(?:\s*\d{1,3},){63}\s*\d{1,3}\s*\]\s*$`)},
}

// IsCredentialFile reports whether the scan refuses a file or folder as one in
// which another program keeps logins. The name is in slash form, and file is
// where it lies on disk. A file that cannot be read goes by its name alone.
func IsCredentialFile(name, file string) bool {
	return isCredential(name, func() []byte {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			return nil
		}
		f, err := os.Open(file)
		if err != nil {
			return nil
		}
		defer f.Close()
		head, _ := io.ReadAll(io.LimitReader(f, headSize))
		return head
	})
}

// isCredential asks for the file's first bytes only if its name leaves a doubt.
func isCredential(name string, head func() []byte) bool {
	names := hermes.FoldedNames(name)
	holds := func(pattern []string) bool {
		for i := len(pattern); i <= len(names); i++ {
			if slices.EqualFunc(pattern, names[i-len(pattern):i], keyed.MatchName) {
				return true
			}
		}
		return false
	}
	isFile := func(pattern []string) bool {
		ok, _ := path.Match(pattern[0], names[len(names)-1])
		return ok
	}
	if slices.ContainsFunc(credentialNames, holds) {
		return !envTemplate().MatchString(path.Base(name))
	}
	for _, form := range credentialForms {
		if !slices.ContainsFunc(form.names, isFile) || envTemplate().MatchString(path.Base(name)) {
			continue
		}
		for _, m := range form.content().FindAllStringSubmatch(string(text.Decode(head())), -1) {
			if secret := strings.Join(m[1:], ""); secret == "" || !isHarmless(secret) {
				return true
			}
		}
	}
	return false
}
