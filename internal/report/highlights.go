package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/cachelab/internal/metrics"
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
	value, _ := figure(row, metric)
	return value
}

// inWords lists the first few, and counts the rest.
func inWords(items []string) string {
	if len(items) > mostListed+1 {
		items = append(items[:mostListed:mostListed], fmt.Sprint(len(items)-mostListed, " more"))
	}
	return allInWords(items)
}

func allInWords(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

func (p point) contest(metric string) contest { return contest{p.Results, metricNamed(metric)} }

// beaters gives for each row the position of one that is clearly better in some aspect and worse in none, or -1.
func (p point) beaters() []int {
	contests, costs := make([]contest, len(aspects)), make([][]float64, len(p.rows))
	for k, a := range aspects {
		contests[k] = p.contest(a.metric)
		for i := range p.rows {
			costs[i] = append(costs[i], contests[k].cost(&p.rows[i]))
		}
	}
	beats := func(i, j int) bool {
		noWorse := slices.EqualFunc(costs[i], costs[j], func(a, b float64) bool { return a <= b || math.IsNaN(a) && math.IsNaN(b) })
		return noWorse && slices.ContainsFunc(contests, func(c contest) bool { return c.worse(&p.rows[j], &p.rows[i]) })
	}
	beaters := make([]int, len(p.rows))
	for j := range p.rows {
		beaters[j] = -1
		for i := range p.rows {
			if beats(i, j) && (beaters[j] < 0 || beats(i, beaters[j])) {
				beaters[j] = i
			}
		}
	}
	return beaters
}

func (p point) highlights(beaters []int) (all []highlight) {
	for _, a := range aspects {
		if a.lead != "" && len(p.rows) > 1 {
			all = append(all, highlight{a.lead, p.whoWins(a)})
		} else if stat := p.rows[0].Metrics[a.metric]; len(p.rows) == 1 && stat != nil && (a.lead != "" || stat.Max > 0) {
			all = append(all, highlight{rowValue(&p.rows[0], a.metric), a.noun})
		}
	}
	var beaten []string
	for i, by := range beaters {
		if by >= 0 {
			beaten = append(beaten, p.rows[i].Strategy+" (by "+p.rows[by].Strategy+")")
		}
	}
	if beaten != nil {
		all = append(all, highlight{"Beaten outright", inWords(beaten) + ": the other is no worse in staleness, database load, p99 latency or failures, and better in one."})
	}
	return all
}

func (p point) whoWins(a aspect) string {
	c := p.contest(a.metric)
	winners := c.winners(p.rows)
	if winners == nil {
		return "There was nothing to measure."
	}
	best, worst := &p.rows[winners[0]], winners[0]
	var level, near, refusing, prices []string
	for i := range p.rows {
		row := &p.rows[i]
		switch named := row.Strategy + " (" + rowValue(row, a.metric) + ")"; {
		case slices.Contains(winners, i) && c.cost(row) == c.cost(best):
			if level = append(level, row.Strategy); len(level) <= 2 {
				prices = append(prices, p.price(row, a))
			}
		case slices.Contains(winners, i):
			near = append(near, named)
		case c.cost(row) <= c.cost(best):
			refusing = append(refusing, fmt.Sprintf("%s (%s, with %s unanswered)", row.Strategy, rowValue(row, a.metric), withUnit(unanswered(row), metrics.Ratio, 2)))
		}
		if c.cost(row) > c.cost(&p.rows[worst]) {
			worst = i
		}
	}
	if len(level) == len(p.rows) {
		return "All are level, at " + rowValue(best, a.metric) + "."
	}
	if len(winners) == len(p.rows) {
		return fmt.Sprintf("These seeds can't tell %s (%s) from %s.", inWords(level), rowValue(best, a.metric), inWords(near))
	}
	parts := []string{fmt.Sprintf("%s, with %s", inWords(level), rowValue(best, a.metric))}
	if a.metric == "db_qps" {
		parts[0] += " queries a second"
	}
	if !slices.Contains(winners, worst) {
		parts[0] += fmt.Sprintf("; the worst is %s, for %s", rowValue(&p.rows[worst], a.metric), p.rows[worst].Strategy)
	}
	if near != nil {
		parts = append(parts, "These seeds can't tell the best from "+inWords(near))
	}
	if refusing != nil {
		parts = append(parts, "This leaves out "+inWords(refusing))
	}
	return sentences(append(parts, prices...)...)
}

// price tells where a winner is clearly behind the best.
func (p point) price(row *results.Row, won aspect) string {
	var costs []string
	for _, a := range aspects {
		c := p.contest(a.metric)
		winners := c.winners(p.rows)
		if a == won || winners == nil {
			continue
		}
		best := &p.rows[winners[0]]
		for i := range p.rows {
			// This share is of answered reads, so one that answers fewer still shows what can be had.
			if a.metric == "stale_ratio" && c.cost(&p.rows[i]) < c.cost(best) {
				best = &p.rows[i]
			}
		}
		// An age is told only where the share of stale reads doesn't already tell against it.
		stale := p.contest("stale_ratio")
		if c.worse(row, best) && c.cost(row) > (1+leastCost)*c.cost(best) && (!c.metric.Is(metrics.OfStale) || !stale.worse(row, best)) {
			costs = append(costs, fmt.Sprintf("%s (%s; the best is %s)", a.noun, rowValue(row, a.metric), strings.Replace(rowValue(best, a.metric), noValue, "none", 1)))
		}
	}
	if costs == nil {
		return ""
	}
	// None is left out, since the last are the gravest.
	return row.Strategy + " pays in " + allInWords(costs)
}
