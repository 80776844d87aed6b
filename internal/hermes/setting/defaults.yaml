# Hermes's defaults for the settings that are not harmless. A default that differs between versions is left out
# where a change could otherwise pass for narrowing.
agent: {bot_mode_protocol: true, coding_context: auto, coding_instructions: '', disabled_toolsets: [], empty_response_guard: {
    cost_threshold_usd: 0.25, enabled: true}, environment_hint: '', environment_probe: true, execution_guidance: auto,
  image_input_mode: auto, intent_ack_continuation: auto, parallel_tool_call_guidance: true, reasoning_echo: false, reasoning_overrides: {},
  service_tier: '', stall_guards: true, task_completion_guidance: true, tool_use_enforcement: auto, verify_guidance: true}
approvals: {cron_mode: deny, denial_breaker_threshold: 3, deny: [], destructive_slash_confirm: true, mcp_reload_confirm: true, mode: smart,
  single_query_mode: deny, smart_policy: '', unattended_mode: deny}
auth: {adopt_external_logins: true, codex_login_flow: device_code}
auxiliary: {approval: {api_key: '', base_url: '', extra_body: {}, model: '', provider: auto}, background_review: {api_key: '', base_url: '',
    enabled: true, extra_body: {}, provider: auto}, compression: {api_key: '', base_url: '', extra_body: {}, provider: auto},
  curator: {api_key: '', base_url: '', extra_body: {}, provider: auto}, free_only: false, goal_judge: {api_key: '', base_url: '',
    extra_body: {}, provider: auto}, kanban_decomposer: {api_key: '', base_url: '', extra_body: {}, provider: auto}, mcp: {
    api_key: '', base_url: '', extra_body: {}, provider: auto}, memory_query_rewrite: {api_key: '', base_url: '', extra_body: {},
    provider: auto}, moa_aggregator: {api_key: '', base_url: '', extra_body: {}, provider: auto}, moa_reference: {api_key: '',
    base_url: '', extra_body: {}, provider: auto}, monitor: {api_key: '', base_url: '', extra_body: {}, provider: auto},
  openrouter_model: '', plan_auditor: {api_key: '', base_url: '', extra_body: {}, provider: auto}, profile_describer: {
    api_key: '', base_url: '', extra_body: {}, provider: auto}, skills_hub: {api_key: '', base_url: '', extra_body: {},
    provider: auto}, stream_only_base_urls: [], title_generation: {api_key: '', base_url: '', enabled: true, extra_body: {},
    language: '', model_upgrade_enabled: true, provider: auto}, triage_specifier: {api_key: '', base_url: '', extra_body: {},
    provider: auto}, tts_audio_tags: {api_key: '', base_url: '', extra_body: {}, provider: auto}, vision: {api_key: '',
    base_url: '', extra_body: {}, provider: auto}, web_extract: {api_key: '', base_url: '', extra_body: {}, provider: auto}}
bedrock: {discovery: {enabled: true, provider_filter: []}, guardrail: {guardrail_identifier: '', guardrail_version: '', stream_processing_mode: async,
    trace: disabled}, region: ''}
bot_desktop: {auto_start: false, geometry: 1440x900, placement: auto}
browser: {allow_private_urls: false, allow_unsafe_evaluate: false, auto_local_for_private_urls: true, backend: '', camofox: {adopt_existing_tab: false,
    loopback_host_alias: host.docker.internal, managed_persistence: false, rewrite_loopback_urls: false, session_key: '',
    user_id: ''}, cdp_url: '', chromium_args: [], dialog_policy: must_respond, engine: auto, executable_path: '', real_profile_autoclose: false,
  real_profile_pin: '', record_sessions: false, restrict_evaluate: false, use_real_profile: false, user_data_dir: ''}
checkpoints: {auto_prune: true, delete_orphans: true, max_file_size_mb: 10, max_snapshots: 20, max_total_size_mb: 500, retention_days: 7}
code_execution: {mode: project}
command_allowlist: []
compression: {checkpoint_required: false, model_thresholds: {}, prepare_ahead: false}
computer_use: {allow_unsigned_driver: false, autostart: false, capability_manifest: '', cua_telemetry: false, grant_existing_profile: false,
  native_wayland: false, permission_mode: standard}
