package figures

import (
	"cmp"
	"slices"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/results"
)

// Advice returns the frontier's charts.
func Advice(a *results.Advice, png bool) []resultdir.File {
	if len(a.Frontier) == 0 {
		return nil
	}
	return slices.Concat(
		chartFiles("frontier-staleness", png, func() chart.Figure {
			return frontier(a, "stale_ratio", "Stale reads against database load", "stale reads")
		}),
		chartFiles("frontier-latency", png, func() chart.Figure {
			return frontier(a, "latency_p99_ms", "Tail latency against database load", "p99 latency")
		}))
}

func frontier(a *results.Advice, metric, title, label string) chart.Figure {
	body := chart.Lines{
		X: chart.Axis{Label: "database queries a second", Log: true, Format: words.Formatter(metrics.PerSecond)},
		Y: chart.Axis{Label: label, Log: true, Format: words.Formatter(words.Metric(metric).Unit)}, Markers: true, Apart: true,
	}
	series := func(name string, look chart.Look, choices ...results.Choice) {
		s := chart.Series{Name: name, Look: look}
		for _, c := range choices {
			if x, y := c.Metrics["db_qps"], c.Metrics[metric]; x != nil && y != nil {
				body.X.Log = body.X.Log && *x > 0
				s.Points = append(s.Points, chart.Point{X: *x, Y: *y})
			}
		}
		body.Series = append(body.Series, s)
	}
	among := func(list []results.Choice, c results.Choice) bool {
		return slices.ContainsFunc(list, func(other results.Choice) bool { return words.Choice(other) == words.Choice(c) })
	}
	var named, others []results.Choice
	for _, c := range a.Screened {
		if among(a.Frontier, c) || among(a.Passing, c) {
			named = append(named, c)
		} else {
			others = append(others, c)
		}
	}
	series("every other candidate", chart.Grey, others...)
	failing := slices.DeleteFunc(slices.Clone(a.Frontier), func(c results.Choice) bool { return c.OK })
	for i, c := range named {
		name, look := words.Choice(c), chart.Look(i)
		switch {
		case among(a.Passing, c):
			name += " (advised)"
		case among(a.Racy, c):
			name += " (can race)"
		case among(failing, c):
			name += " (fails)"
		}
		if look >= chart.Grey {
			look++
		}
		series(name, look, c)
	}
	return chart.Figure{Title: title, Body: body, Note: words.Sentences(
		cmp.Or(a.Title, a.Experiment),
		"Each mark is a candidate, screened on one seed. Besides the advice, the named ones are the frontier of staleness, load and latency, which keeps one of any that are nearly equal",
	)}
}
