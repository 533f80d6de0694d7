package report

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
)

// A sweep is one metric against one swept key, with the other keys at their first values.
type sweep struct {
	*results.Results
	key    string
	metric metrics.Metric
	points []point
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

// pointsAlong returns the points at which all but those keys have their first values.
func pointsAlong(r *results.Results, keys ...string) []point {
	return slices.DeleteFunc(pointsOf(r), func(p point) bool {
		return slices.ContainsFunc(r.Sweep, func(other string) bool {
			return !slices.Contains(keys, other) && !bytes.Equal(p.rows[0].Params[other], r.Rows[0].Params[other])
		})
	})
}

// heldLabel gives the values that pointsAlong holds the other keys at.
func heldLabel(r *results.Results, keys ...string) string {
	return pointLabel(slices.DeleteFunc(slices.Clone(r.Sweep), func(key string) bool { return slices.Contains(keys, key) }), r.Rows[0].Params)
}

func sweepsOf(r *results.Results) (sweeps []sweep) {
	for _, key := range r.Sweep {
		if points := pointsAlong(r, key); len(points) > 1 {
			for _, name := range chartedMetrics(r) {
				sweeps = append(sweeps, sweep{r, key, metricNamed(name), points})
			}
		}
	}
	return sweeps
}

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9_.-]+`)

// fileName keeps an entry's name, which a path can hold, out of the file system.
func (s sweep) fileName() string {
	key := s.key
	if unsafeInFileName.MatchString(key) || len(key) > 80 {
		key = fmt.Sprintf("key%d", slices.Index(s.Sweep, s.key)+1)
	}
	return s.metric.Name + "-by-" + key
}

// At most this many swept values are labelled, so that the labels don't collide.
const mostTicks = 12

// axis places numbers to scale. Other values are only in order, so no line joins them.
func (s sweep) axis() (axis chart.Axis, xs []float64, numeric bool) {
	axis.Label, numeric = s.key, true
	labels := make([]string, len(s.points))
	for i, p := range s.points {
		labels[i] = paramText(p.rows[0].Params, s.key)
		x, ok := schema.ParseValue(labels[i], schema.Pos{}).Float()
		xs, numeric = append(xs, x), numeric && ok
	}
	if !numeric {
		axis.Ticks = []chart.Tick{{At: -0.5}}
		for i, label := range labels {
			if xs[i] = float64(i); i%(1+(len(labels)-1)/mostTicks) == 0 {
				axis.Ticks = append(axis.Ticks, chart.Tick{At: xs[i], Label: label})
			}
		}
		axis.Ticks = append(axis.Ticks, chart.Tick{At: float64(len(xs)) - 0.5})
		return axis, xs, false
	}
	low, high, scale := slices.Min(xs), slices.Max(xs), func(x float64) float64 { return x }
	if axis.Log = low > 0 && high >= 20*low; axis.Log {
		axis.Label, scale = axis.Label+" (log scale)", math.Log
	}
	ticks := make([]chart.Tick, len(xs))
	for i, x := range xs {
		ticks[i] = chart.Tick{At: x, Label: labels[i]}
	}
	slices.SortFunc(ticks, func(a, b chart.Tick) int { return cmp.Compare(a.At, b.At) })
	least := (scale(high) - scale(low)) / (1.5 * mostTicks)
	for i, tick := range ticks {
		if i == 0 || i == len(ticks)-1 || min(scale(tick.At)-scale(axis.Ticks[len(axis.Ticks)-1].At), scale(high)-scale(tick.At)) >= least {
			axis.Ticks = append(axis.Ticks, tick)
		}
	}
	return axis, xs, true
}

func (s sweep) figure() chart.Figure {
	x, xs, numeric := s.axis()
	body := chart.Lines{X: x, Y: chart.Axis{Label: s.metric.Name, Format: formatter(s.metric.Unit)}, Markers: true, Apart: !numeric}
	low, high := math.Inf(1), 0.0
	for i, first := range s.points[0].rows {
		series, mostErrors := chart.Series{Name: first.Strategy, Look: chart.Look(i)}, 0.0
		for j, p := range s.points {
			value := chart.Point{X: xs[j], Y: math.NaN()}
			if stat := p.rows[i].Metrics[s.metric.Name]; stat != nil {
				if value.Y = stat.Value(s.metric); stat.Low != nil && !s.metric.Is(metrics.Peak) {
					value.Low, value.High = *stat.Low, *stat.High
				}
				if value.Y > 0 {
					low, high = min(low, value.Y), max(high, value.Y)
				}
			}
			mostErrors = max(mostErrors, unanswered(&p.rows[i]))
			series.Points = append(series.Points, value)
		}
		if s.metric.Group == "Latency" && mostErrors > 0 {
			series.Name += fmt.Sprintf(" (up to %s unanswered)", withUnit(mostErrors, metrics.Ratio, 2))
		}
		slices.SortFunc(series.Points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
		body.Series = append(body.Series, series)
	}
	if body.Y.Log = high >= 50*low && s.metric.Name != "hit_ratio"; body.Y.Log {
		body.Y.Label += " (log scale)"
	}
	method := seedsNote(s.Seeds)
	if s.metric.Is(metrics.Peak) && s.Seeds > 1 {
		method = fmt.Sprintf("The worst of %d seeds", s.Seeds)
	}
	note := sentences(headline(&s.Summary), heldLabel(s.Results, s.key), method)
	return chart.Figure{Title: s.metric.Name + " by " + s.key, Note: note, Body: body}
}
