package hermes

import (
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func TestClassify(t *testing.T) {
	for class, paths := range map[Class]string{
		Shippable: `SOUL.md config.yaml .env.EXAMPLE .env.template .no-bundled-skills skills cron platforms auth
			cron/jobs.json cron/digest.yaml cron/README.md skills/a/bin/run skills/a/.hidden docs/memories/a
			memories.md toolsets/a whatsapp/notes.md lib/util.py skills/a/models/a.md skills/gh/SKILL.md plugins/a/.keep .config/a`,
		Credential: `.env .ENV .env.bak .env.bak-1 skills/a/.env docs/Auth.JSON auth.json.old mcp-tokens/a.json
			pairing platforms/matrix/store/db google_chat_user_tokens/a .anthropic_oauth.json .ſsh/id
			config.yaml.corrupt.1.bak cache/op_cache.json workspace/meetings/node_token.json gateway-connections.json
			gateway-connection-tokens.json.corrupt-1 skills/a/.ssh/id a/.Docker/config.json a/b/.config/gh/hosts.yml plugins/a/.envrc`,
		UserOwned: `memories Memories/MEMORY.md ./sessions/a state.db-wal local/hermes-distro tools/a.py home/ bin/x
			lsp/bin/pyright-langserver mcp-installs/a kanban.db memory_store.db-wal plugin-data/a lib/libfts5_cjk.so`,
		Control: ".container-mode .managed shell-hooks-allowlist.json gateway.parked",
		Runtime: `skills/.hub/lock.json skills/.bundled_manifest cron/output/a/b.md cron/.jobs.lock
			cron/ticker_heartbeat cron/suggestions.json cron/executions.db-wal gateway.pid plugins/.install-a channel_directory.json`,
	} {
		for path := range strings.FieldsSeq(paths) {
			expect.Equal(t, path, Classify(path).String(), class.String())
		}
	}
}

func TestPathKinds(t *testing.T) {
	for path, want := range map[string]bool{
		"skills/a/__pycache__/x": true, "a/b.PYC": true, "a/.DS_Store": true, "a/node_modules": true,
		"skills/a/cache.md": false, "skills/a/run.py": false,
	} {
		expect.Equal(t, path, IsCache(path), want)
	}
	for name, want := range map[string]bool{".env.EXAMPLE": true, ".env.template": true, ".env": false, "a/.env.example": false} {
		expect.Equal(t, name, IsEnvTemplate(name), want)
	}
}