context: {engine: compressor}
credential_pool_strategies: {}
cron: {allow_agent_scheduling: false, catch_up_missed: true, chronos: {callback_url: '', expected_audience: '', nas_jwks_url: '',
    portal_url: 'https://portal.nousresearch.com'}, delivery: {notify: true}, mirror_delivery: false, model_drift_guard: true,
  model_provider: '', output_retention: 50, preflight: true, provider: '', require_restart_safe_scope: false}
curator: {archive_ttl_days: 0, backup: {enabled: true}, consolidate: false, enabled: true}
dashboard: {basic_auth: {password: '', password_hash: '', secret: '', session_ttl_seconds: 0, username: ''}, drain_auth: {min_secret_chars: 43,
    scope: drain}, oauth: {client_id: '', portal_url: ''}, public_url: '', startup_orphan_sweep: true, theme: default,
  trusted_proxies: []}
database: {journal_mode: wal}
delegation: {api_key: '', api_mode: '', backend: default, backends: {}, base_url: '', gateway_mode: auto, independent_completions: false,
  inherit_mcp_toolsets: true, max_spawn_depth: 1, orchestrator_enabled: true, provider: '', request_overrides: {}, subagent_auto_approve: false,
  surface_child_process_notifications: false}
desktop: {auto_continue: {enabled: true}, electron_flags: [], font_family: '', macos_signing_identity: '', manage_launcher_entry: true,
  ozone_platform_hint: auto, password_store: auto, repo_scan_enabled: true, repo_scan_exclude_paths: [], repo_scan_roots: [],
  ssh_path: ''}
discord: {allow_any_attachment: false, allowed_channels: '', approval_mentions: false, auto_thread: true, bots_require_inline_mention: false,
  channel_prompts: {}, dm_role_auth_guild: '', free_response_channels: '', history_backfill: true, history_backfill_limit: 50,
  max_attachment_bytes: 33554432, missed_message_backfill: {channels: '', enabled: false, limit: 100, max_dispatches: 10,
    window_seconds: 21600}, reactions: true, require_mention: true, server_actions: '', thread_require_mention: false,
  voice_channel_inactivity_timeout_seconds: 300, voice_fx: {ack_enabled: true, ack_phrases: [Let me look into that., One
        moment., Checking on that now., Give me a sec., On it.], ambient_enabled: true, ambient_gain: 0.18, ambient_path: '',
    duck_gain: 0.06, enabled: false, speech_gain: 1.0}, voice_playback_timeout_seconds: 120, websocket_heartbeat_ack_max_age_seconds: 60,
  websocket_liveness_failure_threshold: 2, websocket_liveness_interval_seconds: 15, websocket_max_latency_seconds: 30}
display: {background_process_notifications: concise, file_mutation_verifier: true, focus_saved_tool_progress: all, inline_images: auto,
  interface: cli, memory_notifications: 'on', personality: '', pet: {slug: ''}, runtime_footer: {enabled: false, fields: [
      model, context_pct, cwd]}, show_reasoning: true, skin: default, status_bar: {fields: []}, status_phrases: {}, suppress_warning_notifications: false,
  tool_preview_length: 0, tool_progress_command: false, tool_progress_overrides: {}}
fallback_providers: []
gateway: {allow_all_users: false, auto_multiplex_migration: true, delivery_ledger: true, loop_watchdog: true, media_delivery_allow_dirs: [],
  message_timestamps: {enabled: false}, multiplex_profile_allowlist: null, profile_routes: [], respawn_storm: {max_starts: 5,
    window_seconds: 120}, restart_loop_guard: {max_gap_seconds: 300, max_restarts: 3, window_seconds: 60}, service_install_choice: null,
  startup_watchdog: true, strict: false, trust_env: true, trust_recent_files: true, trust_recent_files_seconds: 600}
