package figures

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
)

// A curve is one metric against one swept key, with the other keys at their first values.
type curve struct {
	*results.Results
	key    string
	metric metrics.Metric
	points []*results.Results
}

// chartedMetrics adds those that the expectations judge to the usual ones.
func chartedMetrics(r *results.Results) []string {
	names := []string{"hit_ratio", "stale_ratio", "db_qps", "latency_p99_ms", "error_ratio"}
	for _, v := range r.Expectations {
		if !slices.Contains(names, v.Metric) {
			names = append(names, v.Metric)
		}
	}
	return names
}

func curvesOf(r *results.Results) (curves []curve) {
	for _, key := range r.Sweep {
		if points := sweep.Along(r, key); len(points) > 1 {
			for _, name := range chartedMetrics(r) {
				curves = append(curves, curve{r, key, words.Metric(name), points})
			}
		}
	}
	return curves
}

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9_.-]+`)

// fileName keeps an entry's name, which a path can hold, out of the file system.
func (c curve) fileName() string {
	key := c.key
	if unsafeInFileName.MatchString(key) || len(key) > 80 {
		key = fmt.Sprintf("key%d", slices.Index(c.Sweep, c.key)+1)
	}
	return c.metric.Name + "-by-" + key
}

// axis places numbers to scale. Other values are only in order, so no line joins them.
func (c curve) axis() (axis chart.Axis, xs []float64, numeric bool) {
	axis.Label, numeric = c.key, true
	labels := make([]string, len(c.points))
	for i, p := range c.points {
		labels[i] = words.Param(p.Rows[0].Params, c.key)
		x, ok := schema.ParseValue(labels[i], schema.Pos{}).Float()
		xs, numeric = append(xs, x), numeric && ok
	}
	if !numeric {
		axis.Ticks = []chart.Tick{{At: -0.5}}
		for i, label := range labels {
			xs[i], axis.Ticks = float64(i), append(axis.Ticks, chart.Tick{At: float64(i), Label: label})
		}
		axis.Ticks = append(axis.Ticks, chart.Tick{At: float64(len(xs)) - 0.5})
		return axis, xs, false
	}
	axis.Log = slices.Min(xs) > 0 && slices.Max(xs) >= 20*slices.Min(xs)
	for i, x := range xs {
		axis.Ticks = append(axis.Ticks, chart.Tick{At: x, Label: labels[i]})
	}
	slices.SortFunc(axis.Ticks, func(a, b chart.Tick) int { return cmp.Compare(a.At, b.At) })
	return axis, xs, true
}

func (c curve) figure() chart.Figure {
	x, xs, numeric := c.axis()
	body := chart.Lines{X: x, Y: chart.Axis{Label: c.metric.Name, Format: words.Formatter(c.metric.Unit)}, Markers: true, Dodge: true, Apart: !numeric}
	var values []float64
	for i, first := range c.points[0].Rows {
		series, mostErrors := chart.Series{Name: first.Strategy, Look: chart.Look(i)}, 0.0
		for j, p := range c.points {
			value := chart.Point{X: xs[j], Y: math.NaN()}
			if stat := p.Rows[i].Metrics[c.metric.Name]; stat != nil {
				if value.Y = stat.Value(c.metric); stat.Low != nil && !c.metric.Is(metrics.Peak) {
					value.Low, value.High = *stat.Low, *stat.High
				}
				values = append(values, value.Y)
			}
			mostErrors = max(mostErrors, sweep.Unanswered(&p.Rows[i]))
			series.Points = append(series.Points, value)
		}
		if c.metric.Name != "error_ratio" && mostErrors > 0 {
			series.Aside = " (up to " + sweep.Share(mostErrors) + " unanswered)"
		}
		slices.SortFunc(series.Points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
		body.Series = append(body.Series, series)
	}
	if c.metric.Name != "hit_ratio" {
		body.Y = body.Y.LogIfSpread(values)
	}
	note := words.Sentences(words.Headline(&c.Summary), sweep.Held(c.Results, c.key), withIntervals(c.metric, c.Seeds))
	return chart.Figure{Title: c.metric.Name + " by " + c.key, Note: note, Body: body}
}
