package install

import (
	"context"
	"os"
	"runtime"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/internal/wait"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// Variable is an environment variable that the distribution asks for. It never
// holds the value.
type Variable struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required"`
	// Set says that Hermes would find a value, and SetIn where: ".env",
	// "environment", or "managed" for the administrator's .env.
	Set   bool   `json:"set"`
	SetIn string `json:"set_in,omitempty"`
}

// Variables returns the variables that the installed manifest declares.
func (p *Profile) Variables() ([]Variable, error) {
	if p.Manifest == nil {
		return []Variable{}, nil
	}
	data, err := p.readEnv()
	if err != nil {
		return nil, err
	}
	return p.variables(p.Manifest, data), nil
}

// listVariables tells the plan which of m's variables are set.
func (p *Profile) listVariables(plan *Plan, m *manifest.Manifest) error {
	data, err := p.readEnv()
	if err != nil {
		return err
	}
	home := p.home.Hermes()
	if err := hermes.CheckEnvEncoding(data); err != nil && home.Lacks(hermes.UTF16Env) {
		plan.warn(problem.Finding{Rule: "env-encoding", Message: err.Error()})
	}
	if plan.compare.Incoming[hermes.ConfigFile] != plan.compare.Base[hermes.ConfigFile] && home.Load(p.Name, data).IgnoresConfig() {
		plan.warn(problem.Finding{Rule: "config-remote", Path: hermes.ConfigFile, Message: "Hermes ignores this file while HERMES_CONFIG_BACKEND is remote"})
	}
	plan.Variables = p.variables(m, data)
	return nil
}

func (p *Profile) variables(m *manifest.Manifest, dotenv []byte) []Variable {
	var file map[string]string
	if hermes.CheckEnvEncoding(dotenv) == nil || !p.home.Hermes().Lacks(hermes.UTF16Env) {
		file = hermes.ParseEnv(dotenv)
	}
	managed := hermes.ParseEnv(p.home.Hermes().ManagedEnv())
	variables := []Variable{}
	for _, declared := range m.EnvRequires {
		v := Variable{Name: declared.Name, Description: declared.Description, Required: declared.Required}
		// A line in .env hides the environment, even if it is empty.
		if managed[v.Name] != "" {
			v.Set, v.SetIn = true, "managed"
		} else if value, inFile := file[v.Name]; value != "" {
			v.Set, v.SetIn = true, hermes.EnvFile
		} else if !inFile && p.home.Hermes().Getenv(v.Name) != "" {
			v.Set, v.SetIn = true, "environment"
		}
		variables = append(variables, v)
	}
	return variables
}

// SetVariable changes or adds one line of the profile's .env, and makes the
// file readable by its owner alone. It is the one write made without a [Plan],
// because history would keep the keys that it replaced.
func (p *Profile) SetVariable(ctx context.Context, name, value string) error {
	return p.editEnv(ctx, func(data []byte) ([]byte, error) { return hermes.SetEnv(data, name, value) })
}

// UnsetVariable removes a variable from the profile's .env, if it is there. Like
// [Profile.SetVariable], it leaves nothing in history.
func (p *Profile) UnsetVariable(ctx context.Context, name string) error {
	return p.editEnv(ctx, func(data []byte) ([]byte, error) { return hermes.UnsetEnv(data, name) })
}

func (p *Profile) editEnv(ctx context.Context, edit func([]byte) ([]byte, error)) error {
	ctx = p.home.Store().Waiting(ctx)
	unlock, err := txn.Lock(ctx, p.home.Hermes().DistroPath("env.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	data, err := p.readEnv()
	if err != nil {
		return err
	}
	if data, err = edit(data); err != nil {
		return err
	}
	file := p.path(hermes.EnvFile)
	if err := txn.WriteFile(file, data, 0o600); err != nil {
		return err
	}
	if info, err := os.Stat(file); err == nil && info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
		wait.Warn(ctx, "modes", "cannot make "+file+" private; limit who may read it by the options of its mount")
	}
	return nil
}

func (p *Profile) readEnv() ([]byte, error) {
	return p.readLocal(hermes.EnvFile)
}
