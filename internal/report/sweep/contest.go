package sweep

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

// A Contest ranks the strategies of a sweep point by one metric.
type Contest struct {
	*results.Results
	Metric metrics.Metric
}

// Rule says whom Contenders leaves out.
var Rule = "leaves " + words.WithUnit(experiment.MostUnserved, metrics.Ratio, 3) + " more of its requests unanswered than another"

// Contenders returns the rows that may win. Refusing requests is a way to have no load, no stale reads and no errors.
func Contenders(rows []results.Row) (positions []int) {
	least := 1.0
	for i := range rows {
		least = min(least, Unanswered(&rows[i]))
	}
	for i := range rows {
		if Unanswered(&rows[i]) <= least+experiment.MostUnserved {
			positions = append(positions, i)
		}
	}
	return positions
}

// Winners returns the best row and those that noise doesn't tell from it, from the best down.
func (c Contest) Winners() []int {
	rows := c.Rows
	winners := slices.DeleteFunc(Contenders(rows), func(i int) bool { return math.IsNaN(c.Cost(&rows[i])) })
	if len(winners) == 0 {
		return nil
	}
	slices.SortStableFunc(winners, func(a, b int) int { return cmp.Compare(c.Cost(&rows[a]), c.Cost(&rows[b])) })
	best := &rows[winners[0]]
	return slices.DeleteFunc(winners, func(i int) bool { return c.Worse(&rows[i], best) })
}

// Worse reports whether a's figure is worse than b's, by more than noise if the seeds can tell.
func (c Contest) Worse(a, b *results.Row) bool {
	if !(c.Cost(a) > c.Cost(b)) {
		return false
	}
	d := c.Difference(c.Metric.Name, b, a)
	if d == nil {
		return true
	}
	// A peak's figure is its worst seed's, and the other seeds may disagree.
	agrees := !c.Metric.Is(metrics.Peak) || d.Mean > 0
	// One wild seed widens the interval of a row that is far behind in all.
	return agrees && !d.Noise || a.Metrics[c.Metric.Name].Min > 2*b.Metrics[c.Metric.Name].Max
}

// Cost is the figure that tables show, made lower for the better row, and NaN if the row can't be ranked.
func (c Contest) Cost(row *results.Row) float64 {
	switch stat, stale := row.Metrics[c.Metric.Name], row.Metrics["stale_reads"]; {
	case stat == nil && c.Metric.Is(metrics.OfStale) && stale != nil && stale.Max == 0:
		return 0
	case stat == nil && c.Metric.Is(metrics.AfterEvent) && row.NeverRecovers:
		return math.Inf(1)
	case stat == nil:
		return math.NaN()
	case results.HigherIsBetter(c.Metric.Name):
		return -stat.Value(c.Metric)
	default:
		return stat.Value(c.Metric)
	}
}

// Text writes the figure that a row is ranked by.
func (c Contest) Text(row *results.Row) string {
	if row.Metrics[c.Metric.Name] == nil && c.Cost(row) == 0 {
		return "none"
	}
	value, _ := words.Figure(row, c.Metric.Name)
	return value
}

var sheddings = [][2]string{{"error_ratio", "errors"}, {"degraded_ratio", "default answers"}}

// Shed follows a row's name in a chart, since failures flatter load and staleness, and distort latency.
func Shed(row *results.Row) (text string) {
	for _, shed := range sheddings {
		if stat := row.Metrics[shed[0]]; stat != nil && stat.Max > 0 {
			text += fmt.Sprintf(" (%s %s)", Share(stat.Mean), shed[1])
		}
	}
	return text
}

// Share writes a share of requests that went unanswered.
func Share(unanswered float64) string { return words.WithUnit(unanswered, metrics.Ratio, 2) }

// Unanswered returns the share of requests that failed or got a default answer.
func Unanswered(row *results.Row) (share float64) {
	for _, shed := range sheddings {
		if stat := row.Metrics[shed[0]]; stat != nil {
			share += stat.Mean
		}
	}
	return share
}
