package report

import (
	"fmt"
	"slices"
	"strings"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

// A Column is a metric in the comparison table, under a heading of two lines.
type Column struct{ Metric, Top, Bottom string }

var usualColumns = []Column{
	{"hit_ratio", "hit", "ratio"},
	{"stale_ratio", "stale", "reads"},
	{"stale_age_max_ms", "oldest", "stale"},
	{"db_qps", "db", "qps"},
	{"db_peak_qps", "db peak", "qps"},
	{"latency_p50_ms", "latency", "p50"},
	{"latency_p99_ms", "latency", "p99"},
	{"error_ratio", "", "errors"},
}

// These have a column only where some row is above zero.
var occasionalColumns = []Column{
	{"degraded_ratio", "default", "answers"},
	{"dirty_reads", "dirty", "reads"},
	{"lost_writes", "lost", "writes"},
	{"wrong_not_found", "wrong", "absent"},
}

// Where Redis is the bottleneck, these show the relief and its cost.
var redisColumns = []Column{
	{"redis_peak_utilization", "shard", "peak"},
	{"redis_qps", "redis", "qps"},
	{"redis_memory_peak", "redis", "memory"},
}

// BusyShard is the utilization from which Redis's load is worth showing.
const BusyShard = 0.8

// AnyAbove reports whether some seed of some row passes the level.
func AnyAbove(s *results.Summary, metric string, level float64) bool {
	return slices.ContainsFunc(s.Rows, func(row results.Row) bool { return row.Metrics[metric] != nil && row.Metrics[metric].Max > level })
}

func columnsOf(s *results.Summary) []Column {
	columns := slices.Clone(usualColumns)
	if !AnyAbove(s, "stale_age_max_ms", 0) {
		columns = slices.DeleteFunc(columns, func(c Column) bool { return c.Metric == "stale_age_max_ms" })
	}
	for _, c := range occasionalColumns {
		if AnyAbove(s, c.Metric, 0) {
			columns = append(columns, c)
		}
	}
	if s.Troubled() {
		columns = append(columns, Column{"redis_errors", "redis", "errors"})
	}
	if AnyAbove(s, "recovery_s", 0) || slices.ContainsFunc(s.Rows, func(row results.Row) bool { return row.NeverRecovers }) {
		columns = append(columns, Column{"recovery_s", "recovers", "in"})
	}
	if AnyAbove(s, "redis_peak_utilization", BusyShard) {
		columns = append(columns, redisColumns...)
	}
	return columns
}

// Extent says what was run.
func Extent(s *results.Summary) string {
	n := len(s.Strategies())
	parts := []string{words.Plural(n, "strategy", "strategies"), words.Plural(s.Seeds, "seed", "seeds")}
	if len(s.Sweep) > 0 {
		parts = slices.Insert(parts, 0, words.Plural(len(s.Rows)/n, "sweep point", "sweep points"))
	}
	if s.Live != nil {
		return strings.Join(parts, " × ") + ", " + liveServer(s.Live)
	}
	return strings.Join(parts, " × ")
}

// footnotes explain the table, and tell what it has no column for.
func footnotes(s *results.Summary) (notes []string) {
	if s.Seeds > 1 {
		notes = append(notes, "Means over seeds, ± a 95% interval where it reaches the last digit.", "The oldest stale read and the peak are the worst seed's.")
	}
	var unseen, cutShort, failures, flattered, partial bool
	var overflowed []string
	for _, row := range s.Rows {
		above := func(metric string) bool { return row.Metrics[metric] != nil && row.Metrics[metric].Max > 0 }
		cutShort = cutShort || above("stale_age_max_ms") && row.Metrics["stale_age_max_ms"].AtLeast
		partial = partial || slices.ContainsFunc(usualColumns, func(c Column) bool {
			return row.Metrics[c.Metric] != nil && row.Metrics[c.Metric].Seeds > 0 && !words.Metric(c.Metric).Is(metrics.OfStale)
		})
		unseen = unseen || slices.ContainsFunc(usualColumns, func(c Column) bool { return row.Metrics[c.Metric] != nil && row.Metrics[c.Metric].Unseen != nil })
		shed := above("error_ratio") || above("degraded_ratio")
		failures, flattered = failures || shed && !row.NoTimeout, flattered || shed && row.NoTimeout
		if above("overflow") && !slices.Contains(overflowed, row.Strategy) {
			overflowed = append(overflowed, row.Strategy)
		}
	}
	if unseen {
		notes = append(notes, "A zero has a 95% upper bound on bursts of any size: <1/40s is less than one in 40 seconds, and <1/4k wr less than one in 4,000 writes.")
	}
	if cutShort {
		notes = append(notes, "≥ means at least: an entry that stale was still cached when the run ended.")
	}
	if partial {
		notes = append(notes, "Some seeds gave no value for a ratio and are left out of its mean; summary.json counts the rest.")
	}
	if failures {
		notes = append(notes, "A request that failed or got a default answer counts as no faster than app.timeout.")
	}
	if flattered {
		notes = append(notes, "With no app.timeout, a quick failure counts as a fast request: read latency beside errors.")
	}
	if len(overflowed) > 0 {
		notes = append(notes, fmt.Sprintf("Work was dropped at app.max_in_flight under %s: see the metric overflow.", strings.Join(overflowed, ", ")))
	}
	return append(notes, LiveNotes(s)...)
}
