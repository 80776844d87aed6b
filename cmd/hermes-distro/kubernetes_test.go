package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// The example's command runs in a folder that stands for the container's root.
func TestKubernetesExampleSyncsItsVolume(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	var set struct {
		Spec struct {
			Template struct {
				Spec struct {
					Init []struct {
						Command []string
						Env     []struct{ Name, Value string }
						Mounts  []map[string]string `yaml:"volumeMounts"`
					} `yaml:"initContainers"`
				}
			}
		}
	}
	data, err := os.ReadFile("../../examples/deploy/kubernetes.yaml")
	if err == nil {
		err = yaml.Unmarshal(data, &set)
	}
	if err != nil {
		t.Fatal(err)
	}
	container, mounts := set.Spec.Template.Spec.Init[0], map[string]string{}
	for _, mount := range container.Mounts {
		mounts[mount["name"]] = mount["mountPath"]
	}
	repo := gittest.New(t)
	repo.Release("v1.0.0", gittest.Files{"distribution.yaml": "name: bot\nversion: 1.0.0\n", "SOUL.md": "You help.\n"})
	for _, imageHome := range []string{"/opt/data", "/var/lib/hermes"} {
		root := t.TempDir()
		team := filepath.Join(root, mounts["team"])
		gittest.Files{"hermes-team.yaml": "profiles:\n  orchestrator: {source: '" + repo.URL() + "'}\n"}.Write(t, team)
		if out, err := inHome(t.TempDir(), "sync", filepath.Join(team, "hermes-team.yaml"), "-y").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		cmd := command(root, container.Command[0])
		for _, arg := range container.Command[1:] {
			if strings.HasPrefix(arg, "/") {
				arg = root + arg
			}
			cmd.Args = append(cmd.Args, arg)
		}
		cmd.Env = append(cmd.Env, "HERMES_HOME="+root+imageHome)
		for _, v := range container.Env {
			cmd.Env = append(cmd.Env, v.Name+"="+root+v.Value)
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if _, err := os.Stat(filepath.Join(root, mounts["home"], "profiles/orchestrator/SOUL.md")); err != nil {
			t.Errorf("on an image with HERMES_HOME=%s: %v", imageHome, err)
		}
	}
}
