package distro

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

const versionVariable = "HERMES_DISTRO_HERMES_VERSION"

func (h *Home) stateHermesVersion(stated string) error {
	h.hermesVersion = cmp.Or(stated, h.hermes.Getenv(versionVariable))
	h.versionKnown = h.hermesVersion != ""
	if h.versionKnown && spelling.Version(h.hermesVersion) == nil {
		return problem.Usage("%q is not a version of Hermes", h.hermesVersion).
			Hint("give --hermes-version or %s a number such as 0.18.2", versionVariable)
	}
	h.hermes = h.hermes.WithVersion(h.hermesVersion)
	return nil
}

// installedHermes returns Hermes's version, or "" if there is no telling.
func (h *Home) installedHermes(ctx context.Context) (string, error) {
	if h.trialOf != nil {
		return h.trialOf.installedHermes(ctx)
	}
	h.versionMu.Lock()
	defer h.versionMu.Unlock()
	if !h.versionKnown {
		h.hermesVersion = h.hermes.Version()
		if h.hermesVersion == "" {
			h.hermesVersion = h.askHermes(ctx)
		}
		h.versionKnown = ctx.Err() == nil
	}
	return h.hermesVersion, ctx.Err()
}

// askedVersion is a remembered answer of "hermes --version", which is slow and
// uses the network. It holds for a day, while the program stays the same.
type askedVersion struct {
	Format   int       `json:"format"`
	Program  string    `json:"program"`
	Modified time.Time `json:"modified"`
	Asked    time.Time `json:"asked"`
	Version  string    `json:"version"`
}

func (h *Home) askHermes(ctx context.Context) string {
	program := h.hermes.Executable()
	info, err := os.Stat(program)
	if err != nil {
		return ""
	}
	fresh := askedVersion{Format: 1, Program: program, Modified: info.ModTime(), Asked: time.Now()}
	file := h.hermes.DistroPath("hermes-version.json")

	var old askedVersion
	if data, err := os.ReadFile(file); err == nil && json.Unmarshal(data, &old) == nil &&
		old.Format == fresh.Format && old.Program == program && old.Modified.Equal(fresh.Modified) &&
		fresh.Asked.Sub(old.Asked).Abs() < 24*time.Hour {
		return old.Version
	}

	h.log.Info("asking Hermes for its version")
	if fresh.Version, err = h.hermes.AskVersion(ctx); err != nil {
		h.log.Debug("Hermes gave no version", "error", err)
		return ""
	}
	data, err := json.Marshal(fresh)
	if err == nil {
		err = txn.WriteFile(file, data, 0o600)
	}
	if err != nil {
		h.log.Debug("cannot remember Hermes's version", "error", err)
	}
	return fresh.Version
}
