package figures

import (
	"math"
	"slices"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

const (
	nanosPerMilli = 1e6
	mostNines     = 4
	// LatencyMethod says what a chart of percentiles shows.
	LatencyMethod = "All seeds together; a request that failed or got a default answer counts as no faster than app.timeout, if there is one"
)

var (
	// PercentileAxis counts nines: 2 is p99.
	PercentileAxis = chart.Axis{Label: "percentile of requests", Ticks: []chart.Tick{
		{At: math.Log10(2), Label: "p50"}, {At: 1, Label: "p90"}, {At: 2, Label: "p99"}, {At: 3, Label: "p99.9"}, {At: mostNines, Label: "p99.99"},
	}}
	// LatencyAxis is in milliseconds.
	LatencyAxis = chart.Axis{Label: "latency", Log: true, Format: words.Formatter(metrics.Millis)}
)

// LatenciesAt returns milliseconds for rising percentiles. It stops where there are too few requests to have such a percentile.
func LatenciesAt(row *results.Row, d *results.Detail, percentiles []float64) (millis []float64) {
	const rounding = 1e-9
	percentiles = slices.DeleteFunc(slices.Clone(percentiles), func(p float64) bool { return (1-p/100)*float64(d.Latency.TotalCount()) < 1-rounding })
	for _, nanos := range d.Latency.ValueAtPercentilesSlice(percentiles) {
		millis = append(millis, min(float64(nanos)/nanosPerMilli, row.Metrics["latency_max_ms"].Max))
	}
	return millis
}

func latencyPoints(row *results.Row, d *results.Detail) (points []chart.Point) {
	const steps = 150
	var nines, percentiles []float64
	for first, step := PercentileAxis.Ticks[0].At, 0.0; step <= steps; step++ {
		x := first + (mostNines-first)*step/steps
		nines, percentiles = append(nines, x), append(percentiles, 100-100*math.Pow(10, -x))
	}
	for i, millis := range LatenciesAt(row, d, percentiles) {
		points = append(points, chart.Point{X: nines[i], Y: millis})
	}
	return points
}

func (p point) latency() chart.Figure {
	body := chart.Lines{X: PercentileAxis, Y: LatencyAxis}
	for i, row := range p.Rows {
		body.Series = append(body.Series, chart.Series{Name: row.Strategy, Aside: sweep.Shed(&row), Look: chart.Look(i), Points: latencyPoints(&row, &p.Details[i])})
	}
	return chart.Figure{Title: "Latency by percentile", Note: p.note(LatencyMethod), Body: body}
}
