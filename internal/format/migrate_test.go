package format

import (
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func TestMergeAfterMigration(t *testing.T) {
	// The user's file is mine with the stamp, so that it comes out as want with it.
	for _, c := range []struct{ stamp, base, mine, theirs, want string }{
		{"37", "delegation: {max_iterations: 50}", "delegation: {max_iterations: 250}", "delegation: {max_iterations: 40}", "delegation: {max_iterations: 40}"},
		{"37", "delegation: {max_iterations: 50}", "delegation: {max_iterations: 250}", "delegation: {max_iterations: 50}\na: 1", "delegation: {max_iterations: 250}\na: 1"},
		{"37", "delegation: {max_iterations: 50}", "delegation: {max_iterations: 90}", "delegation: {max_iterations: 40}", "delegation: {max_iterations: 90}"},
		{"33", "delegation: {max_iterations: 50}", "delegation: {max_iterations: 250}", "delegation: {max_iterations: 40}", "delegation: {max_iterations: 250}"},
		{"37", "_config_version: 37\ndelegation: {max_iterations: 50}", "delegation: {max_iterations: 250}", "delegation: {max_iterations: 40}", "delegation: {max_iterations: 250}"},
		{"37", "delegation: {max_concurrent_children: 3}", "delegation: {max_concurrent_children: 10}", "delegation: {max_concurrent_children: 2}", "delegation: {max_concurrent_children: 2}"},
		{"33", "a: 1", "a: 1\nagent: {verify_on_stop: false}", "a: 1\nagent: {verify_on_stop: true}", "a: 1\nagent: {verify_on_stop: true}"},
		{"37", "display: {personality: a}", "display: {personality: ''}", "display: {personality: b}", "display: {personality: b}"},
		{"53", "model_catalog: {ttl_hours: 24}", "", "model_catalog: {ttl_hours: 6}", "model_catalog: {ttl_hours: 6}"},
		{"53", "compression: {threshold_tokens: 256000}", "compression: {}", "compression: {threshold_tokens: 9}", "compression: {threshold_tokens: 9}"},
		{"53", "terminal: {docker_image: 'nikolaik/python-nodejs:python3.11-nodejs20'}", "", "terminal: {docker_image: b}", "terminal: {docker_image: b}"},
		{"33", "skills: {write_mode: 'on'}", "", "skills: {write_mode: approve}", "skills: {write_approval: true}"},
		{"33", "stt: {model: base}", "", "stt: {model: small}", "stt: {local: {model: small}}"},
		{"33", "compression: {summary_model: a}", "compression: {}\nauxiliary: {compression: {model: a}}", "compression: {summary_model: b}", "compression: {}\nauxiliary: {compression: {model: b}}"},
		{"33", "display: {tool_progress_overrides: {x: a}}", "display: {tool_progress_overrides: {x: a}, platforms: {x: {tool_progress: a}}}",
			"display: {tool_progress_overrides: {x: b}}", "display: {tool_progress_overrides: {x: b}, platforms: {x: {tool_progress: b}}}"},
		{"33", "custom_providers: [{name: My Box, base_url: u, model: a}]", "providers: {my-box: {api: u, name: My Box, default_model: a}}",
			"custom_providers: [{name: My Box, base_url: u, model: b}]", "providers: {my-box: {api: u, name: My Box, default_model: b}}"},
		{"53", "mcp_servers: {a: {command: x, disabled: true}}", "mcp_servers: {a: {command: x, enabled: false}}", "mcp_servers: {a: {command: x}}", "mcp_servers: {a: {command: x}}"},
	} {
		stamp := "_config_version: " + c.stamp + "\n"
		out, err := mergeConfig(Sides{Base: []byte(c.base), Mine: []byte(stamp + c.mine), Theirs: []byte(c.theirs)})
		expect.NoError(t, err)
		expect.Data(t, c.base+" to "+c.theirs, expect.YAML(t, string(out.Data)), stamp+c.want)
	}
}

func TestMigrationIsNoEdit(t *testing.T) {
	base := expect.YAML(t, "delegation: {max_iterations: 50, max_concurrent_children: 3}")
	mine := expect.YAML(t, "{_config_version: 37, delegation: {max_iterations: 250, max_concurrent_children: 4}}")
	expect.Equal(t, "edits", compareConfig(base, mine), []string{"delegation.max_concurrent_children"})
}

func TestSettingsOfOneInstallation(t *testing.T) {
	config := expect.YAML(t, `{monitoring: {install_id: a}, telemetry: {shared_metrics: {enabled: true}}, _left_core_x: true,
  security: {acked_advisories: [a]}, browser: {use_real_profile: true, headed: true}, approvals: {approvers: [b]}}`)
	expect.Data(t, "portable", Machine{}.Portable(config), "{monitoring: {}, telemetry: {}, security: {}, browser: {headed: true}, approvals: {}}")
}
