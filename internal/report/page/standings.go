package page

import (
	"math"
	"slices"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report"
	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
)

// An aspect is a metric that a choice of strategy turns on.
type aspect struct {
	metric, noun string
	// lead heads its highlight, if it has one. A rare one is told only where the worst is twice the best.
	lead string
	rare bool
	// unit follows the winner's figure.
	unit string
	// floor is the figure up to which it costs nothing.
	floor float64
}

var (
	staleness = aspect{metric: "stale_ratio", noun: "stale reads", lead: "Fewest stale reads"}
	load      = aspect{metric: "db_qps", noun: "database queries a second", lead: "Lightest on the database", unit: " queries a second"}
	tail      = aspect{metric: "latency_p99_ms", noun: "p99 latency", lead: "Fastest at p99"}

	aspects = []aspect{
		staleness, load, tail,
		{metric: "stale_age_max_ms", noun: "oldest stale read"},
		{metric: "db_peak_qps", noun: "peak queries a second", lead: "Lowest database peak", unit: " queries a second", rare: true},
		{metric: "redis_peak_utilization", noun: "load of the busiest shard", lead: "Lightest on Redis", unit: " load on the busiest shard", rare: true, floor: report.BusyShard},
		{metric: "error_ratio", noun: "errors", lead: "Fewest errors", rare: true, floor: experiment.MostUnserved},
		{metric: "degraded_ratio", noun: "default answers"},
		{metric: "recovery_s", noun: "time to recover"},
		{metric: "lost_writes", noun: "lost writes"},
		{metric: "dirty_reads", noun: "dirty reads"},
		{metric: "wrong_not_found", noun: `wrong "not found" answers`},
	}
)

// A cost below this share of the other side's figure isn't worth a sentence. Peaks vary more by chance.
const (
	leastCost     = 0.02
	leastPeakCost = 0.2
)

// A standing is the outcome of one aspect's contest.
type standing struct {
	aspect
	sweep.Contest
	costs   []float64 // by row
	winners []int
}

// standings has one for each aspect.
type standings []standing

func (p point) standings() (all standings) {
	for _, a := range aspects {
		s := standing{aspect: a, Results: p.Results, Metric: words.Metric(a.metric)}
		for i := range p.Rows {
			s.costs = append(s.costs, s.Cost(&p.Rows[i]))
		}
		s.winners = s.Winners()
		all = append(all, s)
	}
	return all
}

func (s *standing) name(row int) string  { return s.Rows[row].Strategy }
func (s *standing) value(row int) string { return s.Text(&s.Rows[row]) }

// clearlyWorse reports whether row i is behind j by more than noise, and by enough to matter.
func (s *standing) clearlyWorse(i, j int) bool {
	least := leastCost
	if s.Metric.Is(metrics.Peak) {
		least = leastPeakCost
	}
	return s.costs[i] > max(s.floor, (1+least)*s.costs[j]) && s.Worse(&s.Rows[i], &s.Rows[j])
}

// mayBeWorse reports whether row i is behind j at all, or the two can't be compared.
func (s *standing) mayBeWorse(i, j int) bool {
	if stat := s.Rows[i].Metrics[s.metric]; stat != nil && stat.AtLeast || math.IsNaN(s.costs[i]) != math.IsNaN(s.costs[j]) {
		return true
	}
	roomToSpare := s.Metric.Is(metrics.Peak) && s.costs[i] <= s.floor
	return s.costs[i] > s.costs[j] && !roomToSpare
}

// beaters gives for each row the position of one that is clearly better in some aspect and worse in none, or -1.
func (all standings) beaters() []int {
	beats := func(i, j int) bool {
		return !slices.ContainsFunc(all, func(s standing) bool { return s.mayBeWorse(i, j) }) &&
			slices.ContainsFunc(all, func(s standing) bool { return s.clearlyWorse(j, i) })
	}
	beaters := slices.Repeat([]int{-1}, len(all[0].Rows))
	for j := range beaters {
		for i := range beaters {
			if beats(i, j) && (beaters[j] < 0 || beats(i, beaters[j])) {
				beaters[j] = i
			}
		}
	}
	return beaters
}
