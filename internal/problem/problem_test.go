package problem

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"
)

func TestAdviceAndKindSurviveWrapping(t *testing.T) {
	inner := At("a.yaml", 3, "cannot read: %w", fs.ErrPermission).Hint("inner")
	err := fmt.Errorf("bot: %w", Refused("%w", inner).Detail("one").Hint("outer"))

	if got, want := err.Error(), "bot: a.yaml:3: cannot read: permission denied"; got != want {
		t.Errorf("message = %q, want %q", got, want)
	}
	if !errors.Is(err, ErrRefused) || !errors.Is(err, fs.ErrPermission) || errors.Is(err, ErrUsage) {
		t.Errorf("wrong kinds for %v", err)
	}
	details, hints := Advice(err)
	if !slices.Equal(details, []string{"one"}) || !slices.Equal(hints, []string{"outer", "inner"}) {
		t.Errorf("Advice = %q, %q", details, hints)
	}
}
