package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/cachelab/lab/results"
)

// A column is a metric in the comparison table, under a heading of two lines.
type column struct{ metric, top, bottom string }

var usualColumns = []column{
	{"hit_ratio", "hit", "ratio"},
	{"stale_ratio", "stale", "reads"},
	{"stale_age_max_ms", "oldest", "stale"},
	{"db_qps", "db", "qps"},
	{"db_peak_qps", "db peak", "qps"},
	{"latency_p50_ms", "latency", "p50"},
	{"latency_p99_ms", "latency", "p99"},
	{"error_ratio", "", "errors"},
}

func columnsOf(s *results.Summary) []column {
	if _, ok := s.Rows[0].Metrics["recovery_s"]; ok {
		return append(slices.Clip(usualColumns), column{"recovery_s", "recovers", "in"})
	}
	return usualColumns
}

func headline(s *results.Summary) string { return cmp.Or(s.Title, s.Experiment) }

func extent(s *results.Summary) string {
	n := strategyCount(s)
	parts := []string{plural(n, "strategy", "strategies"), plural(s.Seeds, "seed", "seeds")}
	if len(s.Sweep) > 0 {
		parts = slices.Insert(parts, 0, plural(len(s.Rows)/n, "sweep point", "sweep points"))
	}
	return strings.Join(parts, " × ")
}

// footnotes explain the table, and tell what it has no column for.
func footnotes(s *results.Summary) (notes []string) {
	if s.Seeds > 1 {
		notes = append(notes, "Means over seeds, ± a 95% interval where it reaches the last digit.", "The oldest stale read and the peak are the worst seed's.")
	}
	var cutShort, failures bool
	var overflowed []string
	for _, row := range s.Rows {
		above := func(metric string) bool { return row.Metrics[metric] != nil && row.Metrics[metric].Max > 0 }
		cutShort = cutShort || above("stale_age_max_ms") && row.Metrics["stale_age_max_ms"].AtLeast
		failures = failures || above("error_ratio")
		if above("overflow") && !slices.Contains(overflowed, row.Strategy) {
			overflowed = append(overflowed, row.Strategy)
		}
	}
	if cutShort {
		notes = append(notes, "≥ means at least: an entry that stale was still cached when the run ended.")
	}
	if failures {
		notes = append(notes, "A failed request's latency counts as no less than app.timeout.")
	}
	if len(overflowed) > 0 {
		notes = append(notes, fmt.Sprintf("Work was dropped at app.max_in_flight under %s: see the metric overflow.", strings.Join(overflowed, ", ")))
	}
	return notes
}