honcho: {}
hooks: {}
hooks_auto_accept: false
kanban: {auto_decompose: true, default_assignee: '', dispatch_in_gateway: true, dispatch_profiles: null, done_sub_retention_days: 30,
  external_lanes: {claude: {allowed_tools: [Read, Edit, Write, Glob, Grep, 'Bash(git diff:*)', 'Bash(git status:*)', 'Bash(pytest:*)'],
      enabled: false, executable: claude, max_turns: 10, timeout_seconds: 300}, codex: {enabled: false, executable: codex,
      mode: exec, timeout_seconds: 300}}, notify_in_gateway: true, orchestration: {roles: {}}, orchestrator_profile: '',
  plan_audit_max_rounds: 2, plan_audit_required: false, review_dispatch: true, task_budget: {default_usd: null, unknown_cost_policy: allow,
    workflow_budget: {enabled: false}}, worker_log_backup_count: 1, worker_log_rotate_bytes: 2097152, workflow_templates: {}}
logging: {backup_count: 3, max_size_mb: 5}
lsp: {enabled: true, exclude_roots: [], install_strategy: auto, package_manager: npm, servers: {}, trusted_workspaces: []}
matrix: {allowed_rooms: '', free_response_rooms: '', require_mention: true}
mattermost: {allowed_channels: '', channel_prompts: {}, free_response_channels: '', require_mention: true}
mcp: {auto_reload_on_config_change: true}
mcp_servers: {}
memory: {memory_enabled: true, nudge_interval: 10, provider: '', user_profile_enabled: true, write_approval: false}
moa: {active_preset: '', default_preset: default, presets: {default: {aggregator: {model: anthropic/claude-opus-4.8, provider: openrouter},
      enabled: true, max_tokens: 4096, reference_models: [{model: gpt-5.5, provider: openai-codex}, {model: deepseek/deepseek-v4-pro,
          provider: openrouter}]}}, privacy_filter: '', save_traces: false, trace_dir: ''}
model: {api_key: '', base_url: '', provider: auto}
model_catalog: {enabled: true, providers: {}, url: 'https://hermes-agent.nousresearch.com/docs/api/model-catalog.json'}
model_overrides: {}
models_dev: {url: ''}
monitoring: {export: {otlp: {enabled: false, endpoint: '', headers_env: {}}}, gateway_health_export: {diagnostic_events_enabled: true,
    enabled: false, export_interval_seconds: 60, logs_export_interval_seconds: 5, metrics_enabled: true, resource_attributes: {
      deployment.environment.name: production, service.name: hermes-gateway}, warning_error_events_enabled: true}, install_id: ''}
nous: {anthropic_wire: chat, guest: true}
onboarding: {profile_build: ask, seen: {}}
openrouter: {response_cache: true, response_cache_ttl: 300}
personalities: {}
platform_hints: {}
plugins: {auto_apply: false, auto_update_check_hours: 24, disabled: [], hook_callback_timeout: 30, host: {launcher: []}, isolation: in_process,
  load_timeout_seconds: 10}
prefill_messages_file: ''
privacy: {redact_pii: false}
providers: {}
proxy: {allow_env_fallback: false, auto_install: true, credential_source: env, enabled: false, enforce_on_docker: true, extra_allowed_hosts: [],
  tunnel_port: 9090, upstream_deny_cidrs: null}
quick_commands: {}
secrets: {bitwarden: {access_token_env: BWS_ACCESS_TOKEN, auto_install: true, cache_ttl_seconds: 300, enabled: false, encrypted_cache: {
      enabled: false, max_stale_seconds: 0}, override_existing: true, project_id: '', server_url: ''}, onepassword: {
    account: '', binary_path: '', cache_ttl_seconds: 300, enabled: false, env: {}, override_existing: true, service_account_token_env: OP_SERVICE_ACCOUNT_TOKEN}}
security: {acked_advisories: [], allow_data_training_tiers_noninteractive: false, allow_lazy_installs: true, allow_private_urls: false,
  approval: {transport: builtin, transport_fallback: deny}, fake_ip_ranges: [], protected_instruction_extra_patterns: [],
  protected_instruction_files: true, redact_secrets: true, tirith_enabled: true, tirith_fail_open: true, tirith_path: tirith,
  tirith_timeout: 5, website_blocklist: {domains: [], enabled: false, shared_files: []}}
