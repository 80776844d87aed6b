package parallel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestEachCallsEveryIndexOnce(t *testing.T) {
	calls := make([]int, 100)
	err := Each(t.Context(), 4, len(calls), func(i int) error { calls[i]++; return nil })
	if err != nil || slices.Min(calls) != 1 || slices.Max(calls) != 1 {
		t.Errorf("got %v after the calls %v", err, calls)
	}
}

func TestEachReturnsTheErrorOfTheLowestIndex(t *testing.T) {
	secondFailed := make(chan struct{})
	err := Each(t.Context(), 2, 100, func(i int) error {
		switch i {
		case 0:
			<-secondFailed
		case 1:
			close(secondFailed)
		default:
			t.Errorf("call %d started after a failure", i)
		}
		return fmt.Errorf("call %d", i)
	})
	if err == nil || err.Error() != "call 0" {
		t.Errorf("got %v, want the error of call 0", err)
	}
}

func TestEachStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	err := Each(ctx, 1, 100, func(int) error { calls++; cancel(); return nil })
	if !errors.Is(err, context.Canceled) || calls != 1 {
		t.Errorf("got %v after %d calls, want a cancellation after 1", err, calls)
	}
}
