package hermes

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// Class says whose a path in a profile is. Only Shippable paths travel.
type Class int

// The classes of path.
const (
	Shippable  Class = iota
	UserOwned        // memories, sessions and the rest of what the recipient accumulates
	Credential       // keys, tokens and logins, and copies of them
	Control          // switches that change how Hermes itself starts
	Runtime          // locks, logs and bookkeeping that Hermes writes as it runs
)

func (c Class) String() string {
	return [...]string{"shippable", "user-owned", "credential", "control file", "runtime state"}[c]
}

// pathRules are tried in order. A pattern is matched from the profile's root,
// covers everything below a match, and has * for any text within one name.
var pathRules = slices.Concat(
	rules(Credential, `
		.op.env .env.bak* auth.lock auth.json.* auth/google_oauth.json
		.anthropic_oauth.json .copilot_jwt.json credentials credentials.json shared/nous_auth.json
		mcp-tokens webhook_subscriptions.json vault npmrc proxy webapp bot-desktop
		google_token.json google_client_secret.json google_oauth_pending.json google_chat_user_*
		pairing whatsapp/session matrix/store weixin/accounts
		platforms/pairing platforms/whatsapp/session platforms/matrix/store
		slack_tokens.json feishu_comment_pairing.json gateway.json teams_pipeline_store.json
		honcho.json mem0.json hindsight/config.json
		chrome-debug browser-profile browser-profiles browser_profiles browser_auth
		bws_cache.json bws_cache.enc.json op_cache.json photon-sidecar.json
		cache/bws_cache.json cache/bws_cache.enc.json cache/op_cache.json runtime/photon-sidecar.json
		workspace/meetings/node_token.json gateway-connection*
		config.yaml.bak* config.yaml.corrupt.* state-snapshots`),
	rules(UserOwned, `
		memories sessions plans workspace home backups cache local logs profiles profile-exports
		state.db* hermes_state.db* response_store.db* .hermes_history checkpoints sandboxes
		image_cache audio_cache document_cache browser_screenshots
		.worktrees .hermes-runtime plugin-data plugins-backup pending kanban.db* projects.db* memory_store.db*
		attachments downloads pastes session-exports telemetry`),
	programRules,
	rules(Control, `
		.container-mode .managed .install_method shell-hooks-allowlist.json
		gateway.lock gateway.parked active_profile`),
	rules(Runtime, `
		gateway.pid gateway_state.json processes.json .update_check errors.log locks .hermes-dist
		channel_directory.json gateway_migration.json gateway_voice_mode.json import-sync.json
		.update_* .restart_* .skills_prompt_snapshot.json plugins/.*
		skills/.* cron/.* cron/output cron/ticker_* cron/suggestions.json cron/catch_up_occurrences
		cron/*.db cron/*.db-wal cron/*.db-shm cron/*.db-journal cron/*.lock cron/*.tmp cron/jobs.json.*`),
)

// skillRules give the files of skills, which can be very many, a shorter table.
var skillRules = slices.DeleteFunc(slices.Clone(pathRules), func(r pathRule) bool { return !keyed.MatchName(r.names[0], SkillsDir) })

type pathRule struct {
	class Class
	names []string
}

func rules(class Class, patterns string) (list []pathRule) {
	for pattern := range strings.FieldsSeq(patterns) {
		list = append(list, pathRule{class, strings.Split(pattern, "/")})
	}
	return list
}

func (r pathRule) covers(names []string) bool {
	return len(names) >= len(r.names) && slices.EqualFunc(r.names, names[:len(r.names)], keyed.MatchName)
}

// FoldedNames splits a path as a file system that ignores case would see it.
func FoldedNames(p string) []string {
	p = path.Clean(p)
	if strings.ContainsFunc(p, func(r rune) bool { return r > unicode.MaxASCII }) {
		p = cases.Fold().String(p)
	}
	return strings.Split(strings.ToLower(p), "/")
}

