package secrets

import (
	"strings"
	"testing"
)

func TestPersonalDataWarns(t *testing.T) {
	const memory, chat = "Lives by the harbour and cycles to work", "-1009274615380"
	home := folder(t, map[string]string{"memories/USER.md": "§\r\n" + memory + ".\r\n", ".env": "TELEGRAM_HOME_CHANNEL=" + chat})
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	s := newScanner(t, Options{Profiles: []string{home}, Memories: true})
	if got := verdict(scan(t, s, "skills/a/SKILL.md", memory+"\nto "+chat+"\n"+home+"/notes\n"+chat+"1")); got != "1:warn 2:warn 3:warn" {
		t.Errorf("in a skill: %q", got)
	}
	if got := scan(t, s, "memories/USER.md", memory); got != nil {
		t.Errorf("in memories that may travel: %v", got)
	}
}

func TestKeyInAddressBecomesReference(t *testing.T) {
	config := "mcp_servers:\n  notes:\n    url: https://tools.test/" + made("opaque").Value + "/v1\n"
	got, _, err := newScanner(t, Options{}).Rewriter(nil).Rewrite("config.yaml", []byte(config))
	if err != nil || !strings.Contains(string(got), "https://tools.test/${NOTES_TOKEN}/v1") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWebhookBecomesReference(t *testing.T) {
	hook := made("slack-webhook")
	got, _, err := newScanner(t, Options{}).Rewriter(nil).Rewrite("config.yaml", []byte("alerts:\n  url: "+hook.Text+"\n"))
	if err != nil || !strings.Contains(string(got), "${") || holdsPartOf(string(got), hook.Value) {
		t.Errorf("got %s, %v", got, err)
	}
}
