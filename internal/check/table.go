package check

import (
	"cmp"

	"github.com/hermesdistro/hermes-distro/internal/sarif"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// Describe returns the words for the rule of one of Run's findings.
func Describe(id string) sarif.Rule {
	if r, ok := rules[id]; ok {
		return sarif.Rule{ID: id, Summary: r.finds, Help: r.remedy}
	}
	return sarif.Rule{ID: id, Summary: cmp.Or(secretRules[id], "a value in the shape of a key, token or password"), Help: secrets.Remedy(id)}
}

// rules holds every rule but those of the secret scan. A test keeps the tables of
// docs/check.md to it, word for word.
var rules = map[string]struct {
	severity      Severity
	finds, remedy string
}{
	// The release
	"release-unreadable":   {Error, "whatever makes `install` refuse, such as a manifest that does not parse or a link out of the repository", "mend it and check again, as only the secret scan runs after it"},
	"hidden-text":          {Error, "Unicode tags, bidi overrides or variation selectors 17 to 256, in any text, name or escaped value that installs", "remove them: a model reads them, and a person does not see them"},
	"waiver-syntax":        {Error, "a line of `.hermes-distro-waivers` that is no fingerprint", "copy the fingerprint that the scan prints, or delete the line"},
	"owned-missing":        {Error, "an entry of `distribution_owned` that matches nothing", "correct or remove the entry"},
	"owned-omits-standard": {Error, "`SOUL.md`, `config.yaml`, `mcp.json`, `skills/` or `cron/` missing from `distribution_owned`", "list it, or remove the whole list"},
	"owned-omits":          {Warning, "a single skill, job file, script, plugin, hook, skin, bundle, theme or widget missing from `distribution_owned`", "list it if recipients should have it"},
	"never-installed":      {Warning, "a name that Hermes keeps for itself or the user, such as `tools/`", "rename it if recipients should have it"},
	"needed-not-installed": {Warning, "a folder that never installs, which `distribution_owned` lists or the SOUL, a skill, a setting, a job or a script refers to", "rename the folder and what refers to it"},
	"lfs-file":             {Warning, "a file in Git LFS, which is [left out](payload.md#git-lfs-and-submodules)", "commit it as a plain file"},
	"submodule":            {Warning, "a submodule, which is left out", "commit its files instead"},
	"release-empty":        {Warning, "no `SOUL.md`, `config.yaml` or skill; a [library](authoring.md#starting-a-distribution) may have its skills in any folder", "add one, and see that git does not ignore it"},
	"batch-line-endings":   {Warning, "a `.bat` or `.cmd` file marked `eol=crlf`, which installs with the LF that git stores", "mark it `-text`, and commit it with CRLF"},
	"name-invalid":         {Error, "a name that Windows cannot hold", "rename it"},
	"name-collision":       {Error, "two names that Windows or macOS take for one", "rename one of them"},
	"name-case":            {Warning, "`soul.md`, `skill.md` and the like", "use the letter case that Hermes looks for"},
	"env-template-spare":   {Warning, "a second variable template", "keep one"},
	"history-shallow":      {Warning, "with `--history`, a shallow clone, whose earlier commits cannot be scanned", "fetch the whole history"},

	// The manifest
	"manifest-unknown-key":        {Error, "a key that the manifest's [schema](manifest.md) lacks", "rename or remove it"},
	"manifest-duplicate-key":      {Error, "a repeated key in the manifest", "keep one"},
	"manifest-key-case":           {Error, "a key of the manifest in capitals", "write it in small letters"},
	"manifest-name":               {Error, "a name that a profile cannot have", "use a-z, 0-9, - and _, and no name that Hermes reserves"},
	"manifest-version":            {Warning, "a version that is not three numbers, which `publish` takes only with `--bump`", "write it like 1.2.0"},
	"manifest-requires-date":      {Error, "a date in `hermes_requires`", "give Hermes's version number"},
	"manifest-variable-name":      {Error, "a variable that `.env` may not set", "rename or remove it"},
	"manifest-duplicate-variable": {Error, "a variable that is declared twice", "keep one"},
	"manifest-required-value":     {Error, "a variable whose `required` is neither true nor false", "write true or false"},
	"manifest-ignored-value":      {Warning, "a part of `parameters`, `command_requires`, `next_steps` or `renamed` that is not in [their form](manifest.md#setting-up), and so has no effect", "correct or remove it"},
	"parameter-target":            {Error, "a parameter whose text, file, setting or job is not in the release, that has a choice of the wrong type, or that sets the same thing as another", "correct the parameter, or ship what it names"},
	"parameter-code":              {Error, "a parameter whose answer would go into code, or choose a job's script", "have the code read a variable instead"},
	"manifest-renamed":            {Warning, "a variable that is renamed to an undeclared one, or a renamed setting that `config.yaml` still has", "declare the new name, and remove the old"},
	"manifest-stamp":              {Warning, "`source` or `installed_at` in the manifest", "remove it: an installer writes it"},

	// The lock
	"lock-missing":     {Error, "a base or a dependency, and no lock that git would commit", "make the lock with `hermes-distro deps`, and commit it"},
	"lock-unreadable":  {Error, "a lock that does not parse, lacks a source or a commit, or is of a newer format", "restore it from git, or upgrade hermes-distro"},
	"lock-mismatch":    {Error, "an entry that only the manifest or only the lock has; another source, ref or list of skills; a version or commit outside the ref", "bring the lock in line with `hermes-distro deps`"},
	"lock-login":       {Error, "a user name, password or query in a source's URL, in the manifest or the lock", "remove it, and leave logins to git's credential helper"},
	"lock-foreign":     {Warning, "a `distribution.lock` that cannot be read, such as another tool's, where the manifest has no base or dependency", "rename or remove it"},
	"license-missing":  {Warning, "a base or a copied skill with [no licence](dependencies.md#licences), from another host or owner", "ask its author before you share it"},
	"license-not-open": {Warning, "a base or a copied skill whose licence is not known to be open, from another host or owner", "read the licence before you share it"},

	// Settings and jobs
	"config-syntax":       {Error, "a `config.yaml` that does not parse", "correct the YAML"},
	"profile-syntax":      {Error, "a `profile.yaml` that does not parse", "correct the YAML"},
	"mcp-syntax":          {Error, "an `mcp.json` that does not parse", "correct the JSON"},
	"cron-syntax":         {Error, "a job file that does not parse", "correct the file"},
	"config-provider":     {Error, "a `provider` or `model.provider` that is a mapping or list", "give the provider's name"},
	"config-plugins":      {Error, "a `plugins.enabled` that is no list", "write a list of names"},
	"config-masked":       {Error, "a login that Hermes's export has masked, such as `Bearer ***`", "put a declared variable in its place"},
	"duplicate-key":       {Error, "a repeated key, which newer Hermes refuses", "keep one"},
	"no-break-space":      {Error, "a pasted no-break space that makes text of an indent, a key or a list item", "type a plain space"},
	"profile-role":        {Warning, "a `role` in `profile.yaml`, which is not installed", "remove it"},
	"mcp-server":          {Error, "an MCP server with no command or URL", "give it one"},
	"mcp-not-merged":      {Error, "MCP servers in a shape that Hermes ignores", "list them by name under `mcp_servers`"},
	"mcp-shadowed":        {Warning, "a server in `mcp.json` that differs from its namesake in `config.yaml`", "keep the one in `config.yaml`"},
	"env-undeclared":      {Warning, "`${NAME}` in a setting but not in `env_requires`; `HOME`, `HERMES_HOME`, `userHome` and the like need no entry", "declare it, so that recipients are asked for it"},
	"env-default":         {Warning, "`${NAME:-default}`, which Hermes does not expand", "give the default in `env_requires`"},
	"cron-invalid-job":    {Error, "a job that is not valid, and so is not installed", "correct the field that is named"},
	"cron-duplicate-id":   {Error, "a job with the id of another, which is not installed", "give each its own"},
	"cron-missing-script": {Error, "a job whose script is not in `scripts/`", "ship the script there"},
	"cron-missing-skill":  {Warning, "a job whose skill is not shipped", "ship it, unless Hermes bundles it"},
	"cron-dropped":        {Warning, "your chat, your working directory or an unknown field in a job", "remove the field"},
	"cron-time-zone":      {Warning, "a job's own `timezone`; Hermes goes by the profile's", "set `timezone` in `config.yaml`"},
	"cron-no-tools":       {Warning, "`enabled_toolsets: []`, which allows every tool up to Hermes 0.20, and none later", "list the toolsets, or remove the field"},
	"cron-no-job":         {Warning, "a file in `cron/` that holds no job", "move it elsewhere"},

	// Skills and SOUL.md
	"skill-frontmatter":  {Error, "frontmatter that Hermes does not see whole, or a name that is not text", "start the file with short frontmatter between `---` lines, and quote the name"},
	"skill-duplicate":    {Error, "two skills of one name", "rename one of them"},
	"skill-yaml":         {Warning, "frontmatter that is not YAML", "correct it; quote a value that holds a colon"},
	"skill-name":         {Warning, "a skill with a missing or unusual name", "name it in small letters, digits and hyphens"},
	"skill-description":  {Warning, "a skill with no description", "say when the agent should use it"},
	"soul-blocked":       {Error, "wording or an invisible character for which Hermes drops the whole of `SOUL.md`", "reword the line, or remove the character"},
	"soul-encoding":      {Error, "an encoding for which Hermes drops the whole of `SOUL.md`", "save it as UTF-8"},
	"soul-blocked-older": {Warning, "wording that only Hermes up to 0.20 blocks, such as `curl $API_URL`", "reword the line"},
	"soul-truncated":     {Warning, "a `SOUL.md` of more than 20,000 characters (or `context_file_max_chars`)", "move some of it into skills"},
	"soul-empty":         {Warning, "an empty `SOUL.md`", "write it, or remove it"},

	// Hermes's own installer
	"hermes-link":             {Warning, "a symbolic link, which Hermes's installer refuses", "commit a copy"},
	"manifest-requires-range": {Warning, "a range in `hermes_requires`, which Hermes's installer refuses", "write one comparison, such as `>=0.18.0`"},
	"manifest-bare-variable":  {Warning, "a bare name in `env_requires`, which Hermes's installer refuses", "write `- name: NAME`"},
	"manifest-encoding":       {Warning, "a manifest in UTF-16, which Hermes's installer refuses", "save it as UTF-8"},
	"manifest-version-number": {Warning, "an unquoted version such as `1.10`, which Hermes's installer misreads", "quote it"},
	"manifest-required-text":  {Warning, "a quoted `\"false\"`, which Hermes's installer misreads", "remove the quotes"},
	"manifest-not-text":       {Warning, "a list in place of text, which Hermes's installer misreads", "write text"},
	"hermes-mcp-file":         {Warning, "an `mcp.json`, which Hermes's installer copies and Hermes never reads", "move the servers into `config.yaml`"},
	"hermes-job-file":         {Warning, "a loose job file, which Hermes's installer copies and Hermes never reads", "move the job into `cron/jobs.json`"},
	"hermes-job-enabled":      {Warning, "a job that Hermes's installer leaves running", "ship it paused"},
	"hermes-job-shape":        {Warning, "a `schedule` or `repeat` that crashes older Hermes if its installer copies it", "write it as Hermes stores it"},
	"text-encoding":           {Warning, "a byte order mark in `SOUL.md` or `SKILL.md`, which Hermes's installer leaves there", "save it as UTF-8 without one"},
}

// secretRules says what the secret scan finds besides known shapes of key, as docs/secrets.md does.
var secretRules = map[string]string{
	"secret-credential-file":  "a file in which Hermes keeps credentials: `.env`, `auth.json`, `mcp-tokens/`, `pairing/` and the like",
	"secret-login-file":       "a file in which another program keeps logins, at any depth: `.netrc`, `.aws/`, `.docker/config.json`, `prod.env`, key stores; by its content, `cookies.txt`, `.npmrc`, `token.json` and the like",
	"secret-env-file":         "`.env.local` and other variable files that are not templates",
	"secret-user-data":        "`memories/`, `sessions/`, `logs/`, `workspace/`, `state.db` and the rest of a user's data",
	"secret-archive":          "a `.tar.gz`, `.zip` or the like at the top of the distribution or repository, where exports and backups land",
	"secret-archive-unopened": "an [archive](#archives) that could not be read to its end, and why; a PDF",
	"secret-named-value":      "a generated value in [a credential's place](#keys-with-no-known-shape)",
	"secret-login":            "a generated value in [a credential's place](#keys-with-no-known-shape)",
	"secret-url-key":          "a generated value in [a credential's place](#keys-with-no-known-shape)",
	"secret-default":          "a generated `default` for a key or password in the manifest",
	"secret-recovery-phrase":  "twelve or more words of the English BIP 39 list in a row",
	"secret-personal-data":    "a line of your memories, the id of one of your chats, the path of your home folder",
	"secret-config-value":     "a literal key in a `config.yaml` or `mcp.json`",
	"secret-own-value":        "one of [your own keys](#your-own-keys), in any file or message",
	"secret-store-unread":     "a credential file of yours that could not be read, so that its keys are unknown to the scan",
}
