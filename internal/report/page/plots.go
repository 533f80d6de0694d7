package page

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/figures"
	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

// A plot is what internal/web's charts.js draws.
type plot struct {
	Title string `json:"-"`
	// Kind is "timeline", "percentiles" or "frontier".
	Kind string `json:"kind"`
	X    axis   `json:"x"`
	Y    axis   `json:"y"`
	// Lines has one for each series. A timeline's Xs come from the view's clock.
	Xs    samples   `json:"xs,omitempty"`
	Lines []samples `json:"lines,omitempty"`
	Dots  []dot     `json:"dots,omitempty"`
	// Edge has the corners of the frontier.
	Edge []samples `json:"edge,omitempty"`
}

// An axis without ticks follows the data in view.
type axis struct {
	Label string       `json:"label,omitempty"`
	Unit  metrics.Unit `json:"unit,omitempty"`
	Log   bool         `json:"log,omitempty"`
	Ticks []tick       `json:"ticks,omitempty"`
}

type tick struct {
	At    float64 `json:"at"`
	Label string  `json:"label"`
}

// A dot is a strategy's mean, between the ends of its interval.
type dot struct {
	Series int     `json:"series"`
	X      samples `json:"x"`
	Y      samples `json:"y"`
	Beaten bool    `json:"beaten,omitempty"`
	// Aside follows the name of one that leaves requests unanswered, and so seems better than it is.
	Aside string `json:"aside,omitempty"`
}

// samples are written to four digits, and with null for NaN.
type samples []float64

// MarshalJSON implements json.Marshaler.
func (s samples) MarshalJSON() ([]byte, error) {
	out := []byte{'['}
	for i, x := range s {
		if i > 0 {
			out = append(out, ',')
		}
		switch {
		case math.IsNaN(x) || math.IsInf(x, 0):
			out = append(out, "null"...)
		case x >= 1000:
			out = strconv.AppendFloat(out, x, 'f', 0, 64)
		case x > 0.9999 && x < 1: // a ratio that isn't 1 never shows as 1
			out = strconv.AppendFloat(out, x, 'g', 6, 64)
		default:
			out = strconv.AppendFloat(out, x, 'g', 4, 64)
		}
	}
	return append(out, ']'), nil
}

// fixedAxis encloses the lines, and lifts their zeros to the tick that stands for zero on a log scale.
func fixedAxis(a chart.Axis, unit metrics.Unit, lines ...samples) axis {
	out := axis{Label: a.Title(), Unit: unit, Log: a.Log}
	for _, t := range a.TicksAround(slices.Concat(lines...), 5) {
		out.Ticks = append(out.Ticks, tick(t))
	}
	for _, line := range lines {
		for i, x := range line {
			line[i] = max(x, out.Ticks[0].At)
		}
	}
	return out
}

var plottedPercentiles = []float64{50, 60, 70, 80, 85, 90, 93, 95, 97, 98, 99, 99.3, 99.5, 99.7, 99.8, 99.9, 99.93, 99.95, 99.97, 99.98, 99.99}

func (p point) percentiles() plot {
	out := plot{Title: "Latency by percentile", Kind: "percentiles", X: fixedAxis(figures.PercentileAxis, "")}
	for _, percentile := range plottedPercentiles {
		out.Xs = append(out.Xs, -math.Log10(1-percentile/100))
	}
	for i := range p.Rows {
		line := slices.Repeat(samples{math.NaN()}, len(out.Xs))
		copy(line, figures.LatenciesAt(&p.Rows[i], &p.Details[i], plottedPercentiles))
		out.Lines = append(out.Lines, line)
	}
	out.Y = fixedAxis(figures.LatencyAxis, metrics.Millis, out.Lines...)
	return out
}

func interval(stat *results.Stat) samples {
	return samples{*cmp.Or(stat.Low, &stat.Mean), stat.Mean, *cmp.Or(stat.High, &stat.Mean)}
}

// frontier sets one aspect against the load on the database.
func (p point) frontier(title string, y aspect, beaters []int) plot {
	x, out := load, plot{Title: title, Kind: "frontier"}
	for i, row := range p.Rows {
		if a, b := row.Metrics[x.metric], row.Metrics[y.metric]; a != nil && b != nil {
			d := dot{Series: i, X: interval(a), Y: interval(b), Beaten: beaters[i] >= 0}
			if share := sweep.Unanswered(&row); share > experiment.MostUnserved {
				d.Aside = " (" + sweep.Share(share) + " unanswered)"
			}
			out.Dots = append(out.Dots, d)
		}
	}
	axisOf := func(a aspect, of func(dot) samples) axis {
		var means samples
		var all []samples
		for _, d := range out.Dots {
			means, all = append(means, of(d)[1]), append(all, of(d))
		}
		unit := words.Metric(a.metric).Unit
		return fixedAxis(chart.Axis{Label: a.noun, Format: words.Formatter(unit)}.LogIfSpread(means), unit, all...)
	}
	out.X, out.Y = axisOf(x, func(d dot) samples { return d.X }), axisOf(y, func(d dot) samples { return d.Y })

	answering := sweep.Contenders(p.Rows)
	for _, d := range slices.SortedFunc(slices.Values(out.Dots), func(a, b dot) int { return cmp.Or(cmp.Compare(a.X[1], b.X[1]), cmp.Compare(a.Y[1], b.Y[1])) }) {
		switch last := len(out.Edge) - 1; {
		case !slices.Contains(answering, d.Series):
		case last < 0:
			out.Edge = []samples{{d.X[1], out.Y.Ticks[len(out.Y.Ticks)-1].At}, {d.X[1], d.Y[1]}}
		case d.Y[1] < out.Edge[last][1]:
			out.Edge = append(out.Edge, samples{d.X[1], out.Edge[last][1]}, samples{d.X[1], d.Y[1]})
		}
	}
	if out.Edge != nil {
		out.Edge = append(out.Edge, samples{out.X.Ticks[len(out.X.Ticks)-1].At, out.Edge[len(out.Edge)-1][1]})
	}
	return out
}
