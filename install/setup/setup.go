// Package setup tells what stands between an installed profile and an agent
// that answers, and borrows a model from another profile.
//
// Start with [Check]. Nothing here runs a program or uses the network, so a key
// is known to be there, not to work. No [Report] holds the value of a key.
package setup

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// State says whether a profile has something that it needs.
type State string

// The states.
const (
	Ready   State = "ready"
	Unknown State = "unknown" // it cannot be told from the files
	Missing State = "missing"
)

// Kind is a kind of need. Later versions may add more.
type Kind string

// The kinds.
const (
	Model     Kind = "model"
	Variable  Kind = "variable"
	Parameter Kind = "parameter"
	Program   Kind = "program"
)

// Need is one thing without which the agent does not work.
type Need struct {
	Kind Kind `json:"kind"`
	// Name is, for the model, that of its provider, if there is one.
	Name    string `json:"name,omitempty"`
	State   State  `json:"state"`
	Message string `json:"message"`
	// Remedy is a shell command that meets the need.
	Remedy string `json:"remedy,omitempty"`
	// Key is the variable that the model lacks, and Address where its key goes.
	Key     string `json:"key,omitempty"`
	Address string `json:"address,omitempty"`
}

// Job is a scheduled job. A paused one does not keep a profile from being ready.
type Job struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Schedule string `json:"schedule"` // in words
	Deliver  string `json:"deliver"`
	Paused   bool   `json:"paused"`
}

// Report is how far a profile is from answering.
type Report struct {
	Profile string `json:"profile"`
	// State is the worst of the needs'.
	State State `json:"state"`
	// Needs start with the model.
	Needs []Need `json:"needs"`
	Jobs  []Job  `json:"jobs"`
	// Gateway says that one is running, without which no job starts.
	Gateway bool `json:"gateway"`
	// NextSteps are the author's words.
	NextSteps string `json:"next_steps,omitempty"`
}

// Check reports on a profile. It writes nothing.
func Check(home *distro.Home, p *install.Profile) (*Report, error) {
	f, err := read(home, p.Name)
	if err != nil {
		return nil, err
	}
	r := &Report{Profile: p.Name, State: Ready, Needs: []Need{f.modelNeed()}}
	if p.Manifest != nil {
		r.Needs = slices.Concat(r.Needs, f.variableNeeds(p), parameterNeeds(p), f.programNeeds(p))
		r.NextSteps = strings.TrimSpace(p.Manifest.NextSteps)
	}
	for _, need := range r.Needs {
		if need.State != Ready && r.State != Missing {
			r.State = need.State
		}
	}
	_, r.Gateway = home.Hermes().Gateway(p.Name)
	r.Jobs = jobsOf(p)
	return r, nil
}

// files are a profile's settings, as Hermes loads them.
type files struct {
	name      string
	dotenv    []byte
	env       hermes.Home
	config    *keyed.Map
	configErr error // config.yaml does not parse
}

func read(home *distro.Home, name string) (*files, error) {
	dir := home.Hermes().ProfileDir(name)
	dotenv, err := readIfThere(filepath.Join(dir, hermes.EnvFile))
	if err != nil {
		return nil, err
	}
	config, err := readIfThere(filepath.Join(dir, hermes.ConfigFile))
	if err != nil {
		return nil, err
	}
	f := &files{name: name, dotenv: dotenv, env: home.Hermes().Load(name, dotenv)}
	if doc, err := yamldoc.Parse(config); err != nil {
		f.configErr = err
	} else {
		f.config = doc.Root()
	}
	return f, nil
}

