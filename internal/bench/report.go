package main

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
)

// median returns 0 for what was not measured.
func median(times []float64) float64 {
	if len(times) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func figure(layout string, value, per float64) string {
	if value == 0 || per == 0 {
		return "-"
	}
	return fmt.Sprintf(layout, value/per)
}

func (b *bench) reportTimes(w io.Writer, program string, sizes []int) {
	fmt.Fprintln(w, "| Work | Files | Median (range), ms | Processor, ms | Clone, ms | Times the clone | Hermes, ms | Times faster than Hermes | Beside user data |")
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, work := range []string{installing, updating, checking} {
		for _, n := range sizes {
			all := b.times[key{work, program, n}]
			own, cloned := median(all), median(b.times[key{installing, clone, n}])
			theirs, beside := median(b.times[key{work, hermes, n}]), median(b.times[key{work, program + withData, n}])
			if work == installing {
				beside = 0 // the data arrives after it
			}
			fmt.Fprintf(w, "| %s | %d | %.0f (%.0f–%.0f) | %.0f | %.0f | %.2f | %s | %s | %s |\n",
				work, n, own, slices.Min(all), slices.Max(all), median(b.cpu[key{work, program, n}]), cloned, own/cloned,
				figure("%.0f", theirs, 1), figure("%.1f", theirs, own), figure("%.2f×", beside, own))
		}
	}
}

func (b *bench) report(w io.Writer, sizes []int) {
	for _, program := range b.programs {
		fmt.Fprintf(w, "\n%s\n\n", filepath.Base(program))
		b.reportTimes(w, program, sizes)
	}
	if len(b.peaks) > 0 {
		fmt.Fprintln(w, "\n| Install and update of | Peak memory, MB |\n|---|--:|")
	}
	for _, name := range slices.Sorted(maps.Keys(b.peaks)) {
		fmt.Fprintf(w, "| %s | %d |\n", name, b.peaks[name])
	}
}
