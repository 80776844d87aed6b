package secrets

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// MaskChanged is Mask for a value that replaces old. Where masking hides the
// difference, the result says that there is one.
func MaskChanged(path keyed.Path, old, v any) any {
	return markChanged(old, v, Mask(path, old), Mask(path, v))
}

// changedMark follows a masked value that differs from the one before it.
const changedMark = " (changed)"

// markChanged marks the texts in masked that equal those in oldMasked only because
// both are masked.
func markChanged(old, v, oldMasked, masked any) any {
	switch masked := masked.(type) {
	case string:
		if masked == oldMasked && !keyed.Equal(old, v) {
			return masked + changedMark
		}
	case *keyed.Map:
		was, _ := old.(*keyed.Map)
		wasMasked, _ := oldMasked.(*keyed.Map)
		now, _ := v.(*keyed.Map)
		for _, key := range masked.Keys() {
			masked.Set(key, markChanged(was.At(key), now.At(key), wasMasked.At(key), masked.At(key)))
		}
	case []any:
		was, _ := old.([]any)
		wasMasked, _ := oldMasked.([]any)
		now, _ := v.([]any)
		for i := range min(len(was), len(now)) {
			masked[i] = markChanged(was[i], now[i], wasMasked[i], masked[i])
		}
	}
	return masked
}

// MarkChangedLines returns data as redact gives it, with a mark on each line that
// only looks like one of old because a secret is hidden in both.
func MarkChangedLines(old, data []byte, redact func([]byte) []byte) []byte {
	redacted := redact(data)
	plain, shown := strings.Split(string(data), "\n"), strings.Split(string(redacted), "\n")
	if len(plain) != len(shown) || bytes.Equal(data, redacted) {
		return redacted
	}
	oldPlain, oldShown := text.Lines(old), text.Lines(redact(old))
	for i, line := range shown {
		line = strings.TrimSuffix(line, "\r")
		if shown[i] != plain[i] && slices.Contains(oldShown, line) && !slices.Contains(oldPlain, strings.TrimSuffix(plain[i], "\r")) {
			shown[i] = line + changedMark
		}
	}
	return []byte(strings.Join(shown, "\n"))
}
