package progress

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// screen is one row of a terminal.
type screen struct {
	mu     sync.Mutex
	cells  []rune
	cursor int
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range string(p) {
		if r == '\r' {
			s.cursor = 0
			continue
		}
		if s.cursor == len(s.cells) {
			s.cells = append(s.cells, ' ')
		}
		s.cells[s.cursor] = r
		s.cursor++
	}
	return len(p), nil
}

// shows checks the row after some milliseconds. An empty one has the cursor at its start.
func (s *screen) shows(t *testing.T, after time.Duration, want string) {
	t.Helper()
	time.Sleep(after * time.Millisecond)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := strings.TrimRight(string(s.cells), " "); got != want || want == "" && s.cursor != 0 {
		t.Errorf("the row is %q with the cursor at %d, want %q", got, s.cursor, want)
	}
}

func TestLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &screen{}
		l := New(s, func() int { return 22 })
		l.Say("fetching example.com/bot")
		s.shows(t, 499, "")
		s.shows(t, 1, "/ 0s fetching examp")
		l.Say("reading 研究研究")
		s.shows(t, 1500, "| 2s reading 研究研")
		_, _ = s.Write([]byte("^C"))
		l.Clear()
		s.shows(t, 5000, "")

		l.Say("writing")
		s.shows(t, 499, "")
		s.shows(t, 1, "/ 0s writing")
		l.Clear()
	})
}

func TestLineStaysAwayFromPrompts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &screen{}
		l := New(s, func() int { return 80 })
		defer l.Clear()
		ctx := Sharing(t.Context(), l)
		l.Say("fetching")
		s.shows(t, 1000, "- 1s fetching")

		var receiving atomic.Bool
		defer Pause(ctx, receiving.Load)()
		end := Pause(ctx, nil)
		s.shows(t, 0, "")
		end()
		s.shows(t, 1000, "")
		receiving.Store(true)
		s.shows(t, 1000, "- 3s fetching")

		defer Pause(t.Context(), nil)() // a program that has no terminal
		s.shows(t, 1000, "| 4s fetching")
	})
}
