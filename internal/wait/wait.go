// Package wait holds the one limit on waiting, for a silent server or a held lock.
package wait

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

const (
	// Variable sets the limit where no flag does.
	Variable = "HERMES_DISTRO_TIMEOUT"
	// Longer is the hint that goes with giving up.
	Longer = "to wait longer, give --timeout or set " + Variable

	standard = 60 * time.Second
	poll     = 3 * time.Millisecond
	quiet    = time.Second // a shorter wait is not worth a message
)

// ErrTimeout matches the error of a wait that reached its limit.
var ErrTimeout = errors.New("gave up")

// Limit says how long to wait without progress. The zero Limit is 60 seconds.
type Limit struct {
	Time time.Duration
	Log  *slog.Logger // is told at level Warn what is being waited for; may be nil
}

// Duration returns the limit, which is never zero.
func (l Limit) Duration() time.Duration { return cmp.Or(l.Time, standard) }

// String gives the limit in seconds, as "60 s".
func (l Limit) String() string { return fmt.Sprintf("%g s", l.Duration().Seconds()) }

// Parse reads a number of seconds, or a time with a unit such as "5m".
func Parse(text string) (time.Duration, error) {
	spelled := strings.ToLower(strings.Join(strings.Fields(text), ""))
	if _, err := strconv.ParseFloat(spelled, 64); err == nil {
		spelled += "s"
	}
	d, err := time.ParseDuration(spelled)
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a time above zero, such as 90 (seconds) or 5m", text)
	}
	return d, nil
}

type limitKey struct{}

// With returns a context in which Until keeps to l.
func With(ctx context.Context, l Limit) context.Context {
	return context.WithValue(withWarned(ctx), limitKey{}, l)
}

// Until calls try until it succeeds or fails, or the context's limit has passed.
// what completes "waiting for", as in "another command to finish with bot".
func Until(ctx context.Context, what string, try func() (done bool, err error)) error {
	l, _ := ctx.Value(limitKey{}).(Limit)
	start, untold := time.Now(), l.Log != nil
	for ctx.Err() == nil {
		if done, err := try(); done || err != nil {
			return err
		}
		waited := time.Since(start)
		if waited >= l.Duration() {
			return problem.New("%w after %s of waiting for %s", ErrTimeout, l, what).Hint("run the command again when that is done; " + Longer)
		}
		if untold && waited >= quiet {
			l.Log.Warn(fmt.Sprintf("waiting up to %s for %s", l, what))
			untold = false
		}
		time.Sleep(poll)
	}
	return fmt.Errorf("waiting for %s: %w", what, ctx.Err())
}
