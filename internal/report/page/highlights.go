package page

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

// A highlight is a few sentences on who wins at one thing, and at what cost.
type highlight struct{ Lead, Text string }

// An aspect is a metric that a choice of strategy turns on. One with a lead has a highlight of its own.
type aspect struct{ metric, noun, lead string }

var aspects = []aspect{
	{"stale_ratio", "stale reads", "Fewest stale reads"},
	{"db_qps", "database queries a second", "Lightest on the database"},
	{"latency_p99_ms", "p99 latency", "Fastest at p99"},
	{"stale_age_max_ms", "oldest stale read", ""},
	{"error_ratio", "errors", ""},
	{"degraded_ratio", "default answers", ""},
	{"lost_writes", "lost writes", ""},
	{"dirty_reads", "dirty reads", ""},
	{"wrong_not_found", `wrong "not found" answers`, ""},
}

// A cost below this share of the other side's figure isn't worth a sentence.
const leastCost = 0.02

func rowValue(row *results.Row, metric string) string {
	value, _ := words.Figure(row, metric)
	return value
}

func (p point) contest(metric string) sweep.Contest {
	return sweep.Contest{Results: p.Results, Metric: words.Metric(metric)}
}

// beaters gives for each row the position of one that is clearly better in some aspect and worse in none, or -1.
func (p point) beaters() []int {
	contests, costs := make([]sweep.Contest, len(aspects)), make([][]float64, len(p.Rows))
	for k, a := range aspects {
		contests[k] = p.contest(a.metric)
		for i := range p.Rows {
			costs[i] = append(costs[i], contests[k].Cost(&p.Rows[i]))
		}
	}
	beats := func(i, j int) bool {
		noWorse := slices.EqualFunc(costs[i], costs[j], func(a, b float64) bool { return a <= b || math.IsNaN(a) && math.IsNaN(b) })
		return noWorse && slices.ContainsFunc(contests, func(c sweep.Contest) bool { return c.Worse(&p.Rows[j], &p.Rows[i]) })
	}
	beaters := make([]int, len(p.Rows))
	for j := range p.Rows {
		beaters[j] = -1
		for i := range p.Rows {
			if beats(i, j) && (beaters[j] < 0 || beats(i, beaters[j])) {
				beaters[j] = i
			}
		}
	}
	return beaters
}

func (p point) highlights(beaters []int) (all []highlight) {
	for _, a := range aspects {
		if a.lead != "" && len(p.Rows) > 1 {
			all = append(all, highlight{a.lead, p.whoWins(a)})
		} else if stat := p.Rows[0].Metrics[a.metric]; len(p.Rows) == 1 && stat != nil && (a.lead != "" || stat.Max > 0) {
			all = append(all, highlight{rowValue(&p.Rows[0], a.metric), a.noun})
		}
	}
	var beaten []string
	for i, by := range beaters {
		if by >= 0 {
			beaten = append(beaten, p.Rows[i].Strategy+" (by "+p.Rows[by].Strategy+")")
		}
	}
	if beaten != nil {
		all = append(all, highlight{"Beaten outright", words.Few(beaten) + ": the other is no worse in staleness, database load, p99 latency or failures, and better in one."})
	}
	return all
}

func (p point) whoWins(a aspect) string {
	c := p.contest(a.metric)
	winners := c.Winners()
	if winners == nil {
		return "There was nothing to measure."
	}
	best, worst := &p.Rows[winners[0]], winners[0]
	var level, near, refusing, prices []string
	for i := range p.Rows {
		row := &p.Rows[i]
		switch named := row.Strategy + " (" + rowValue(row, a.metric) + ")"; {
		case slices.Contains(winners, i) && c.Cost(row) == c.Cost(best):
			if level = append(level, row.Strategy); len(level) <= 2 {
				prices = append(prices, p.price(row, a))
			}
		case slices.Contains(winners, i):
			near = append(near, named)
		case c.Cost(row) <= c.Cost(best):
			refusing = append(refusing, fmt.Sprintf("%s (%s, with %s unanswered)", row.Strategy, rowValue(row, a.metric), words.WithUnit(sweep.Unanswered(row), metrics.Ratio, 2)))
		}
		if c.Cost(row) > c.Cost(&p.Rows[worst]) {
			worst = i
		}
	}
	if len(level) == len(p.Rows) {
		return "All are level, at " + rowValue(best, a.metric) + "."
	}
	if len(winners) == len(p.Rows) {
		return fmt.Sprintf("These seeds can't tell %s (%s) from %s.", words.Few(level), rowValue(best, a.metric), words.Few(near))
	}
	parts := []string{fmt.Sprintf("%s, with %s", words.Few(level), rowValue(best, a.metric))}
	if a.metric == "db_qps" {
		parts[0] += " queries a second"
	}
	if !slices.Contains(winners, worst) {
		parts[0] += fmt.Sprintf("; the worst is %s, for %s", rowValue(&p.Rows[worst], a.metric), p.Rows[worst].Strategy)
	}
	if near != nil {
		parts = append(parts, "These seeds can't tell the best from "+words.Few(near))
	}
	if refusing != nil {
		parts = append(parts, "This leaves out "+words.Few(refusing))
	}
	return words.Sentences(append(parts, prices...)...)
}

// price tells where a winner is clearly behind the best.
func (p point) price(row *results.Row, won aspect) string {
	var costs []string
	for _, a := range aspects {
		c := p.contest(a.metric)
		winners := c.Winners()
		if a == won || winners == nil {
			continue
		}
		best := &p.Rows[winners[0]]
		for i := range p.Rows {
			// This share is of answered reads, so one that answers fewer still shows what can be had.
			if a.metric == "stale_ratio" && c.Cost(&p.Rows[i]) < c.Cost(best) {
				best = &p.Rows[i]
			}
		}
		// An age is told only where the share of stale reads doesn't already tell against it.
		stale := p.contest("stale_ratio")
		if c.Worse(row, best) && c.Cost(row) > (1+leastCost)*c.Cost(best) && (!c.Metric.Is(metrics.OfStale) || !stale.Worse(row, best)) {
			costs = append(costs, fmt.Sprintf("%s (%s; the best is %s)", a.noun, rowValue(row, a.metric), strings.Replace(rowValue(best, a.metric), words.NoValue, "none", 1)))
		}
	}
	if costs == nil {
		return ""
	}
	// None is left out, since the last are the gravest.
	return row.Strategy + " pays in " + words.List(costs)
}