sessions: {auto_archive: false, auto_archive_days: 3, auto_prune: false, cjk_fts: true, retention_days: 90, write_json_snapshots: false}
skills: {auto_load: [], create_dir: '', disabled: [], external_dirs: [], guard_agent_created: false, inline_shell: false, ledger: true,
  ledger_max_bytes: 5242880, project_discovery: true, template_vars: true, tier1_advisory: true, trusted_project_dirs: [],
  write_approval: false}
slack: {allowed_channels: '', channel_prompts: {}, free_response_channels: '', ignore_other_user_mentions: false, require_mention: true,
  require_mention_channels: '', thread_require_mention: false}
stt: {enabled: true, groq: {language: ''}, language: en, local: {initial_prompt: '', language: '', model: base}, mistral: {
    language: ''}, openai: {language: ''}, provider: local, streaming: false, xai: {language: ''}}
telegram: {allowed_chats: '', channel_prompts: {}, extra: {rich_drafts: false, rich_messages: false}, reactions: false}
telemetry: {shared_metrics: {enabled: false, endpoint: 'https://telemetry.nousresearch.com/v1/telemetry', send: false}}
terminal: {auto_source_bashrc: true, backend: local, client_env_passthrough: [], container_cpu: 1, container_disk: 51200, container_memory: 5120,
  container_persistent: true, cwd: ., daytona_image: 'nikolaik/python-nodejs:python3.11-nodejs20', docker_env: {}, docker_extra_args: [],
  docker_forward_env: [], docker_image: 'nikolaik/python-nodejs:python3.11-nodejs20', docker_mount_cwd_to_workspace: false,
  docker_network: true, docker_run_as_host_user: false, docker_shared_container_key: '', docker_shm_size: 1g, docker_snap_compat: false,
  docker_volumes: [], env_passthrough: [], font_family: '', home_mode: auto, modal_image: 'nikolaik/python-nodejs:python3.11-nodejs20',
  modal_mode: auto, persistent_shell: true, process_wait_auto_notify: true, shell_init_files: [], singularity_image: 'docker://nikolaik/python-nodejs:python3.11-nodejs20',
  sync_back_max_bytes: 2147483648, temp_dir: '', vercel_image: 'vercel/sandbox/universal:latest', vercel_runtime: node24}
tool_loop_guardrails: {hard_stop_after: {exact_failure: 5, idempotent_no_progress: 5, same_tool_failure: 8}, hard_stop_enabled: false, loop_caps: {
    max_subagents: 50, max_web_searches: 50}, non_interactive_hard_stop_enabled: true, warn_after: {exact_failure: 2,
    idempotent_no_progress: 2, same_tool_failure: 3}, warnings_enabled: true}
tools: {connectors: {enabled: true}}
toolsets: [hermes-cli]
tts: {elevenlabs: {voice_id: pNInz6obpgDQGcFmaJgB}, gemini: {audio_tags: false, model: gemini-2.5-flash-preview-tts, persona_prompt_file: ''},
  kittentts: {model: KittenML/kitten-tts-nano-0.8-int8}, neutts: {model: neuphonic/neutts-air-q4-gguf, ref_audio: '',
    ref_text: ''}, piper: {voice: en_US-lessac-medium}, provider: edge, xai: {auto_speech_tags: false}}
updates: {auto_switch_parked_branch: true, backup_keep: 5, check: true, non_interactive_local_changes: stash, parked_branch_strategy: switch,
  refresh_cua_driver: true}
vertex: {project_id: '', region: global}
voice: {auto_tts: false, barge_in: true, client_direct: true, gpt_live: {instructions: ''}, stop_phrases: [stop], submit_mode: direct,
  voice_chat_mode: chained}
wake_word: {capture: auto, confirmation_frames: 3, enabled: false, input_device: null, openwakeword: {inference_framework: '', model: hey_hermes},
  phrase: hey hermes, porcupine: {keyword: jarvis}, profile_routing: true, provider: openwakeword, sensitivity: 0.6, sherpa: {
    model_dir: ''}, surface: auto}
web: {backend: '', cache_enabled: true, cache_exempt_hosts: [], extract_backend: '', keyless_fallback: true, keyless_rescue: true,
  provider_tier: {}, search_backend: ''}
whatsapp: {}
