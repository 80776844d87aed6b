package setup_test

import (
	"path/filepath"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/install/setup"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestModelNeed(t *testing.T) {
	const (
		xai  = "model: {provider: Grok, default: m}\n"
		nous = "model: {provider: nous, default: m}\n"
		lab  = "model: {provider: 'custom:lab', default: m}\nproviders: {lab: {api: 'https://lab.example/v1', "
	)
	for name, c := range map[string]struct {
		config, env   string
		root          gittest.Files
		state         setup.State
		provider, key string
	}{
		"nothing":             {state: setup.Missing},
		"the root's .env":     {config: xai, root: gittest.Files{".env": "XAI_API_KEY=value\n"}, state: setup.Missing, provider: "xai", key: "XAI_API_KEY"},
		"placeholder":         {config: xai, env: "XAI_API_KEY=ChangeMe\n", state: setup.Missing, provider: "xai", key: "XAI_API_KEY"},
		"BOM and CRLF":        {config: "\ufeff" + xai, env: "\ufeffXAI_API_KEY=value\r\n", state: setup.Ready, provider: "xai"},
		"managed":             {config: xai, root: gittest.Files{"managed/.env": "XAI_API_KEY=value\n"}, state: setup.Ready, provider: "xai"},
		"pool":                {config: xai, root: gittest.Files{"auth.json": `{"credential_pool": {"xai": [{"access_token": "t"}]}}`}, state: setup.Ready, provider: "xai"},
		"the root's login":    {config: nous, root: gittest.Files{"auth.json": `{"providers": {"nous": {"access_token": "t"}}}`}, state: setup.Ready, provider: "nous"},
		"no login":            {config: nous, state: setup.Missing, provider: "nous"},
		"detected":            {config: "model: m\n", env: "OPENAI_API_KEY=value\n", state: setup.Ready, provider: "openrouter"},
		"GitHub is not found": {config: "model: m\n", env: "GITHUB_TOKEN=value\n", state: setup.Missing},
		"no model named":      {env: "XAI_API_KEY=value\n", state: setup.Unknown, provider: "xai"},
		"openai is no id":     {config: "model: {provider: openai, default: m}\n", env: "OPENAI_API_KEY=value\n", state: setup.Missing, provider: "openai"},
		"local server":        {config: "model: {base_url: 'http://localhost:1/v1', default: m}\n", state: setup.Ready, provider: "custom"},
		"unset reference":     {config: lab + "api_key: '${K}'}}\n", state: setup.Missing, provider: "custom:lab", key: "K"},
		"key command":         {config: lab + "key_cmd: pass}}\n", state: setup.Unknown, provider: "custom:lab"},
		"the host's key":      {config: lab + "}}\n", env: "LAB_API_KEY=value\n", state: setup.Ready, provider: "custom:lab"},
		"cloud":               {config: "model: {provider: bedrock, default: m}\n", state: setup.Unknown, provider: "bedrock"},
		"another's 1Password": {config: xai + "secrets: {onepassword: {enabled: true, env: {B: 'op://a'}}}\n", state: setup.Missing, provider: "xai", key: "XAI_API_KEY"},
		"a key is not shown":  {config: "model: {provider: '${A_KEY}'}\n", env: "A_KEY=value\n", state: setup.Unknown, provider: "${a_key}"},
		"broken config":       {config: "model: [\n", state: setup.Missing},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			c.root.Write(t, root)
			gittest.Files{"profiles/bot/config.yaml": c.config, "profiles/bot/.env": c.env}.Write(t, root)
			home, err := distro.Open(distro.Config{
				Environ:       append(gittest.Environ(root), "HERMES_HOME="+root, "HERMES_MANAGED_DIR="+filepath.Join(root, "managed")),
				HermesVersion: "0.20.3",
			})
			if err != nil {
				t.Fatal(err)
			}
			defer home.Close()
			p, err := install.Open(t.Context(), home, "bot")
			if err != nil {
				t.Fatal(err)
			}
			report, err := setup.Check(home, p)
			if err != nil {
				t.Fatal(err)
			}
			if got := report.Needs[0]; report.State != c.state || got.Name != c.provider || got.Key != c.key {
				t.Errorf("got %+v", got)
			}
		})
	}
}
