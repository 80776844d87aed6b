package wait

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90": 90 * time.Second, "0.5": time.Second / 2, " 5M\r": 5 * time.Minute, "60 s": time.Minute,
		"": 0, "0": 0, "-1": 0, "soon": 0, "NaN": 0, "1e99": 0,
	} {
		if got, err := Parse(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestUntilSaysOnceWhatItWaitsForAndGivesUp(t *testing.T) {
	var log strings.Builder
	ctx := With(t.Context(), Limit{1500 * time.Millisecond, slog.New(slog.NewTextHandler(&log, nil))})
	err := Until(ctx, "the lock", func() (bool, error) { return false, nil })
	if !errors.Is(err, ErrTimeout) || strings.Count(log.String(), "waiting up to 1.5 s for the lock") != 1 {
		t.Errorf("got %v, with the log %q", err, &log)
	}
}