func readIfThere(path string) ([]byte, error) {
	data, err := blob.ReadPath(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (f *files) modelNeed() Need {
	a := f.env.Access(f.name, f.config)
	n := Need{
		Kind: Model, Name: a.Provider, State: Missing, Message: a.Missing,
		Address: masked(a.Address), Remedy: shell.Line("hermes", "-p", f.name, "model"),
	}
	if a.NeedsKey && hermes.CheckEnvName(a.Key) == nil {
		n.Key, n.Remedy = a.Key, f.setCommand(a.Key)
	}
	doctor := shell.Line("hermes-distro", "doctor", f.name)
	switch faults := hermes.ConfigFaults(f.config); {
	case f.configErr != nil:
		return Need{Kind: Model, State: Missing, Message: "config.yaml does not parse", Remedy: doctor}
	case hermes.CheckEnvEncoding(f.dotenv) != nil && f.env.Lacks(hermes.UTF16Env):
		return Need{Kind: Model, State: Missing, Message: ".env is in UTF-16, which this Hermes cannot read", Remedy: doctor}
	case a.Missing != "":
	case len(faults) > 0:
		n.State, n.Message, n.Remedy = Unknown, "config.yaml has a fault: "+faults[0].Message, doctor
	case a.Unknown != "":
		n.State, n.Message = Unknown, a.Unknown
	default:
		n.State, n.Message, n.Remedy = Ready, a.Model+" from "+a.Provider, ""
	}
	return n
}

// masked hides a login or key in a model's address, as a plan does.
func masked(address string) string {
	shown, _ := secrets.Mask(keyed.Path{"model", "base_url"}, address).(string)
	return shown
}

func (f *files) setCommand(name string) string {
	return shell.Line("hermes-distro", "env", f.name, "--set", name)
}

func (f *files) variableNeeds(p *install.Profile) (needs []Need) {
	for _, v := range p.Manifest.EnvRequires {
		n := Need{Kind: Variable, Name: v.Name, State: Missing, Message: v.Name + " is not set", Remedy: f.setCommand(v.Name)}
		switch source := hermes.SecretSource(f.config, v.Name); {
		case !v.Required:
			continue
		case f.env.Getenv(v.Name) != "":
			n.State, n.Message, n.Remedy = Ready, v.Name+" is set", ""
		case source != "":
			n.State, n.Message = Unknown, v.Name+" may come from secrets."+source+", which only Hermes reads"
		}
		needs = append(needs, n)
	}
	return needs
}

func parameterNeeds(p *install.Profile) (needs []Need) {
	for _, parameter := range p.Parameters() {
		n := Need{Kind: Parameter, Name: parameter.Name, State: Ready, Message: parameter.Name + " is answered"}
		if !parameter.Answered {
			n.State, n.Message = Missing, parameter.Name+" has no answer"
			n.Remedy = shell.Line("hermes-distro", "setup", p.Name, "--param", parameter.Name+"=VALUE")
		}
		if parameter.Required {
			needs = append(needs, n)
		}
	}
	return needs
}

func (f *files) programNeeds(p *install.Profile) (needs []Need) {
	for _, c := range p.Manifest.CommandRequires {
		n := Need{Kind: Program, Name: c.Name, State: Ready, Message: c.Name + " is installed"}
		if !f.env.HasProgram(f.name, c.Name) {
			n.State, n.Message = Missing, c.Name+" is not on PATH"
			if c.Description != "" {
				n.Message += " (" + c.Description + ")"
			}
			if c.Hint != "" { // not a Remedy, which a script might run
				n.Message += "; the author says: " + c.Hint
			}
		}
		needs = append(needs, n)
	}
	return needs
}

// jobsOf leaves a jobs file that does not parse to doctor.
func jobsOf(p *install.Profile) []Job {
	stored, _ := cron.Parse(hermes.ReadHead(filepath.Join(p.Dir, filepath.FromSlash(hermes.JobsFile)), keyed.MaxSize))
	jobs := []Job{}
	for _, j := range stored {
		if j.Text("state") != "completed" {
			jobs = append(jobs, Job{j.ID(), cmp.Or(j.Name(), j.ID()), j.ScheduleWords(), cmp.Or(j.Text("deliver"), "local"), !j.Enabled()})
		}
	}
	return jobs
}
