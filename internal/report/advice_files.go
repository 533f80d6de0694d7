package report

import (
	"io"
	"math"
	"slices"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/results"
)

// AdviceFileNames names the files that advice may have, charts aside.
var AdviceFileNames = []string{"advice.json", "experiment.toml"}

// AdviceFiles returns those files, and the frontier's charts.
func AdviceFiles(a *results.Advice, charts, png bool) []resultdir.File {
	files := []resultdir.File{{Name: "advice.json", Write: func(w io.Writer) error { return writeJSON(w, a.JSON) }}}
	if a.Runnable != "" {
		files = append(files, resultdir.File{Name: "experiment.toml", Write: func(w io.Writer) error {
			_, err := io.WriteString(w, a.Runnable)
			return err
		}})
	}
	if !charts || len(a.Frontier) == 0 {
		return files
	}
	return slices.Concat(files,
		chartFiles("frontier-staleness", png, func() chart.Figure {
			return frontier(a, "stale_ratio", "Stale reads against database load", "stale reads")
		}),
		chartFiles("frontier-latency", png, func() chart.Figure {
			return frontier(a, "latency_p99_ms", "Tail latency against database load", "p99 latency")
		}))
}

// greyLook is the palette's grey.
const greyLook chart.Look = 10

func frontier(a *results.Advice, metric, title, label string) chart.Figure {
	body := chart.Lines{
		X: chart.Axis{Label: "database queries a second", Log: true, Format: formatter(metrics.PerSecond)},
		Y: chart.Axis{Label: label, Log: true, Format: formatter(metricNamed(metric).Unit)}, Markers: true,
	}
	series := func(name string, look chart.Look, choices ...results.Choice) {
		s := chart.Series{Name: name, Look: look}
		for _, c := range choices {
			if x, y := c.Metrics["db_qps"], c.Metrics[metric]; x != nil && y != nil {
				body.X.Log = body.X.Log && *x > 0
				s.Points = append(s.Points, chart.Point{X: *x, Y: *y}, chart.Point{Y: math.NaN()}) // a gap, so that no line joins them
			}
		}
		body.Series = append(body.Series, s)
	}
	among := func(list []results.Choice, c results.Choice) bool {
		return slices.ContainsFunc(list, func(other results.Choice) bool { return choiceLabel(other) == choiceLabel(c) })
	}
	var named, others []results.Choice
	for _, c := range a.Screened {
		if among(a.Frontier, c) || among(a.Passing, c) {
			named = append(named, c)
		} else {
			others = append(others, c)
		}
	}
	series("every other candidate", greyLook, others...)
	for i, c := range named {
		name, look := choiceLabel(c), chart.Look(i)
		if among(a.Passing, c) {
			name += " (advised)"
		}
		if look >= greyLook {
			look++
		}
		series(name, look, c)
	}
	return chart.Figure{Title: title, Body: body, Note: sentences(
		headline(&results.Summary{Title: a.Title, Experiment: a.Experiment}),
		"Each mark is a candidate, screened on one seed. Besides the advice, the named ones are the frontier: no other that serves its requests is as good on staleness, load and latency at once",
	)}
}
