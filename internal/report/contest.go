package report

import (
	"cmp"
	"math"
	"slices"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/lab/results"
)

// A contest ranks the strategies of a sweep point by one metric.
type contest struct {
	*results.Results
	metric metrics.Metric
}

// A strategy may leave this share of requests more unanswered than the best, and still win.
const mostUnanswered = 0.001

// contenders returns the rows that may win. Refusing requests is a way to have no load, no stale reads and no errors.
func contenders(rows []results.Row) (positions []int) {
	least := 1.0
	for i := range rows {
		least = min(least, unanswered(&rows[i]))
	}
	for i := range rows {
		if unanswered(&rows[i]) <= least+mostUnanswered {
			positions = append(positions, i)
		}
	}
	return positions
}

// winners returns the best row and those that noise doesn't tell from it, from the best down.
func (c contest) winners(rows []results.Row) []int {
	winners := slices.DeleteFunc(contenders(rows), func(i int) bool { return math.IsNaN(c.cost(&rows[i])) })
	if len(winners) == 0 {
		return nil
	}
	slices.SortStableFunc(winners, func(a, b int) int { return cmp.Compare(c.cost(&rows[a]), c.cost(&rows[b])) })
	best := &rows[winners[0]]
	return slices.DeleteFunc(winners, func(i int) bool { return c.worse(&rows[i], best) })
}

// worse reports whether a's mean is worse than b's, by more than noise if the seeds can tell.
func (c contest) worse(a, b *results.Row) bool {
	if !(c.cost(a) > c.cost(b)) {
		return false
	}
	d := c.Difference(c.metric.Name, b, a)
	// One wild seed widens the interval of a row that is far behind in all.
	return d == nil || !d.Noise || a.Metrics[c.metric.Name].Min > 2*b.Metrics[c.metric.Name].Max
}

// cost is lower for the better row, and NaN if the row can't be ranked.
func (c contest) cost(row *results.Row) float64 {
	switch stat, stale := row.Metrics[c.metric.Name], row.Metrics["stale_reads"]; {
	case stat == nil && c.metric.Is(metrics.OfStale) && stale != nil && stale.Max == 0:
		return 0
	case stat == nil:
		return math.NaN()
	case results.HigherIsBetter(c.metric.Name):
		return -stat.Mean
	default:
		return stat.Mean
	}
}
