package hermes

import (
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// AgentPaths returns the files and folders of a profile that make an agent what it is.
func AgentPaths() []string {
	return append(AgentFolders(), ManifestFile, LockFile, SoulFile, ConfigFile, MCPFile, ProfileFile, JobsFile, NoBundledSkills,
		"AGENTS.md", "CLAUDE.md", ".cursorrules", "system_prompt.md", "desktop.json", "assets")
}

// AgentFolders returns those of AgentPaths that are folders from which Hermes loads every entry.
func AgentFolders() []string {
	return []string{SkillsDir, "skins", ScriptsDir, "plugins", "hooks", "skill-bundles", "dashboard-themes", "tui-widgets"}
}

// RoleKey is the key of profile.yaml that unlocks the tools of Hermes's own set-up.
const RoleKey = "role"

// LocalProfileKeys returns the keys of profile.yaml that belong to one installation.
func LocalProfileKeys() []string { return []string{RoleKey, "previous_names"} }

var (
	chatKey = lazy.Regexp(`(?i)(?:^|_)(?:` +
		`home_(?:channel|room|address)(?:_name|_thread_id)?|(?:chat|channel|thread|topic|room|guild|user|group|admin|owner)_?ids?|` +
		`(?:allowed|ignored|blocked|admin|free_response|no_thread|require_mention)_(?:chats|channels|rooms|users|roles|groups|threads|topics|guilds)|` +
		`allow_(?:admin_)?from|channel_(?:prompts|overrides|skill_bindings)|(?:dm|group)_topics|auth_guild|phone_number)$`)
	machineKey = lazy.Regexp(`^(?:onboarding\.seen|terminal\.ssh_(?:host|user|port|key)|dashboard\.basic_auth|_left_core_\w*|` +
		`monitoring\.install_id|telemetry\.shared_metrics|security\.acked_advisories|browser\.use_real_profile|approvals\.approvers)$`)
	placeKey   = lazy.Regexp(`(?:^terminal\.(?:cwd|docker_volumes)|_(?:dir|file|path)s?)(?:\.\d+)?$`)
	commandKey = lazy.Regexp(`^(?:mcp_servers|hooks|quick_commands|lsp)\.|(?:^|[._])(?:command|args|prompt)(?:\.\d+)?$`)
)

// IsChatKey reports whether the setting or variable at path identifies chats or people.
func IsChatKey(path keyed.Path) bool {
	return len(path) > 0 && chatKey().MatchString(path[len(path)-1])
}

// IsMachineKey reports whether a setting describes one installation.
func IsMachineKey(path keyed.Path) bool { return machineKey().MatchString(path.String()) }

// IsPlaceKey reports whether a setting names a place on the host.
func IsPlaceKey(path keyed.Path) bool { return placeKey().MatchString(path.String()) }

// IsSkillDirKey reports whether a setting is skills.external_dirs, or an entry of it.
func IsSkillDirKey(path keyed.Path) bool {
	return len(path) >= len(SkillDirsKey) && slices.Equal(path[:len(SkillDirsKey)], SkillDirsKey)
}

// IsCommandKey reports whether a setting is part of a command or a prompt, which
// would break without it.
func IsCommandKey(path keyed.Path) bool { return commandKey().MatchString(path.String()) }
