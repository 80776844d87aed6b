package secretname

import (
	"strings"
	"testing"
)

func TestIsKey(t *testing.T) {
	for path := range strings.FieldsSeq(`model.api_key providers.x.apiKey platforms.x.token a.password_hash a.secret
		s.env.GITHUB_PAT s.env.FAL_KEY s.headers.X-Anything a.extra_headers.Authorization a.credentials.0
		A2A_PEER_TOKENS API_KEY_2 API_KEY2 a.apiKey2 a.api_keys.1 SLACK_WEBHOOK_URL a.webhookUrl`) {
		if !IsKey(strings.Split(path, ".")) {
			t.Errorf("%s is not secret", path)
		}
	}
	for path := range strings.FieldsSeq(`model.max_tokens a.key_env voice.record_key a.public_key s.headers.Accept
		s.env.LOG_LEVEL security.redact_secrets a.token_url a.monkey secrets.bitwarden.enabled
		a.key1 MAX_OUTPUT_TOKENS a.context_tokens a.sort_key_2 a.webhook_port a.oauth2`) {
		if IsKey(strings.Split(path, ".")) {
			t.Errorf("%s is secret", path)
		}
	}
}
