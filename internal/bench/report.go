package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
)

// median returns 0 for what was not measured.
func (b *bench) median(work, who string, files int) float64 {
	times := slices.Sorted(slices.Values(b.times[key{work, who, files}]))
	if len(times) == 0 {
		return 0
	}
	return times[len(times)/2]
}

func figure(layout string, value, per float64) string {
	if value == 0 || per == 0 {
		return "-"
	}
	return fmt.Sprintf(layout, value/per)
}

func (b *bench) report(w io.Writer, sizes []int) {
	fmt.Fprintln(w, "| Work | Files | Median (range), ms | Clone, ms | Times the clone | Hermes, ms | Times faster than Hermes | Beside user data |")
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, work := range []string{installing, updating, checking} {
		for _, n := range sizes {
			own, all := b.median(work, ours, n), b.times[key{work, ours, n}]
			cloned, theirs, beside := b.median(installing, clone, n), b.median(work, hermes, n), b.median(work, withData, n)
			if work == installing {
				beside = 0 // the data arrives after it
			}
			fmt.Fprintf(w, "| %s | %d | %.0f (%.0f–%.0f) | %.0f | %.2f | %s | %s | %s |\n",
				work, n, own, slices.Min(all), slices.Max(all), cloned, own/cloned,
				figure("%.0f", theirs, 1), figure("%.1f", theirs, own), figure("%.2f×", beside, own))
		}
	}
	if len(b.peaks) > 0 {
		fmt.Fprintln(w, "\n| Install and update of | Peak memory, MB |\n|---|--:|")
	}
	for _, name := range slices.Sorted(maps.Keys(b.peaks)) {
		fmt.Fprintf(w, "| %s | %d |\n", name, b.peaks[name])
	}
}
