// Package distro finds releases of Hermes profile distributions.
//
// Open a [Home], read what the user typed with [Home.ParseSource], and choose a
// version with [Home.Resolve]. The result is a [Release], whose [Origin] is all
// that has to be remembered to update it later.
//
// A function whose comment says that it is not API joins this module's packages,
// and may change in any release.
package distro

import (
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/internal/wait"
)

// ErrRefused matches, with errors.Is, an error for something that could be done
// but is not safe, such as following a moved tag or going to a lower version.
var ErrRefused = problem.ErrRefused

// ErrUsage matches, with errors.Is, an error for a request that makes no sense as
// it was put, such as a malformed source or options that contradict each other.
var ErrUsage = problem.ErrUsage

// Advice returns what an error of this module has to say beyond its one line of
// text: details, such as the paths concerned, and hints at the next step. It
// looks through wrapped and joined errors. Each string is one line, and may quote
// a release, so escape it before it reaches a terminal or a page.
func Advice(err error) (details, hints []string) { return problem.Advice(err) }

// Config is what a Home knows of its surroundings.
type Config struct {
	// Environ is the environment, as from os.Environ. The Hermes home is found
	// in it, and git runs with it.
	Environ []string
	// Dir is the base of relative paths; "" is the working directory.
	Dir string
	// HermesVersion is what hermes_requires is checked against. If it is empty,
	// HERMES_DISTRO_HERMES_VERSION counts, and then the installed Hermes.
	HermesVersion string
	// Interactive lets git and ssh prompt on the terminal.
	Interactive bool
	// Timeout is how long to wait for a silent server or a held lock. If it is
	// zero, HERMES_DISTRO_TIMEOUT counts, and then 60 seconds.
	Timeout time.Duration
	// Log receives long waits at level Warn, progress at Info and detail at Debug.
	// It may be nil.
	Log *slog.Logger
}

// Home is a Hermes home with its store of fetched releases. It is safe for
// concurrent use. It lists each remote's refs once, so a program that runs for
// long opens a new one to see new releases.
type Home struct {
	hermes hermes.Home
	dir    string
	log    *slog.Logger
	store  *gitstore.Store

	registries atomic.Pointer[Registries]

	trialOf       *Home // knows the version of Hermes in place of this one; may be nil
	versionMu     sync.Mutex
	versionKnown  bool
	hermesVersion string
}

// Open finds the Hermes home as Hermes does. It changes nothing on disk, and the
// home need not exist.
func Open(cfg Config) (*Home, error) {
	found, err := hermes.FindHome(cfg.Environ)
	if err != nil {
		return nil, err
	}
	h := &Home{hermes: found, log: cfg.Log}
	if h.log == nil {
		h.log = slog.New(slog.DiscardHandler)
	}
	if h.dir, err = filepath.Abs(cfg.Dir); err != nil {
		return nil, err
	}
	if !filepath.IsAbs(h.hermes.Root) {
		h.hermes.Root = filepath.Join(h.dir, h.hermes.Root)
	}
	if err := h.stateHermesVersion(cfg.HermesVersion); err != nil {
		return nil, err
	}
	limit := wait.Limit{Time: max(cfg.Timeout, 0), Log: h.log}
	if text := h.hermes.Getenv(wait.Variable); limit.Time == 0 && strings.TrimSpace(text) != "" {
		if limit.Time, err = wait.Parse(text); err != nil {
			return nil, problem.Usage("%s: %w", wait.Variable, err)
		}
	}
	git := gitstore.Git{Dir: h.dir, Environ: slices.Clone(cfg.Environ), Interactive: cfg.Interactive, Limit: limit}
	h.store = gitstore.New(h.hermes.DistroPath("store"), git)
	return h, nil
}

// Scratch returns a Home with its root in dir, for a trial that is to leave h as it
// is. It has the surroundings, registries and Hermes of h, and has to be closed too.
func (h *Home) Scratch(dir string) *Home {
	trial := &Home{hermes: h.hermes, dir: h.dir, log: h.log, trialOf: h}
	trial.hermes.Root = h.absolute(dir)
	trial.store = gitstore.New(trial.hermes.DistroPath("store"), h.store.Git())
	trial.registries.Store(h.registries.Load())
	return trial
}

// Root returns the folder that holds Hermes's profiles and the store.
func (h *Home) Root() string { return h.hermes.Root }

// Hermes returns the home as Hermes sees it. It is not API.
func (h *Home) Hermes() hermes.Home { return h.hermes }

// Repo returns the store's copy of a source's repository. It is not API.
func (h *Home) Repo(src Source) *gitstore.Repo { return h.store.Repo(src.Location, src.login) }

// Store returns the home's fetched repositories. It is not API.
func (h *Home) Store() *gitstore.Store { return h.store }

// Locate returns the absolute form of a path that the user typed, and the git to
// run there. It is not API.
func (h *Home) Locate(path string) (string, gitstore.Git) { return h.absolute(path), h.store.Git() }

// Close releases the store's open files. If root has worked in another user's
// home, it gives that user the store.
func (h *Home) Close() error {
	defer txn.HandOver(h.Root(), filepath.Base(h.hermes.DistroPath("")))
	return h.store.Close()
}