// Classify returns the class of a file or folder, given in slash form from the
// profile's root and in any letter case. A Shippable folder can hold entries
// that are not.
func Classify(path string) Class {
	names := FoldedNames(path)
	if holdsLogin(names) {
		return Credential
	}
	table := pathRules
	if names[0] == SkillsDir {
		table = skillRules
	}
	for _, rule := range table {
		if rule.covers(names) {
			return rule.class
		}
	}
	return Shippable
}

// holdsLogin reports whether a path has a name that is a credential at any depth.
func holdsLogin(names []string) bool {
	for i, name := range names {
		switch name {
		case EnvFile, "auth.json", ".envrc", ".ssh", ".aws", ".gnupg", ".kube", ".docker", ".azure":
			return true
		case "gh", "gcloud":
			if i > 0 && names[i-1] == ".config" {
				return true
			}
		}
	}
	return false
}

// IsBuildFile reports whether a path is a Credential only for lying in a .docker
// folder, where projects keep their build files and Docker its logins.
func IsBuildFile(p string) bool {
	names := FoldedNames(p)
	i := slices.Index(names, ".docker")
	if i < 0 || names[len(names)-1] == "config.json" {
		return false
	}
	names[i] = "docker"
	return Classify(path.Join(names...)) != Credential
}

var (
	// Logs, backups and the tools' home can hold keys, and bin/ holds programs.
	personalRules = rules(UserOwned, `memories sessions plans workspace local
		state.db state.db-wal state.db-shm state.db-journal hermes_state.db hermes_state.db-wal
		kanban.db* projects.db* memory_store.db* plugin-data attachments downloads pastes session-exports
		skills/.bundled_manifest skills/.hub skills/.archive skills/.usage.json skills/.curator_suppressed`)
	// Hermes runs or loads these by name alone. The file in lib/ is a native SQLite extension.
	programRules = rules(UserOwned, `bin tools build-tools node node_modules installs source-checks hermes-agent
		lsp mcp-installs runtimes models lib/libfts5_cjk.*`)
)

// IsPersonal reports whether a path goes with its owner to another machine,
// although no release may ship it: the user's own writing and conversations, and
// the records of where skills came from.
func IsPersonal(path string) bool { return coveredBy(personalRules, path) }

// IsProgramFolder reports whether a path lies where Hermes keeps programs. Such
// a path never installs, but holds nothing private.
func IsProgramFolder(path string) bool { return coveredBy(programRules, path) }

// LeadsToCredential reports whether Hermes keeps a credential somewhere below a folder.
func LeadsToCredential(folder string) bool {
	names := FoldedNames(folder)
	return slices.ContainsFunc(pathRules, func(r pathRule) bool {
		n := min(len(names), len(r.names))
		return r.class == Credential && slices.EqualFunc(r.names[:n], names[:n], keyed.MatchName)
	})
}

func coveredBy(list []pathRule, path string) bool {
	names := FoldedNames(path)
	return slices.ContainsFunc(list, func(r pathRule) bool { return r.covers(names) })
}

// IsEnvTemplate reports whether name is a spelling of the variable template.
func IsEnvTemplate(name string) bool {
	return slices.Contains([]string{".env.example", ".env.template", ".env.sample"}, strings.ToLower(name))
}

// ToolFolders are made by interpreters, package managers and linters.
var ToolFolders = strings.Fields(`__pycache__ node_modules .venv venv site-packages
	.tox .nox .pytest_cache .mypy_cache .ruff_cache`)

// IsCache reports whether path is, or lies in, something that a program leaves
// behind unasked, so that its presence is nobody's edit.
func IsCache(p string) bool {
	return slices.ContainsFunc(FoldedNames(p), func(name string) bool {
		ext := path.Ext(name)
		return slices.Contains(ToolFolders, name) || ext == ".pyc" || ext == ".pyo" ||
			name == ".ds_store" || name == "thumbs.db" || name == "desktop.ini"
	})
}
